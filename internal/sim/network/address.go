package network

import (
	"fmt"
	"net/netip"
	"strings"
	"syscall"

	"github.com/gmp/gmp/internal/sched/race"
)

var loopback4 = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Linux's usual range of ports for those who ask for any.
const firstEphemeral, ephemerals = 32768, 28232

func (s *socket) isSet(level, name int) bool { return s.options[option{level, name}] != 0 }

// takes reports whether s, which is bound, gets what is sent to ip.
func (s *socket) takes(ip netip.Addr) bool {
	own := s.local.Addr()
	if !own.IsUnspecified() {
		return own == ip
	}
	return own.Is4() == ip.Is4() || own.Is6() && !s.isSet(syscall.IPPROTO_IPV6, syscall.IPV6_V6ONLY)
}

func (n *Network) portOf(s *socket, host *Host, a address) (p port, err error) {
	p = port{host: host, stream: s.stream, number: a.Port(), name: a.name}
	if s.isUnix() && !strings.HasPrefix(a.name, "@") {
		p.name, err = fileIdentity(a.name)
	}
	return p, err
}

// find returns the socket that gets what s sends to an address, or nil.
func (n *Network) find(s *socket, host *Host, to address) (found *socket) {
	p, _ := n.portOf(s, host, to)
	for _, other := range n.bound[p] {
		if s.isUnix() || other.takes(to.Addr()) && !(s.stream && other.connected) && (found == nil || found.local.Addr().IsUnspecified()) {
			found = other
		}
	}
	return found
}

func (n *Network) bind(s *socket, a address) error {
	if s.at != nil {
		return syscall.EINVAL
	}
	if s.isUnix() {
		return n.bindName(s, a)
	}
	if ip := a.Addr(); !ip.IsLoopback() && !ip.IsUnspecified() && ip != s.host.address {
		if n.cluster != nil {
			return syscall.EADDRNOTAVAIL
		}
		n.world.NeedsKernel(fmt.Sprint("binds ", ip))
	}
	p := port{host: s.host, stream: s.stream, number: a.Port()}
	for p.number == 0 || a.Port() == 0 && len(n.bound[p]) > 0 {
		p.number = uint16(firstEphemeral + n.world.Random(ephemerals))
	}
	s.local = address{AddrPort: netip.AddrPortFrom(a.Addr(), p.number)}
	for _, other := range n.bound[p] {
		overlaps := s.takes(other.local.Addr()) || other.takes(a.Addr())
		shared := s.isSet(syscall.SOL_SOCKET, reusePort) && other.isSet(syscall.SOL_SOCKET, reusePort)
		if overlaps && !shared {
			s.local = address{}
			return syscall.EADDRINUSE
		}
	}
	n.occupy(s, p)
	return nil
}

func (n *Network) occupy(s *socket, p port) {
	if s.at, n.bound[p] = &p, append(n.bound[p], s); p.host == n.local && p.name == "" {
		n.outside[p] = false
	}
}

// bindName makes the socket's file, since programs look at it, remove it and collide with it.
func (n *Network) bindName(s *socket, a address) error {
	switch {
	case a.name == "" || a.name == "@":
		a.name = fmt.Sprintf("@%05x", n.world.Random(1<<20))
	case !strings.HasPrefix(a.name, "@"):
		if err := makeSocketFile(a.name); err != nil {
			return err
		}
	}
	p, err := n.portOf(s, s.host, a)
	if err != nil {
		return err
	} else if strings.HasPrefix(a.name, "@") && len(n.bound[p]) > 0 {
		return syscall.EADDRINUSE
	}
	s.local = a
	n.occupy(s, p)
	return nil
}

// route returns the host that an address is on, and the address as that knows it.
func (n *Network) route(s *socket, to address) (*Host, address, error) {
	host := s.host
	switch ip := to.Addr(); {
	case s.isUnix():
	case ip.IsUnspecified() && ip.Is4():
		to.AddrPort = netip.AddrPortFrom(loopback4, to.Port())
	case ip.IsUnspecified():
		to.AddrPort = netip.AddrPortFrom(netip.IPv6Loopback(), to.Port())
	case ip.IsLoopback():
	case n.cluster != nil:
		if host = n.cluster.hostAt(ip); host == nil {
			return nil, to, syscall.EHOSTUNREACH
		}
	default:
		n.world.NeedsKernel(fmt.Sprint("reaches for ", to.AddrPort))
	}
	p, err := n.portOf(s, host, to)
	if err != nil {
		return nil, to, err
	}
	if host == n.local && len(n.bound[p]) == 0 && n.isInKernel(p, to) {
		n.world.NeedsKernel("reaches for " + to.String() + ", where another process listens")
	}
	return host, to, nil
}

