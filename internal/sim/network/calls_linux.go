package network

import (
	"syscall"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// The system calls. Each is named as in package syscall or internal/syscall/unix: see translate/hooks_network.go.

func (n *Network) socket(fd int) *socket {
	if s := n.sockets[fd]; s != nil {
		return s
	}
	return &socket{closed: true, stream: true, host: n.local, object: new(sched.Object), err: syscall.EBADF} // Forget has closed it
}

// Socket makes one in memory. It fails with no error for a kind that only the kernel has.
func (n *Network) Socket(family, kind, protocol int) (fd int, err error) {
	const multipath = 262
	kind &^= syscall.SOCK_NONBLOCK | syscall.SOCK_CLOEXEC
	switch {
	case protocol == multipath:
		return -1, syscall.EPROTONOSUPPORT
	case protocol != 0 || kind != syscall.SOCK_STREAM && kind != syscall.SOCK_DGRAM:
		return -1, nil
	}
	return n.open(n.newSocket(family, kind == syscall.SOCK_STREAM, n.callersHost())), nil
}

func (n *Network) Bind(fd int, sa syscall.Sockaddr) error {
	s := n.socket(fd)
	sched.Enter(sched.OpConnect, nil)
	return n.bind(s, fromSockaddr(sa))
}

func (n *Network) Listen(fd, _ int) error {
	n.socket(fd).listening = true
	return nil
}

func (n *Network) Connect(fd int, sa syscall.Sockaddr) error {
	s := n.socket(fd)
	sched.Enter(sched.OpConnect, nil)
	host, to, err := n.route(s, fromSockaddr(sa))
	if err != nil {
		return err
	}
	if s.local = n.source(s, to, host); s.stream {
		return n.connectStream(s, to, host)
	} else if s.isUnix() && n.find(s, host, to) == nil {
		return syscall.ECONNREFUSED
	}
	s.remote, s.connected = to, true
	return nil
}

func (n *Network) Accept4(fd, _ int) (int, syscall.Sockaddr, error) {
	listener := n.socket(fd)
	if len(listener.backlog) == 0 {
		return -1, nil, syscall.EAGAIN
	}
	s := listener.backlog[0]
	listener.backlog = listener.backlog[1:]
	return n.open(s), s.sockaddr(s.remote), nil
}

func (n *Network) Close(fd int) error {
	n.close(n.socket(fd))
	delete(n.sockets, fd)
	return nil
}

func (n *Network) Shutdown(fd, how int) error {
	s := n.socket(fd)
	sched.Enter(sched.OpHangUp, s.object)
	return n.shutDown(s, how != syscall.SHUT_WR, how != syscall.SHUT_RD)
}

func (n *Network) Getsockname(fd int) (syscall.Sockaddr, error) {
	s := n.socket(fd)
	return s.sockaddr(s.local), nil
}

func (n *Network) Getpeername(fd int) (syscall.Sockaddr, error) {
	if s := n.socket(fd); s.connected {
		return s.sockaddr(s.remote), nil
	}
	return nil, syscall.ENOTCONN
}

func (n *Network) SetsockoptInt(fd, level, name, value int) error {
	s := n.socket(fd)
	switch (option{level, name}) {
	case option{syscall.SOL_SOCKET, syscall.SO_RCVBUF}, option{syscall.SOL_SOCKET, syscall.SO_SNDBUF}:
		value = max(2*value, leastBuffer)
	case option{syscall.SOL_SOCKET, reusePort}, option{syscall.IPPROTO_IPV6, syscall.IPV6_V6ONLY}:
	default: // it changes nothing here
		return nil
	}
	if s.options == nil {
		s.options = map[option]int{}
	}
	s.options[option{level, name}] = value
	return nil
}

const leastBuffer = 4608

func (n *Network) SetsockoptLinger(fd, _, _ int, l *syscall.Linger) error {
	n.socket(fd).abortive = l.Onoff != 0 && l.Linger == 0
	return nil
}

func (n *Network) GetsockoptInt(fd, level, name int) (int, error) {
	s := n.socket(fd)
	if (option{level, name}) != (option{syscall.SOL_SOCKET, syscall.SO_ERROR}) {
		return s.options[option{level, name}], nil
	}
	if n.finishDial(s); s.dialing != nil {
		return int(syscall.EINPROGRESS), nil
	}
	err := s.err
	s.err = 0
	return int(err), nil
}

// Control calls f with a socket of the kernel's that is like this one, but not connected. Programs
// mostly set options, which then change nothing, but for SO_REUSEPORT.
func (n *Network) Control(fd int, f func(uintptr)) error {
	s, kind := n.socket(fd), syscall.SOCK_DGRAM
	if s.stream {
		kind = syscall.SOCK_STREAM
	}
	standIn, err := syscall.Socket(s.family, kind|syscall.SOCK_NONBLOCK|syscall.SOCK_CLOEXEC, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(standIn)
	was := race.AsTask()
	f(uintptr(standIn))
	race.Leave(was)
	if shared, _ := syscall.GetsockoptInt(standIn, syscall.SOL_SOCKET, reusePort); shared != 0 {
		n.SetsockoptInt(fd, syscall.SOL_SOCKET, reusePort, 1)
	}
	return nil
}

func (n *Network) Recvmsg(fd int, into, _ []byte, _ int) (got, control, flags int, from syscall.Sockaddr, err error) {
	s := n.socket(fd)
	defer func() {
		if err == nil {
			n.noteTransfer(race.Acquire[byte], race.WriteAll, into[:got])
		}
	}()
	if s.stream {
		got, err = n.readStream(s, into)
		return got, 0, 0, nil, err
	}
	got, source, truncated, err := n.receiveDatagram(s, into)
	if truncated {
		flags = syscall.MSG_TRUNC
	}
	if err == nil && source != (address{}) {
		from = s.sockaddr(source)
	}
	return got, 0, flags, from, err
}

func (n *Network) SendmsgN(fd int, data, control []byte, to syscall.Sockaddr, _ int) (int, error) {
	s := n.socket(fd)
	n.noteTransfer(race.Release[byte], race.ReadAll, data)
	if len(control) > 0 {
		n.world.NeedsKernel("sends a control message")
	}
	if s.stream {
		return n.writeStream(s, data)
	}
	destination := s.remote
	if to != nil {
		destination = fromSockaddr(to)
	} else if !s.connected {
		return -1, syscall.EDESTADDRREQ
	}
	host, destination, err := n.route(s, destination)
	if err != nil {
		return -1, err
	}
	return n.sendDatagram(s, data, destination, host)
}

// noteTransfer tells the race detector what package syscall would: that any read follows every earlier write.
func (n *Network) noteTransfer(order func(*byte), access func([]byte), data []byte) {
	if race.Enabled {
		defer race.Leave(race.AsTask())
		access(data)
		order(&n.transfers)
	}
}

// The rest are those two, in other shapes.

func (n *Network) Read(fd int, into []byte) (int, error) {
	got, _, _, _, err := n.Recvmsg(fd, into, nil, 0)
	return got, err
}

func (n *Network) Recvfrom(fd int, into []byte, _ int) (int, syscall.Sockaddr, error) {
	got, _, _, from, err := n.Recvmsg(fd, into, nil, 0)
	return got, from, err
}

func receiveFrom[A any, P interface {
	*A
	syscall.Sockaddr
}](n *Network, fd int, into []byte, from P) (got, control, flags int, err error) {
	got, _, flags, source, err := n.Recvmsg(fd, into, nil, 0)
	if source, ok := source.(P); ok {
		*from = *source
	}
	return got, 0, flags, err
}

func (n *Network) RecvmsgInet4(fd int, into, _ []byte, _ int, from *syscall.SockaddrInet4) (int, int, int, error) {
	return receiveFrom(n, fd, into, from)
}

func (n *Network) RecvmsgInet6(fd int, into, _ []byte, _ int, from *syscall.SockaddrInet6) (int, int, int, error) {
	return receiveFrom(n, fd, into, from)
}

func (n *Network) RecvfromInet4(fd int, into []byte, _ int, from *syscall.SockaddrInet4) (int, error) {
	got, _, _, err := receiveFrom(n, fd, into, from)
	return got, err
}

func (n *Network) RecvfromInet6(fd int, into []byte, _ int, from *syscall.SockaddrInet6) (int, error) {
	got, _, _, err := receiveFrom(n, fd, into, from)
	return got, err
}

func (n *Network) Write(fd int, data []byte) (int, error) { return n.SendmsgN(fd, data, nil, nil, 0) }

func (n *Network) Writev(fd int, pieces []syscall.Iovec) (uintptr, error) {
	was := race.AsTask()
	var data []byte
	for _, piece := range pieces {
		data = append(data, unsafe.Slice(piece.Base, piece.Len)...)
	}
	race.Leave(was)
	sent, err := n.Write(fd, data)
	return uintptr(max(sent, 0)), err
}

func (n *Network) Sendto(fd int, data []byte, _ int, to syscall.Sockaddr) error {
	_, err := n.SendmsgN(fd, data, nil, to, 0)
	return err
}

func (n *Network) SendtoInet4(fd int, data []byte, _ int, to *syscall.SockaddrInet4) error {
	return n.Sendto(fd, data, 0, to)
}

func (n *Network) SendtoInet6(fd int, data []byte, _ int, to *syscall.SockaddrInet6) error {
	return n.Sendto(fd, data, 0, to)
}

func (n *Network) SendmsgNInet4(fd int, data, control []byte, to *syscall.SockaddrInet4, _ int) (int, error) {
	return n.SendmsgN(fd, data, control, to, 0)
}

func (n *Network) SendmsgNInet6(fd int, data, control []byte, to *syscall.SockaddrInet6, _ int) (int, error) {
	return n.SendmsgN(fd, data, control, to, 0)
}
