package gmpnet

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math/rand/v2"
	"net"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

func TestOnlyStreamNetworksAreKnown(t *testing.T) {
	for _, network := range []string{"udp", "unixgram", "unixpacket", "ip4:1", ""} {
		_, listenErr := Listen(network, "127.0.0.1:0")
		_, dialErr := Dial(network, "127.0.0.1:0")
		for _, err := range []error{listenErr, dialErr} {
			if !errors.Is(err, net.UnknownNetworkError(network)) {
				t.Errorf("%q: %v", network, err)
			}
		}
	}
}

func TestAdoptionKeepsDataAndClearsDeadlines(t *testing.T) {
	eachMethod(t, func(t *testing.T, m method) {
		eachNetwork(t, func(t *testing.T, network string) {
			original := listen(t, native, network).(listener)
			dialed := must(net.Dial(network, original.Addr().String()))
			say(t, dialed, "early")
			original.SetDeadline(longAgo)
			dialed.SetDeadline(longAgo)
			l, a := must(m.adoptListener(original)), must(m.adoptConn(dialed))
			defer l.Close()
			defer a.Close()
			b := must(l.Accept())
			defer b.Close()
			expect(t, b, "early")
			say(t, b, "late")
			expect(t, a, "late")
			if must(AdoptConn(a)) != a || must(AdoptListener(l)) != l {
				t.Error("adopting again made something new")
			}
		})
	})
}

func TestWhatCannotBeAdopted(t *testing.T) {
	pipe, _ := net.Pipe()
	packets := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer packets.Close()
	closed, _ := pair(t, native, "tcp")
	closed.Close()
	eachMethod(t, func(t *testing.T, m method) {
		for _, c := range []net.Conn{nil, pipe, packets.(net.Conn), new(net.TCPConn)} {
			if adopted, err := m.adoptConn(c); adopted != nil || !errors.Is(err, errors.ErrUnsupported) {
				t.Errorf("%T: %v, %v", c, adopted, err)
			}
		}
		if adopted, err := m.adoptListener(nil); adopted != nil || !errors.Is(err, errors.ErrUnsupported) {
			t.Errorf("no listener: %v, %v", adopted, err)
		}
		if _, err := m.adoptConn(closed); !errors.Is(err, net.ErrClosed) {
			t.Errorf("a closed connection: %v", err)
		}
	})
}

func TestUnixSocketFileGoesAtCloseUnlessKept(t *testing.T) {
	eachMethod(t, func(t *testing.T, m method) {
		for _, unlink := range []bool{true, false} {
			original := listen(t, native, "unix").(*net.UnixListener)
			original.SetUnlinkOnClose(unlink)
			l := must(m.adoptListener(original))
			must(os.Lstat(l.Addr().String()))
			l.Close()
			if _, err := os.Lstat(l.Addr().String()); errors.Is(err, fs.ErrNotExist) != unlink {
				t.Errorf("with unlink %v, after Close: %v", unlink, err)
			}
		}
	})
}

func TestConcurrentWritesArriveWhole(t *testing.T) {
	eachWay(t, func(t *testing.T, m method, c caller) {
		const writers, size = 4, 2 << 20 // far more than the socket holds
		a, b := pair(t, m, "unix")
		for id := range writers {
			defer c.start(func() { must(a.Write(bytes.Repeat([]byte{byte(id)}, size))) })()
		}
		c.run(func() {
			p := make([]byte, size)
			for range writers {
				if must(io.ReadFull(b, p)); bytes.Count(p, p[:1]) != size {
					t.Error("writes were interleaved")
				}
			}
		})
	})
}

func TestDataAndFINTogetherStillEndInEOF(t *testing.T) {
	eachWay(t, func(t *testing.T, m method, c caller) {
		l := listen(t, m, "tcp")
		for range 100 {
			a, b := connect(m, l)
			wait := c.start(func() {
				defer b.Close()
				expect(t, b, "hello")
				say(t, b, "hi")
				if rest, err := io.ReadAll(b); string(rest) != "bye" || err != nil {
					t.Errorf("read %q, %v", rest, err)
				}
			})
			say(t, a, "hello")
			expect(t, a, "hi")
			say(t, a, "bye")
			a.Close()
			wait()
		}
	})
}

func TestDialReturnsOnlyOnceConnected(t *testing.T) {
	eachMethod(t, func(t *testing.T, m method) {
		rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
		l := listen(t, m, "tcp")
		var dialers sync.WaitGroup
		for range 8 { // closing one socket while another connects makes stray events
			dialers.Go(caller(rt.Go).start(func() {
				for range 20 {
					a, b := connect(m, l)
					if a.RemoteAddr().String() != l.Addr().String() {
						t.Errorf("connected to %v", a.RemoteAddr())
					}
					a.SetReadDeadline(longAgo)
					a.Close()
					b.Close()
				}
			}))
		}
		dialers.Wait()
	})
}

// Each side is used in turn by two runtimes and a goroutine, while deadlines come and go.
func TestStreamSurvivesChangingHandsAndTimeouts(t *testing.T) {
	callers := []caller{onGoroutines, rig.NewRuntime(t, gmp.Config{Procs: 1}).Go, rig.NewRuntime(t, gmp.Config{Procs: 2}).Go}
	inPieces := func(data []byte, setDeadline func(time.Time) error, transfer func([]byte) (int, error)) {
		for len(data) > 0 {
			callers[rand.N(len(callers))].run(func() {
				for i := rand.N(8); i >= 0 && len(data) > 0; i-- {
					var deadline time.Time
					if rand.N(3) == 0 {
						deadline = time.Now().Add(rand.N(100 * time.Microsecond))
					}
					setDeadline(deadline)
					n, err := transfer(data[:min(len(data), 1+rand.N(1<<rand.N(20)))])
					if data = data[n:]; err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
						panic(err)
					}
				}
			})
		}
	}
	sent := make([]byte, 8<<20)
	rand.NewChaCha8([32]byte{}).Read(sent)
	eachNetwork(t, func(t *testing.T, network string) {
		a, b := pair(t, best, network)
		var ends sync.WaitGroup
		for _, end := range []Conn{a, b} {
			ends.Go(func() { inPieces(sent, end.SetWriteDeadline, end.Write) })
			ends.Go(func() {
				got := make([]byte, len(sent))
				if inPieces(got, end.SetReadDeadline, end.Read); !bytes.Equal(got, sent) {
					t.Error("the stream was corrupted")
				}
			})
		}
		ends.Wait()
	})
}
