package gmpnet

import (
	"errors"
	"net"
	"time"

	"github.com/gmp/gmp"
)

// handedOff leaves the waiting to package net, and hands off the processor first.
var handedOff = method{
	conn: func(c Conn, _ string) (Conn, error) {
		if err := c.SetDeadline(time.Time{}); err != nil {
			return nil, errors.Unwrap(err)
		}
		return handoffConn{c}, nil
	},
	listener: func(l listener, _ string) (listener, error) {
		if err := l.SetDeadline(time.Time{}); err != nil {
			return nil, err
		}
		return handoffListener{l}, nil
	},
}

type handoffConn struct{ Conn }

func (handoffConn) adopted() {}

func (c handoffConn) Read(p []byte) (n int, err error) {
	gmp.Block(func() { n, err = c.Conn.Read(p) })
	return n, err
}

func (c handoffConn) Write(p []byte) (n int, err error) {
	gmp.Block(func() { n, err = c.Conn.Write(p) })
	return n, err
}

type handoffListener struct{ listener }

func (handoffListener) adopted() {}

func (l handoffListener) Accept() (c net.Conn, err error) {
	gmp.Block(func() { c, err = l.listener.Accept() })
	if err != nil {
		return nil, err
	}
	return handoffConn{c.(Conn)}, nil
}
