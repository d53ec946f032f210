package gmpnet

import (
	"context"
	"io"
	"net"
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

var longAgo = time.Unix(1, 0)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// A caller starts a function, as a task or as a goroutine.
type caller func(func()) error

func onGoroutines(f func()) error {
	go f()
	return nil
}

// start returns a function that waits for f.
func (c caller) start(f func()) (wait func()) {
	done := make(chan struct{})
	if err := c(func() { defer close(done); f() }); err != nil {
		panic(err)
	}
	return func() { <-done }
}

func (c caller) run(f func()) { c.start(f)() }

func eachCaller(t *testing.T, test func(*testing.T, caller)) {
	t.Run("goroutines", func(t *testing.T) { test(t, onGoroutines) })
	t.Run("tasks", func(t *testing.T) { test(t, rig.NewRuntime(t, gmp.Config{Procs: 2}).Go) })
}

func eachMethod(t *testing.T, test func(*testing.T, method)) {
	t.Run("handed-off", func(t *testing.T) { test(t, handedOff) })
	if runtime.GOOS == "linux" {
		t.Run("polled", func(t *testing.T) { test(t, best) })
	}
}

func eachWay(t *testing.T, test func(*testing.T, method, caller)) {
	eachMethod(t, func(t *testing.T, m method) {
		eachCaller(t, func(t *testing.T, c caller) { test(t, m, c) })
	})
}

func eachNetwork(t *testing.T, test func(t *testing.T, network string)) {
	for _, network := range []string{"tcp4", "tcp6", "unix"} {
		t.Run(network, func(t *testing.T) {
			probe, err := net.Listen(network, freeAddress(t, network))
			if err != nil && network != "tcp4" {
				t.Skip("this computer has no", network+":", err)
			}
			must(probe, err).Close()
			test(t, network)
		})
	}
}

// freeAddress is on loopback, or in a directory of the test's.
func freeAddress(t *testing.T, network string) string {
	switch network {
	case "unix":
		dir := must(os.MkdirTemp("", "gmpnet")) // t.TempDir can be too long for a socket
		t.Cleanup(func() { os.RemoveAll(dir) })
		return filepath.Join(dir, "s")
	case "tcp6":
		return "[::1]:0"
	}
	return "127.0.0.1:0"
}

func listen(t *testing.T, m method, network string) net.Listener {
	l := must(m.listen(network, freeAddress(t, network)))
	t.Cleanup(func() { l.Close() })
	return l
}

func connect(m method, l net.Listener) (dialed, accepted Conn) {
	dialed = must(m.dial(context.Background(), l.Addr().Network(), l.Addr().String())).(Conn)
	return dialed, must(l.Accept()).(Conn)
}

func pair(t *testing.T, m method, network string) (dialed, accepted Conn) {
	l := listen(t, m, network)
	defer l.Close()
	dialed, accepted = connect(m, l)
	t.Cleanup(func() { dialed.Close(); accepted.Close() })
	return dialed, accepted
}

func say(t *testing.T, w io.Writer, s string) {
	t.Helper()
	if _, err := io.WriteString(w, s); err != nil {
		t.Error(err)
	}
}

// expect makes one read, which has room to spare.
func expect(t *testing.T, r io.Reader, want string) {
	t.Helper()
	p := make([]byte, len(want)+64)
	if n, err := r.Read(p); string(p[:n]) != want || err != nil {
		t.Errorf("read %q, %v; want %q", p[:n], err, want)
	}
}

func echo(c net.Conn) {
	defer c.Close()
	io.CopyBuffer(c, c, make([]byte, 4096))
}

func awaitParked(t *testing.T, rt *gmp.Runtime, n int) {
	t.Helper()
	rig.Eventually(t, "the tasks park", func() bool {
		s := rt.Stats()
		return s.Parked == n && s.IdleProcs == s.Procs
	})
}
