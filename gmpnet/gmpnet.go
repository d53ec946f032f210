// Package gmpnet provides TCP and Unix stream sockets whose waits park the calling
// task and not its machine.
//
// Connections and listeners are ordinary [net.Conn] and [net.Listener] values, with
// the deadlines and errors of package net. They belong to no runtime: any task or
// goroutine may use them, and they outlive a Shutdown.
//
// Package net still resolves names, listens, dials and sets socket options. To
// choose options, make the socket there and pass it to [AdoptConn] or
// [AdoptListener].
//
// On Linux, tasks wait in their scheduler's own poller. On other systems each call
// is made through package net inside [gmp.Block], and so costs a hand-off.
package gmpnet

import (
	"context"
	"errors"
	"fmt"
	"net"
	"syscall"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

// Conn is what every connection from this package implements. Its methods behave
// as those of [net.TCPConn] do.
type Conn interface {
	net.Conn
	syscall.Conn
	CloseRead() error
	CloseWrite() error
}

// listener is Conn's counterpart.
type listener interface {
	net.Listener
	syscall.Conn
	SetDeadline(time.Time) error
}

// Listen is [net.Listen] for the networks "tcp", "tcp4", "tcp6" and "unix". The
// listener also has the SetDeadline and SyscallConn methods of [net.TCPListener].
func Listen(network, address string) (net.Listener, error) { return best.listen(network, address) }

// Dial is [net.Dial] for the networks "tcp", "tcp4", "tcp6" and "unix".
func Dial(network, address string) (net.Conn, error) {
	return DialContext(context.Background(), network, address)
}

// DialContext is [Dial], unless ctx is done first. Once it has returned, ctx has
// no effect on the connection.
func DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	return best.dial(ctx, network, address)
}

// AdoptConn takes over a [*net.TCPConn] or a stream [*net.UnixConn]. Socket options
// are kept and deadlines are cleared. If it succeeds, c must not be used again;
// if it fails, c is still the caller's to close. A connection from this package is
// returned as it is, and for any other the error wraps [errors.ErrUnsupported].
func AdoptConn(c net.Conn) (Conn, error) { return best.adoptConn(c) }

// AdoptListener is [AdoptConn] for a [*net.TCPListener] or a stream
// [*net.UnixListener]. Closing the result removes a Unix socket's file if closing l
// would have.
//
// Package net does not reveal the keep-alive settings of a [net.ListenConfig], so on
// Linux accepted connections get its defaults.
func AdoptListener(l net.Listener) (net.Listener, error) { return best.adoptListener(l) }

// A method is a way of waiting for sockets. Its functions take over the socket
// unless they fail. network is the name to use in errors.
type method struct {
	conn     func(c Conn, network string) (Conn, error)
	listener func(l listener, network string) (listener, error)
}

// ours marks the connections and listeners of this package.
type ours interface{ adopted() }

func checkNetwork(op, network string) error {
	switch network {
	case "tcp", "tcp4", "tcp6", "unix":
		return nil
	}
	return &net.OpError{Op: op, Net: network, Err: net.UnknownNetworkError(network)}
}

func (m method) listen(network, address string) (l net.Listener, err error) {
	if err := checkNetwork("listen", network); err != nil {
		return nil, err
	}
	gmp.Block(func() { l, err = net.Listen(network, address) }) // it may look up a name
	if err != nil {
		return nil, err
	}
	adopted, err := m.listener(l.(listener), network)
	if err != nil {
		l.Close()
		return nil, &net.OpError{Op: "listen", Net: network, Addr: l.Addr(), Err: err}
	}
	return adopted, nil
}

func (m method) dial(ctx context.Context, network, address string) (c net.Conn, err error) {
	if err := checkNetwork("dial", network); err != nil {
		return nil, err
	}
	onGoroutine(func() { c, err = new(net.Dialer).DialContext(ctx, network, address) })
	if err != nil {
		return nil, err
	}
	adopted, err := m.conn(c.(Conn), network)
	if err != nil {
		c.Close()
		return nil, &net.OpError{Op: "dial", Net: network, Addr: c.RemoteAddr(), Err: err}
	}
	return adopted, nil
}

// onGoroutine calls f where its waiting costs no machine, under any policy.
func onGoroutine(f func()) {
	if sched.Current() == nil {
		f()
		return
	}
	done := gmp.NewChan[struct{}](0)
	go func() {
		defer done.Close()
		f()
	}()
	done.Recv()
}

func (m method) adoptConn(c net.Conn) (Conn, error) {
	switch c.(type) {
	case ours:
		return c.(Conn), nil
	case *net.TCPConn, *net.UnixConn:
		return adopt(m.conn, c.(Conn), c.LocalAddr())
	}
	return nil, fmt.Errorf("gmpnet: cannot adopt a %T: %w", c, errors.ErrUnsupported)
}

func (m method) adoptListener(l net.Listener) (net.Listener, error) {
	switch l.(type) {
	case ours:
		return l, nil
	case *net.TCPListener, *net.UnixListener:
		return adopt(m.listener, l.(listener), l.Addr())
	}
	return nil, fmt.Errorf("gmpnet: cannot adopt a %T: %w", l, errors.ErrUnsupported)
}

func adopt[S any](take func(S, string) (S, error), socket S, local net.Addr) (adopted S, err error) {
	if local == nil {
		return adopted, fmt.Errorf("gmpnet: cannot adopt a socket with no address: %w", errors.ErrUnsupported)
	}
	network := local.Network()
	if checkNetwork("adopt", network) != nil {
		return adopted, fmt.Errorf("gmpnet: cannot adopt a %s socket: %w", network, errors.ErrUnsupported)
	}
	if adopted, err = take(socket, network); err != nil {
		err = &net.OpError{Op: "adopt", Net: network, Addr: local, Err: err}
	}
	return adopted, err
}
