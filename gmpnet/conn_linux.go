package gmpnet

import (
	"net"
	"syscall"
	"time"

	"github.com/gmp/gmp/internal/socket"
)

type polledConn struct{ endpoint }

func newPolledConn(fd *descriptor, network string, local, remote net.Addr) *polledConn {
	c := new(polledConn)
	c.init(fd, network, local, remote)
	return c
}

// pollConn closes the original, which takes the socket out of Go's poller.
func pollConn(original Conn, network string) (Conn, error) {
	fd, err := duplicate(original, network != "unix")
	if err != nil {
		return nil, err
	}
	original.Close()
	return newPolledConn(fd, network, original.LocalAddr(), original.RemoteAddr()), nil
}

func (c *polledConn) Read(p []byte) (int, error) {
	n, err := c.fd.read(p)
	return n, c.wrap("read", err)
}

func (c *polledConn) Write(p []byte) (int, error) {
	n, err := c.fd.write(p)
	return n, c.wrap("write", err)
}

func (c *polledConn) CloseRead() error  { return c.wrap("close", c.fd.shutdown(syscall.SHUT_RD)) }
func (c *polledConn) CloseWrite() error { return c.wrap("close", c.fd.shutdown(syscall.SHUT_WR)) }

func (c *polledConn) LocalAddr() net.Addr  { return c.local }
func (c *polledConn) RemoteAddr() net.Addr { return c.remote }

func (c *polledConn) SetDeadline(t time.Time) error {
	return c.wrapLocal("set", c.fd.setDeadline(t, socket.Reading, socket.Writing))
}

func (c *polledConn) SetReadDeadline(t time.Time) error {
	return c.wrapLocal("set", c.fd.setDeadline(t, socket.Reading))
}

func (c *polledConn) SetWriteDeadline(t time.Time) error {
	return c.wrapLocal("set", c.fd.setDeadline(t, socket.Writing))
}

func (c *polledConn) SyscallConn() (syscall.RawConn, error) { return rawConn{&c.endpoint}, nil }
