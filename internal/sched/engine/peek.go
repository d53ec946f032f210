//go:build (amd64 || arm64) && !purego

package engine

import (
	"sync/atomic"
	"unsafe"
)

// getg returns the runtime's record of the calling goroutine. A record never
// moves and is never freed, but it is reused.
func getg() unsafe.Pointer

// walkFrames follows frame pointers, within the caller's stack. It is assembly so
// that the stack cannot move meanwhile.
//
//go:noescape
func walkFrames(pcs *[8]uintptr)

// Self returns a Registry key for the calling goroutine.
func Self() Key { return Key(uintptr(getg())) }

// A layout says where things are in a goroutine's record, in bytes.
type layout struct {
	status, reason, locked, labels, fault, id uintptr

	ordinary uint64 // the set of wait reasons that user code causes
}

// found is written once, by calibrate.
var found layout

// Values of the status word. The collector adds scanning while it reads a stack.
const runnable, running, inSyscall, waiting, leaked, scanning = 1, 2, 3, 4, 10, 0x1000

// The runtime writes these fields unseen by the race detector. A stale wait
// reason only makes a hint wrong; the rest are read by their own goroutine.

//go:norace
func wordAt(g unsafe.Pointer, offset uintptr) uintptr { return *(*uintptr)(unsafe.Add(g, offset)) }

//go:norace
func byteAt(g unsafe.Pointer, offset uintptr) uint8 { return *(*uint8)(unsafe.Add(g, offset)) }

func statusAt(g unsafe.Pointer, offset uintptr) uint32 {
	return atomic.LoadUint32((*uint32)(unsafe.Add(g, offset))) &^ scanning
}

// A goroutine is a stack's view of its own record.
type goroutine struct {
	g      unsafe.Pointer // nil until it first runs, and on the portable engine
	labels uintptr        // compared, never followed
}

func (r *goroutine) bind() {
	if !portable.Load() {
		atomic.StorePointer(&r.g, getg())
	}
}

func (r *goroutine) id() uint64 {
	if g := atomic.LoadPointer(&r.g); g != nil {
		return uint64(wordAt(g, found.id))
	}
	return 0
}

func (r *goroutine) locked() bool { return wordAt(r.g, found.locked) != 0 }

func (r *goroutine) settle() { r.labels = wordAt(r.g, found.labels) }

func (r *goroutine) altered() bool {
	return wordAt(r.g, found.labels) != r.labels || byteAt(r.g, found.fault) != 0
}

func (r *goroutine) status() Status {
	if portable.Load() {
		return Unknown
	}
	g := atomic.LoadPointer(&r.g)
	if g == nil {
		return Running
	}
	switch statusAt(g, found.status) {
	case inSyscall:
		return Syscall
	case leaked:
		return Waiting
	case waiting:
		if found.ordinary>>byteAt(g, found.reason)&1 != 0 {
			return Waiting
		}
		return Paused
	}
	return Running
}

// An empty struct takes no register and no stack, so all three function types
// are called alike. Having one type lets a switch be one indirect call.

func nextAsSwitch(f func() (struct{}, bool)) Switch { return *(*Switch)(unsafe.Pointer(&f)) }
func yieldAsSwitch(f func(struct{}) bool) Switch    { return *(*Switch)(unsafe.Pointer(&f)) }
