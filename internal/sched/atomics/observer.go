//go:build countwrites

package atomics

import (
	"sync/atomic"
	"unsafe"
)

// Counted reports whether the build has the tag countwrites.
const Counted = true

// An Observer is called by any goroutine, with any lock held. It must not use this package.
type Observer struct {
	// Wrote is told of every write, and of every attempt at one, which takes the cache line just the same.
	Wrote func(address uintptr)
	// Made is told of each new part of the scheduler, before any write to it.
	Made func(x any)
}

var observer atomic.Pointer[Observer]

// Observe replaces the process's observer. o may be nil.
func Observe(o *Observer) { observer.Store(o) }

// Made says that x points to a new part of the scheduler.
func Made(x any) {
	if o := observer.Load(); o != nil {
		o.Made(x)
	}
}

// wrote passes on a number, so that nothing moves to the heap for being counted.
func wrote(p unsafe.Pointer) {
	if o := observer.Load(); o != nil {
		o.Wrote(uintptr(p))
	}
}
