package socket

import (
	"net"
	"syscall"

	"github.com/gmp/gmp/internal/sched"
)

// A Stream is a connection of package net's.
type Stream interface {
	net.Conn
	syscall.Conn
	CloseRead() error
	CloseWrite() error
}

// Blocking is what stands in for a Socket on a system with no poller. It leaves the waiting
// to package net, and hands off the processor first.
type Blocking struct{ Stream }

func (c Blocking) Read(p []byte) (n int, err error) {
	sched.Block(func() { n, err = c.Stream.Read(p) })
	return n, err
}

func (c Blocking) Write(p []byte) (n int, err error) {
	sched.Block(func() { n, err = c.Stream.Write(p) })
	return n, err
}
