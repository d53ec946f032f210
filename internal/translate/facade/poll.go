package facade

import (
	"errors"
	"os"
	"sync"
	"sync/atomic"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/network"
	"github.com/gmp/gmp/internal/socket"
)

// Package internal/poll asks Go's runtime to wait for a descriptor, through six functions. For a socket,
// gmp's poller answers instead, so that a task parks. For anything else, a task hands off its processor.
// Each hook is given the function that it stands in for.

//go:linkname pollOpenHook gmp.pollOpen
var pollOpenHook func(func(uintptr) (uintptr, int), uintptr) (uintptr, int)

//go:linkname pollCloseHook gmp.pollClose
var pollCloseHook func(func(uintptr), uintptr)

//go:linkname pollResetHook gmp.pollReset
var pollResetHook func(func(uintptr, int) int, uintptr, int) int

//go:linkname pollWaitHook gmp.pollWait
var pollWaitHook func(func(uintptr, int) int, uintptr, int) int

//go:linkname pollSetDeadlineHook gmp.pollSetDeadline
var pollSetDeadlineHook func(func(uintptr, int64, int), uintptr, int64, int)

//go:linkname pollUnblockHook gmp.pollUnblock
var pollUnblockHook func(func(uintptr), uintptr)

func installPollHooks() {
	pollOpenHook, pollCloseHook, pollResetHook = pollOpen, pollClose, pollReset
	pollWaitHook, pollSetDeadlineHook, pollUnblockHook = pollWait, pollSetDeadline, pollUnblock
}

// These are internal/poll's results.
const (
	pollReady = iota
	pollClosing
	pollTimedOut
	pollNotPollable
)

// A handle is what internal/poll keeps of a descriptor. Go's are aligned addresses, and ours are odd.
type handle = uintptr

// sockets is by descriptor. The slice is replaced, under the lock, when it must grow.
var sockets struct {
	sync.Mutex
	table atomic.Pointer[[]atomic.Pointer[socket.Socket]]
}

func isInMemory(fd int) bool { return fd >= network.FirstDescriptor }

// memorySocket returns the descriptor of a socket in memory, or 0.
func memorySocket(h handle) (fd int) {
	if staged && h%2 == 1 {
		return int(h / 2)
	}
	return 0
}

func socketOf(h handle) *socket.Socket {
	if h%2 == 0 {
		return nil
	}
	return (*sockets.table.Load())[h/2].Load()
}

// swapSocket fails if the descriptor does not have old.
func swapSocket(fd uintptr, old, s *socket.Socket) (swapped bool) {
	sockets.Lock()
	defer sockets.Unlock()
	table := sockets.table.Load()
	if table == nil || fd >= uintptr(len(*table)) {
		grown := make([]atomic.Pointer[socket.Socket], 2*fd+64)
		for i := 0; table != nil && i < len(*table); i++ {
			grown[i].Store((*table)[i].Load())
		}
		table = &grown
		sockets.table.Store(table)
	}
	return (*table)[fd].CompareAndSwap(old, s)
}

func pollOpen(native func(uintptr) (handle, int), fd uintptr) (handle, int) {
	if staged && isInMemory(int(fd)) {
		return 2*fd + 1, 0
	} else if !isSocket(int(fd)) {
		h, errno := native(fd)
		if errno == 0 && currentStage() != nil {
			notePipe(int(fd), h)
		}
		if errno == 0 && staged && isRegular(int(fd)) {
			regularFiles.Store(h, true)
		}
		return h, errno
	} else if staged {
		uncontrolled("opens a socket")
		return native(fd)
	}
	if rt := sched.Current().Runtime(); rt != nil {
		if _, err := rt.OpenPoller(); err != nil { // now, since a wait may not fail for want of descriptors
			return native(fd)
		}
	}
	s := new(socket.Socket)
	s.Init(int(fd))
	if !swapSocket(fd, nil, s) { // os.NewFile has given it a second owner
		return native(fd)
	}
	return 2*fd + 1, 0
}

