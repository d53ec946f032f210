package gmpnet

import (
	"net"
	"os"
	"slices"
	"strconv"
	"syscall"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/socket"
)

type polledListener struct {
	endpoint
	// A Unix listener's original is kept until Close, since only it knows whether
	// the socket's file is to be removed.
	original net.Listener
}

func pollListener(original listener, network string) (listener, error) {
	fd, err := duplicate(original, network != "unix")
	if err != nil {
		return nil, err
	}
	l := new(polledListener)
	l.init(fd, network, original.Addr(), nil)
	if fd.tcp {
		original.Close()
	} else {
		l.original = original
	}
	return l, nil
}

func (l *polledListener) Addr() net.Addr { return l.local }

// SetDeadline's error is bare, as in package net.
func (l *polledListener) SetDeadline(t time.Time) error {
	return cause(l.fd.setDeadline(t, socket.Reading))
}

func (l *polledListener) Close() error {
	if l.original != nil {
		l.original.Close() // first, so that the file cannot be a successor's
	}
	return l.endpoint.Close()
}

func (l *polledListener) Accept() (net.Conn, error) {
	var number int
	var peer syscall.Sockaddr
	var errno error
	err := l.fd.retry(socket.Reading, func(listening uintptr) bool {
		for {
			number, peer, errno = syscall.Accept4(int(listening), syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC)
			if errno != syscall.EINTR && errno != syscall.ECONNABORTED {
				return errno != syscall.EAGAIN
			}
		}
	})
	if err == nil {
		err = os.NewSyscallError("accept4", errno)
	}
	if err != nil {
		return nil, l.wrap("accept", err)
	}
	if l.fd.tcp {
		setDefaultOptions(number)
	}
	fd := newDescriptor(number, l.fd.tcp)
	fd.socket.Expect(sched.Current())
	return newPolledConn(fd, l.network, l.localAddrOf(number), addrOf(peer)), nil
}

// localAddrOf is the listener's own address, unless that is a wildcard.
func (l *polledListener) localAddrOf(accepted int) net.Addr {
	if own, ok := l.local.(*net.TCPAddr); ok && own.IP.IsUnspecified() {
		if name, err := syscall.Getsockname(accepted); err == nil {
			return addrOf(name)
		}
	}
	return l.local
}

// setDefaultOptions does what package net does to a TCP connection that it accepts,
// and likewise ignores failure. Setting them once on the listener would not do:
// not every kernel passes them on from a Multipath TCP one, which is net's default.
func setDefaultOptions(number int) {
	const keepAliveSeconds, keepAliveProbes = 15, 9
	syscall.SetsockoptInt(number, syscall.IPPROTO_TCP, syscall.TCP_NODELAY, 1)
	syscall.SetsockoptInt(number, syscall.IPPROTO_TCP, syscall.TCP_KEEPIDLE, keepAliveSeconds)
	syscall.SetsockoptInt(number, syscall.IPPROTO_TCP, syscall.TCP_KEEPINTVL, keepAliveSeconds)
	syscall.SetsockoptInt(number, syscall.IPPROTO_TCP, syscall.TCP_KEEPCNT, keepAliveProbes)
	syscall.SetsockoptInt(number, syscall.SOL_SOCKET, syscall.SO_KEEPALIVE, 1)
}

func addrOf(name syscall.Sockaddr) net.Addr {
	switch name := name.(type) {
	case *syscall.SockaddrInet4:
		return tcpAddr(name.Addr[:], name.Port, "")
	case *syscall.SockaddrInet6:
		return tcpAddr(name.Addr[:], name.Port, zoneName(int(name.ZoneId)))
	case *syscall.SockaddrUnix:
		return &net.UnixAddr{Net: "unix", Name: name.Name}
	}
	return nil
}

// tcpAddr copies ip, which would keep the whole Sockaddr alive.
func tcpAddr(ip []byte, port int, zone string) *net.TCPAddr {
	return &net.TCPAddr{IP: slices.Clone(ip), Port: port, Zone: zone}
}

func zoneName(index int) string {
	if index == 0 {
		return ""
	}
	if device, err := net.InterfaceByIndex(index); err == nil {
		return device.Name
	}
	return strconv.Itoa(index)
}

func (l *polledListener) SyscallConn() (syscall.RawConn, error) {
	return rawListener{rawConn{&l.endpoint}}, nil
}

// A rawListener supports only Control, as in package net.
type rawListener struct{ rawConn }

func (rawListener) Read(func(uintptr) bool) error  { return syscall.EINVAL }
func (rawListener) Write(func(uintptr) bool) error { return syscall.EINVAL }
