package gmpnet

import (
	"errors"
	"flag"
	"net"
	"os"
	"runtime"
	"runtime/debug"
	"syscall"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

func openDescriptors() int { return len(must(os.ReadDir("/proc/self/fd"))) }

// checkNoLeak fails t if it ends with more descriptors open than it has now.
func checkNoLeak(t *testing.T) {
	must(net.Listen("tcp", "127.0.0.1:0")).Close() // Go's own poller stays open
	before := openDescriptors()
	t.Cleanup(func() { rig.Eventually(t, "all are closed", func() bool { return openDescriptors() <= before }) })
}

func numberOf(c syscall.Conn) (number int) {
	must(c.SyscallConn()).Control(func(fd uintptr) { number = int(fd) })
	return number
}

var connections = flag.Int("connections", 300, "how many TestNoDescriptorLeaks opens and closes")

func TestNoDescriptorLeaks(t *testing.T) {
	defer debug.SetGCPercent(debug.SetGCPercent(-1)) // a collection would hide a leak
	checkNoLeak(t)
	eachCaller(t, func(t *testing.T, c caller) {
		eachNetwork(t, func(t *testing.T, network string) {
			l := listen(t, polled, network)
			for range *connections/6 + 1 { // two callers on three networks
				wait := c.start(func() { echo(must(l.Accept())) })
				c.run(func() {
					conn := must(Dial(network, l.Addr().String()))
					defer conn.Close()
					say(t, conn, "ping")
					expect(t, conn, "ping")
				})
				wait()
			}
		})
	})
}

func TestDroppedConnectionIsClosedByTheCollector(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := connect(polled, listen(t, polled, "tcp"))
	defer a.Close()
	parkedRead(t, rt, a, b)
	rig.Eventually(t, "the peer sees the end", func() bool {
		runtime.GC()
		a.SetReadDeadline(time.Now().Add(time.Millisecond))
		_, err := a.Read(make([]byte, 1))
		return !errors.Is(err, os.ErrDeadlineExceeded)
	})
}

func TestCloseWaitsForACallInFlight(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, _ := pair(t, polled, "tcp")
	finish := gmp.NewChan[struct{}](0)
	use := func(fd uintptr) bool {
		finish.Recv()
		if _, err := syscall.Getsockname(int(fd)); err != nil {
			t.Error(err)
		}
		return true
	}
	raw := must(a.SyscallConn())
	defer caller(rt.Go).start(func() { raw.Control(func(fd uintptr) { use(fd) }) })()
	defer caller(rt.Go).start(func() { raw.Read(use) })()
	defer caller(rt.Go).start(func() { raw.Write(use) })()
	awaitParked(t, rt, 3)
	defer caller(rt.Go).start(func() { a.Close() })()
	for left := 3; left > 0; left-- {
		awaitParked(t, rt, left+1)
		finish.Send(struct{}{})
	}
}

func TestReusedNumberGetsNothingOfItsLastOwner(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
	l := listen(t, polled, "tcp")
	seen, reused := map[int]bool{}, false
	for range 50 {
		a, b := connect(polled, l)
		reused, seen[numberOf(b)] = reused || seen[numberOf(b)], true
		parkedRead(t, rt, a, b)
		wait := caller(rt.Go).start(func() { b.Read(make([]byte, 1)) })
		say(t, a, "stale") // its event races with the Close
		b.Close()
		a.Close()
		wait()
	}
	if !reused {
		t.Error("no number was reused")
	}
}

func TestAcceptFailsWithoutDescriptorsAndRecovers(t *testing.T) {
	eachWay(t, func(t *testing.T, m method, c caller) {
		l := listen(t, m, "tcp")
		defer must(net.Dial("tcp", l.Addr().String())).Close()
		var limit syscall.Rlimit
		syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit)
		if err := syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Max: limit.Max}); err != nil {
			t.Fatal(err)
		}
		var err error
		c.run(func() { _, err = l.Accept() })
		syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
		// Temporary is what tells net/http to back off and try again.
		if op, ok := err.(*net.OpError); !ok || !op.Temporary() || !errors.Is(err, syscall.EMFILE) {
			t.Fatalf("got %v", err)
		}
		c.run(func() { must(l.Accept()).Close() }) // with no new event
	})
}

