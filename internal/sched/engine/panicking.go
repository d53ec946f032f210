//go:build (amd64 || arm64) && !purego

package engine

import (
	"runtime"
	"sync"
	"sync/atomic"
)

// While a goroutine runs deferred calls for a panic or a Goexit, its record points to one of
// that, on its stack.

// A panicLayout says where things are, in bytes.
type panicLayout struct {
	current           uintptr // the pointer, in a goroutine's record
	recovered, goexit uintptr // flags in what it points to
}

// foundPanic is nil until calibration, and if that cannot find it: the engine can do without.
var foundPanic atomic.Pointer[panicLayout]

// panicking may read a stack that has just been freed. Go leaves those readable.
func (r *goroutine) panicking() bool {
	l, g := foundPanic.Load(), atomic.LoadPointer(&r.g)
	if l == nil || g == nil {
		return false
	}
	p := wordAt(g, l.current)
	return p != 0 && peekByte(p+l.recovered) == 0 && peekByte(p+l.goexit) == 0
}

func peekByte(address uintptr) uint8 { return uint8(peek(address&^7) >> (address % 8 * 8)) }

// panicSize bounds the reads. The flags have come before it in every Go release that has iter.Pull.
const panicSize = 128

func measurePanic() *panicLayout {
	g, current := getg(), offsets(8)
	for _, panics := range []bool{false, true, false, true, false} {
		inDeferredCall(panics, func() {
			current = keep(current, func(offset uintptr) bool { return (wordAt(g, offset) != 0) == panics })
		})
	}
	if len(current) != 1 {
		return nil
	}
	flags := func() (copied [panicSize]uint8) {
		for i := range copied {
			copied[i] = peekByte(wordAt(getg(), current[0]) + uintptr(i))
		}
		return copied
	}
	var before, after, exiting [panicSize]uint8
	func() {
		defer func() {
			before = flags()
			recover()
			after = flags()
		}()
		panic("probe")
	}()
	var exit sync.WaitGroup
	exit.Go(func() {
		defer func() { exiting = flags() }()
		runtime.Goexit()
	})
	exit.Wait()

	recovered := keep(offsets(1)[:panicSize], func(i uintptr) bool { return before[i] == 0 && after[i] == 1 && exiting[i] == 0 })
	if len(recovered) != 1 {
		return nil
	}
	// A byte of some address could fit too, but not in the word that has the other flag.
	goexit := keep(offsets(1)[:panicSize], func(i uintptr) bool { return i/8 == recovered[0]/8 && after[i] == 0 && exiting[i] == 1 })
	if len(goexit) != 1 {
		return nil
	}
	return &panicLayout{current[0], recovered[0], goexit[0]}
}

func inDeferredCall(panics bool, f func()) {
	defer func() {
		f()
		recover()
	}()
	if panics {
		panic("probe")
	}
}
