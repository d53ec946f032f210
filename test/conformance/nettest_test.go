// Package conformance_test holds gmpnet's connections to x/net's suite for net.Conn.
package conformance_test

import (
	"errors"
	"net"
	"runtime"
	"testing"
	"time"

	"golang.org/x/net/nettest"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmpnet"
	"github.com/gmp/gmp/internal/socket/blocking"
	"github.com/gmp/gmp/internal/verify/rig"
)

func TestConnPassesNettest(t *testing.T) {
	type way struct {
		name, network string
		pair          func(t *testing.T, network string) (dialed, accepted net.Conn)
		onTasks       bool
	}
	ways := []way{
		{"handed-off/goroutines", "tcp", handedOffPair, false},
		{"handed-off/tasks", "tcp", handedOffPair, true},
		{"unix", "unix", defaultPair, true}, // which reads differently from TCP
	}
	if runtime.GOOS == "linux" {
		ways = append(ways, way{"polled/goroutines", "tcp", defaultPair, false}, way{"polled/tasks", "tcp", defaultPair, true})
	}
	for _, w := range ways {
		t.Run(w.name, func(t *testing.T) {
			t.Parallel()
			if !nettest.TestableNetwork(w.network) {
				t.Skip("this computer has no", w.network)
			}
			var rt *gmp.Runtime
			if w.onTasks {
				rt = rig.NewRuntime(t, gmp.Config{Procs: 2})
			}
			nettest.TestConn(t, func() (net.Conn, net.Conn, func(), error) {
				a, b := w.pair(t, w.network)
				return connVia{a, rt}, connVia{b, rt}, func() { a.Close(); b.Close() }, nil
			})
		})
	}
}

func defaultPair(t *testing.T, network string) (dialed, accepted net.Conn) {
	l, err := nettest.NewLocalListener(network)
	rig.Check(t, err)
	l, err = gmpnet.AdoptListener(l)
	rig.Check(t, err)
	return connect(t, gmpnet.Dial, l)
}

// handedOffPair is how gmpnet waits on systems with no poller.
func handedOffPair(t *testing.T, network string) (dialed, accepted net.Conn) {
	l, err := nettest.NewLocalListener(network)
	rig.Check(t, err)
	dialed, accepted = connect(t, net.Dial, l)
	return blocking.Conn{Stream: dialed.(blocking.Stream)}, blocking.Conn{Stream: accepted.(blocking.Stream)}
}

// connect closes l after its one connection.
func connect(t *testing.T, dial func(network, address string) (net.Conn, error), l net.Listener) (dialed, accepted net.Conn) {
	defer l.Close()
	dialed, err := dial(l.Addr().Network(), l.Addr().String())
	rig.Check(t, err)
	accepted, err = l.Accept()
	rig.Check(t, err)
	return dialed, accepted
}

// A connVia makes each call from a task, if it has a runtime, for nettest starts goroutines.
type connVia struct {
	net.Conn
	rt *gmp.Runtime
}

func (c connVia) call(f func()) {
	if c.rt == nil {
		f()
		return
	}
	done := make(chan struct{})
	err := c.rt.Go(func() { defer close(done); f() })
	switch {
	case err == nil:
		<-done
	case errors.Is(err, gmp.ErrClosed): // nettest does not wait for its goroutines, so one can outlive the runtime
		f()
	default:
		panic(err)
	}
}

func (c connVia) Read(p []byte) (n int, err error) {
	c.call(func() { n, err = c.Conn.Read(p) })
	return n, err
}

func (c connVia) Write(p []byte) (n int, err error) {
	c.call(func() { n, err = c.Conn.Write(p) })
	return n, err
}

func (c connVia) Close() (err error) {
	c.call(func() { err = c.Conn.Close() })
	return err
}

func (c connVia) SetReadDeadline(t time.Time) (err error) {
	c.call(func() { err = c.Conn.SetReadDeadline(t) })
	return err
}

func (c connVia) SetWriteDeadline(t time.Time) (err error) {
	c.call(func() { err = c.Conn.SetWriteDeadline(t) })
	return err
}
