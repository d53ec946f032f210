package gmpnet

import (
	"io"
	"net"
	"runtime"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/socket"
)

// An endpoint is what connections and listeners share: a descriptor, and the names
// that go in its errors. A poller refers only to the descriptor, so an endpoint
// that is dropped can be collected, which closes it as in package net.
type endpoint struct {
	fd            *descriptor
	network       string
	local, remote net.Addr // remote is nil for a listener
	cleanup       runtime.Cleanup
}

func (e *endpoint) init(fd *descriptor, network string, local, remote net.Addr) {
	e.fd, e.network, e.local, e.remote = fd, network, local, remote
	e.cleanup = runtime.AddCleanup(e, func(fd *descriptor) { fd.close() }, fd)
}

func (*endpoint) adopted() {}

// wrap describes the failure of a call, if it failed. Every call that uses the number
// ends with this or wrapLocal, and that keeps e from being collected meanwhile.
//
//go:noinline
func (e *endpoint) wrap(op string, err error) error {
	if err == nil || err == io.EOF {
		return err
	}
	if e.remote == nil {
		return e.wrapLocal(op, err)
	}
	return &net.OpError{Op: op, Net: e.network, Source: e.local, Addr: e.remote, Err: cause(err)}
}

func (e *endpoint) wrapLocal(op string, err error) error {
	if err == nil {
		return nil
	}
	return &net.OpError{Op: op, Net: e.network, Addr: e.local, Err: cause(err)}
}

func cause(err error) error {
	if err == sched.ErrClosed {
		return net.ErrClosed
	}
	return err
}

func (e *endpoint) Close() error {
	e.cleanup.Stop()
	return e.wrap("close", e.fd.close())
}

// A rawConn is a [syscall.RawConn].
type rawConn struct{ e *endpoint }

func (c rawConn) Control(f func(fd uintptr)) error {
	return c.e.wrapLocal("raw-control", c.e.fd.control(f))
}

func (c rawConn) Read(f func(fd uintptr) (done bool)) error {
	return c.e.wrap("raw-read", c.e.fd.retry(socket.Reading, f))
}

func (c rawConn) Write(f func(fd uintptr) (done bool)) error {
	return c.e.wrap("raw-write", c.e.fd.retry(socket.Writing, f))
}