func pollUnblock(native func(handle), h handle) {
	if fd := memorySocket(h); fd != 0 {
		Worker.Network.Unblock(fd)
		return
	}
	if s := socketOf(h); s != nil {
		s.Close(sched.Current())
		return
	}
	if end := pipeOf(h); end != nil {
		sched.Enter(sched.OpClose, end.object)
		end.closing = true
		end.wake()
	}
	native(h)
}

func pollClose(native func(handle), h handle) {
	if memorySocket(h) != 0 {
		return
	}
	if s := socketOf(h); s != nil {
		swapSocket(h/2, s, nil)
		return
	}
	if end := pipeOf(h); end != nil {
		end.close()
	}
	regularFiles.Delete(h)
	native(h)
}

func sideOf(mode int) socket.Side {
	if mode == 'w' {
		return socket.Writing
	}
	return socket.Reading
}

func pollResult(err error) int {
	switch {
	case err == nil:
		return pollReady
	case errors.Is(err, sched.ErrClosed):
		return pollClosing
	case errors.Is(err, os.ErrDeadlineExceeded):
		return pollTimedOut
	}
	return pollNotPollable
}

func pollReset(native func(handle, int) int, h handle, mode int) int {
	if fd := memorySocket(h); fd != 0 {
		return int(Worker.Network.Prepare(fd, sideOf(mode).Op()))
	}
	s, side := socketOf(h), sideOf(mode)
	if end := pipeOf(h); end != nil {
		sched.Enter(side.Op(), end.object)
		return end.ready()
	} else if s == nil {
		usesDescriptor(h, side.Op())
		return native(h, mode)
	}
	_, err := s.Begin(sched.Enter(side.Op(), nil), side)
	return pollResult(err)
}

func pollWait(native func(handle, int) int, h handle, mode int) int {
	if fd := memorySocket(h); fd != 0 {
		return int(Worker.Network.Wait(fd, sideOf(mode).Op()))
	}
	s, side := socketOf(h), sideOf(mode)
	if s != nil {
		return pollResult(s.Wait(sched.Enter(side.Op(), nil), side))
	}
	if end := pipeOf(h); end != nil {
		return end.wait(side.Op())
	}
	if staged && Worker.OnStage() {
		defer stageState.stage.StepAside(side.Op())()
	} else if block(true) {
		defer unblock()
	}
	return native(h, mode)
}

var regularFiles sync.Map // by handle, in a staged process

// usesDescriptor comes before a read or write of anything that Go polls. Its other end is outside.
func usesDescriptor(h handle, op sched.Op) {
	if !staged || !Worker.OnStage() {
		return
	}
	if _, isFile := regularFiles.Load(h); !isFile {
		uncontrolled("uses a socket, or a pipe whose other end is outside")
		sched.Enter(op, nil)
	}
}

// pollSetDeadline is given the time that is left, which is negative if it has passed, or 0 for none.
func pollSetDeadline(native func(handle, int64, int), h handle, left int64, mode int) {
	var set func(side socket.Side, when int64)
	t := sched.Current()
	now := t.Now()
	if fd := memorySocket(h); fd != 0 {
		set, now = func(side socket.Side, when int64) { Worker.Network.SetDeadline(fd, side.Op(), when) }, stageState.stage.OuterNow()
	} else if end := pipeOf(h); end != nil {
		set, now = end.setDeadline, stageState.stage.OuterNow()
	} else if s := socketOf(h); s != nil {
		set = func(side socket.Side, when int64) { s.SetDeadline(t, side, when) }
	} else {
		native(h, left, mode)
		return
	}
	when := int64(timers.Never)
	if left < 0 {
		when = 0
	} else if left > 0 {
		when = timers.After(now, left)
	}
	if mode != 'w' {
		set(socket.Reading, when)
	}
	if mode != 'r' {
		set(socket.Writing, when)
	}
}
