// Package blocking stands in for package socket on a system with no poller. It is apart
// because whatever a translated program's runtime imports stays native, and net should not.
package blocking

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

// A Conn leaves the waiting to package net, and hands off the processor first.
type Conn struct{ Stream }

func (c Conn) Read(p []byte) (n int, err error) {
	sched.Block(func() { n, err = c.Stream.Read(p) })
	return n, err
}

func (c Conn) Write(p []byte) (n int, err error) {
	sched.Block(func() { n, err = c.Stream.Write(p) })
	return n, err
}
