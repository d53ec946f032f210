package facade

import (
	"syscall"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sim/network"
)

// In a test, packages net and internal/poll make their system calls on sockets through this. They find
// its methods by assertion: see translate/hooks_network.go.
//
//go:linkname socketsHook gmp.sockets
var socketsHook any

//go:linkname socketHook gmp.socket
var socketHook func(local, remote any)

//go:linkname resolveHook gmp.resolve
var resolveHook func(host *string)

//go:linkname inMemoryHook gmp.inMemory
var inMemoryHook func(fd int) bool

//go:linkname needsKernelHook gmp.needsKernel
var needsKernelHook func(fd int, why string)

//go:linkname rawHook gmp.raw
var rawHook func(fd int)

//go:linkname controlHook gmp.control
var controlHook func(fd int, f func(uintptr)) bool

func installNetworkHooks() {
	socketsHook, socketHook, resolveHook = &memorySockets{Network: Worker.Network}, placeSocket, resolve
	inMemoryHook, needsKernelHook, rawHook, controlHook = isInMemory, needsKernel, noteRaw, control
}

type memorySockets struct {
	*network.Network
	next bool // the socket that package net is about to make is to be in memory
}

// endOf is given a net.Addr, or nil.
func endOf(address any) network.End {
	if a, ok := address.(interface {
		Network() string
		String() string
	}); ok && a.String() != "<nil>" {
		return network.End{Network: a.Network(), Address: a.String()}
	}
	return network.End{}
}

func placeSocket(local, remote any) {
	if Worker.OnStage() {
		from, to := endOf(local), endOf(remote)
		socketsHook.(*memorySockets).next = Worker.InMemory(from, to)
	}
}

// Socket is also called, with no placeSocket, to learn what the machine supports.
func (s *memorySockets) Socket(family, kind, protocol int) (int, error) {
	if Worker.OnStage() && s.next {
		s.next = false
		if fd, err := s.Network.Socket(family, kind, protocol); fd >= 0 || err != nil {
			return fd, err
		}
	}
	return syscall.Socket(family, kind, protocol)
}

func resolve(host *string) {
	if Worker.OnStage() {
		if address := Worker.Network.Lookup(*host); address.IsValid() {
			*host = address.String()
		}
	}
}

func needsKernel(fd int, why string) {
	if isInMemory(fd) {
		Worker.NeedsKernel(why)
	}
}

func control(fd int, f func(uintptr)) (done bool) {
	if !isInMemory(fd) {
		expose(fd)
		return false
	}
	Worker.UsesDescriptor()
	if err := Worker.Network.Control(fd, f); err != nil {
		Worker.NeedsKernel("uses a socket's descriptor")
	}
	return true
}

// noteRaw comes before a program is given a descriptor to read or write. With any other call than these
// two, that of a socket in memory fails, and if the test then does too it is run again with the kernel's.
func noteRaw(fd int) {
	if isInMemory(fd) {
		Worker.UsesDescriptor()
	} else {
		expose(fd)
	}
}

type transfer = func(fd int, data []byte) (int, error)

// RawRead wraps Read of package syscall or unix.
func RawRead(native transfer) transfer { return rawTransfer(native, (*network.Network).Read) }

// RawWrite wraps their Write.
func RawWrite(native transfer) transfer { return rawTransfer(native, (*network.Network).Write) }

func rawTransfer(native transfer, inMemory func(*network.Network, int, []byte) (int, error)) transfer {
	return func(fd int, data []byte) (int, error) {
		if isInMemory(fd) && Worker.OnStage() {
			return inMemory(Worker.Network, fd, data)
		}
		return native(fd, data)
	}
}