func TestOptionsMatchPackageNet(t *testing.T) {
	options := func(c Conn) (values [7]int) {
		for i, o := range [][2]int{
			{syscall.IPPROTO_TCP, syscall.TCP_NODELAY}, {syscall.SOL_SOCKET, syscall.SO_KEEPALIVE},
			{syscall.IPPROTO_TCP, syscall.TCP_KEEPIDLE}, {syscall.IPPROTO_TCP, syscall.TCP_KEEPINTVL},
			{syscall.IPPROTO_TCP, syscall.TCP_KEEPCNT},
		} {
			values[i] = must(syscall.GetsockoptInt(numberOf(c), o[0], o[1]))
		}
		for i, command := range []uintptr{syscall.F_GETFD, syscall.F_GETFL} {
			flags, _, _ := syscall.Syscall(syscall.SYS_FCNTL, uintptr(numberOf(c)), command, 0)
			values[5+i] = int(flags)
		}
		return values
	}
	a, b := pair(t, polled, "tcp")
	c, d := pair(t, native, "tcp")
	if options(a) != options(c) || options(b) != options(d) {
		t.Errorf("dialed: %v, want %v; accepted: %v, want %v", options(a), options(c), options(b), options(d))
	}
}

func TestResetIsReportedAsInPackageNet(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := pair(t, polled, "tcp")
	parkedRead(t, rt, a, b)
	defer caller(rt.Go).start(func() {
		_, err := b.Read(make([]byte, 1))
		want := &net.OpError{Op: "read", Net: "tcp", Source: b.LocalAddr(), Addr: b.RemoteAddr(), Err: os.NewSyscallError("read", syscall.ECONNRESET)}
		if !errors.Is(err, syscall.ECONNRESET) || err.Error() != want.Error() {
			t.Errorf("got %v, want %v", err, want)
		}
	})()
	awaitParked(t, rt, 1)
	syscall.SetsockoptLinger(numberOf(a), syscall.SOL_SOCKET, syscall.SO_LINGER, &syscall.Linger{Onoff: 1})
	a.Close()
}

// The kernel ends a read at urgent data, and at a message that carries descriptors.
func TestReadsThatStopShortOfTheEnd(t *testing.T) {
	for network, interject := range map[string]func(fd int) error{
		"tcp": func(fd int) error { return syscall.Sendmsg(fd, []byte("first!"), nil, nil, syscall.MSG_OOB) },
		"unix": func(fd int) error {
			return syscall.Sendmsg(fd, []byte("first"), syscall.UnixRights(int(os.Stdin.Fd())), nil, 0)
		},
	} {
		t.Run(network, func(t *testing.T) {
			rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
			a, b := pair(t, polled, network)
			c, d := pair(t, polled, network)
			parkedRead(t, rt, a, b)
			if err := interject(numberOf(a)); err != nil {
				t.Fatal(err)
			}
			say(t, a, "second")
			parkedRead(t, rt, c, d) // so no event is left to come
			caller(rt.Go).run(func() {
				expect(t, b, "first")
				expect(t, b, "second")
			})
		})
	}
}

func TestReadAndWriteDoNotAllocate(t *testing.T) {
	if gmp.Engine() != "fast" {
		t.Skip("this is a promise of the fast engine")
	}
	rt := rig.NewRuntime(t, gmp.Config{Procs: 1})
	a, b := pair(t, polled, "tcp")
	rt.Go(func() { echo(b) })
	caller(rt.Go).run(func() {
		p := make([]byte, 64)
		for _, deadline := range []time.Time{{}, time.Now().Add(rig.HangTimeout)} {
			allocations := testing.AllocsPerRun(200, func() {
				a.SetDeadline(deadline)
				must(a.Write(p[:8]))
				must(a.Read(p))
			})
			if allocations != 0 {
				t.Errorf("%v allocations in a round trip", allocations)
			}
		}
	})
}
