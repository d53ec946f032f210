package gmpnet

import (
	"errors"
	"net"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/socket/blocking"
)

// handedOff leaves the waiting to package net, and hands off the processor first.
var handedOff = method{
	conn: func(c Conn, _ string) (Conn, error) {
		if err := c.SetDeadline(time.Time{}); err != nil {
			return nil, errors.Unwrap(err)
		}
		return handoffConn{blocking.Conn{Stream: c}}, nil
	},
	listener: func(l listener, _ string) (listener, error) {
		if err := l.SetDeadline(time.Time{}); err != nil {
			return nil, err
		}
		return handoffListener{l}, nil
	},
}

type handoffConn struct{ blocking.Conn }

func (handoffConn) adopted() {}

type handoffListener struct{ listener }

func (handoffListener) adopted() {}

func (l handoffListener) Accept() (c net.Conn, err error) {
	gmp.Block(func() { c, err = l.listener.Accept() })
	if err != nil {
		return nil, err
	}
	return handoffConn{blocking.Conn{Stream: c.(Conn)}}, nil
}