// An End says where a socket is about to be bound, or connected.
type End struct{ Network, Address string }

// Place says where a new socket must be. If either will do, it says neither. The remote end is empty for a server.
func (n *Network) Place(local, remote End) (inMemory bool, whyInKernel string) {
	end, verb := remote, "dials "
	if remote.Address == "" {
		end, verb = local, "listens on "
	}
	if n.cluster != nil {
		return true, ""
	}
	probe := &socket{family: syscall.AF_UNIX, stream: end.Network == "tcp" || end.Network == "unix"}
	a := address{name: end.Address}
	if !strings.HasPrefix(end.Network, "unix") {
		probe.family, a.name = syscall.AF_INET, ""
		if strings.HasPrefix(end.Address, ":") {
			end.Address = "0.0.0.0" + end.Address
		}
		a.AddrPort, _ = netip.ParseAddrPort(end.Address)
		if ip := a.Addr().Unmap(); a.IsValid() && !ip.IsLoopback() && !ip.IsUnspecified() {
			return false, verb + end.Address
		}
	}
	p, err := n.portOf(probe, n.local, a)
	switch {
	case err != nil || a.Port() == 0 && a.name == "":
		return false, ""
	case len(n.bound[p]) > 0:
		return true, ""
	case n.isInKernel(p, a):
		return false, verb + end.Address + ", where the kernel has a socket"
	}
	return false, ""
}

// NoteKernelSocket says that one has been made, which may come to be at any port.
func (n *Network) NoteKernelSocket() { clear(n.outside) }

func (a address) String() string {
	if a.IsValid() {
		return a.AddrPort.String()
	}
	return a.name
}

func (n *Network) isInKernel(p port, to address) bool {
	if p.name != "" {
		return kernelHasName(to.name)
	}
	has, known := n.outside[p]
	if !known {
		has = kernelHasPort(p.stream, p.number)
		n.outside[p] = has
	}
	return has
}

// source returns the address that what s sends comes from, after binding it if need be.
func (n *Network) source(s *socket, to address, host *Host) address {
	if s.isUnix() {
		return s.local
	}
	if s.at == nil {
		anywhere := netip.IPv4Unspecified()
		if s.family == syscall.AF_INET6 {
			anywhere = netip.IPv6Unspecified()
		}
		n.bind(s, address{AddrPort: netip.AddrPortFrom(anywhere, 0)})
	}
	ip := s.local.Addr()
	switch {
	case !ip.IsUnspecified():
	case !to.Addr().IsLoopback():
		ip = s.host.address
	case to.Addr().Is4():
		ip = loopback4
	default:
		ip = netip.IPv6Loopback()
	}
	return address{AddrPort: netip.AddrPortFrom(ip, s.local.Port())}
}

func fromSockaddr(sa syscall.Sockaddr) address {
	switch sa := sa.(type) {
	case *syscall.SockaddrInet4:
		return address{AddrPort: netip.AddrPortFrom(netip.AddrFrom4(sa.Addr), uint16(sa.Port))}
	case *syscall.SockaddrInet6:
		return address{AddrPort: netip.AddrPortFrom(netip.AddrFrom16(sa.Addr).Unmap(), uint16(sa.Port))}
	case *syscall.SockaddrUnix:
		return address{name: strings.Replace(sa.Name, "\x00", "@", 1)}
	}
	return address{}
}

func (s *socket) sockaddr(a address) syscall.Sockaddr {
	defer race.Leave(race.AsTask()) // who will read it
	switch {
	case s.isUnix() && a.name == "":
		return &syscall.SockaddrUnix{Name: "@"}
	case s.isUnix():
		return &syscall.SockaddrUnix{Name: a.name}
	case s.family == syscall.AF_INET6:
		return &syscall.SockaddrInet6{Addr: a.Addr().As16(), Port: int(a.Port())}
	case !a.IsValid():
		return new(syscall.SockaddrInet4)
	}
	return &syscall.SockaddrInet4{Addr: a.Addr().As4(), Port: int(a.Port())}
}
