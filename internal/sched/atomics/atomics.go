//go:build !modelcheck && !countwrites

package atomics

import (
	"sync"
	"sync/atomic"
)

// A Mutex is for what may be held too long for a SpinLock.
type Mutex = sync.Mutex

// The sequentially consistent types are those of sync/atomic.
type (
	Bool           = atomic.Bool
	Int32          = atomic.Int32
	Int64          = atomic.Int64
	Uint32         = atomic.Uint32
	Uint64         = atomic.Uint64
	Pointer[T any] = atomic.Pointer[T]
)

// A Word is an integer whose store is only a release: whoever loads the new
// value sees the writes made before it, but a later load by the writer may
// overtake it. "Store, then check the other side" is therefore wrong with
// Publish, unless the other side waits for a lock that is held across both.
type Word struct{ v int32 }

// Load returns the value.
func (w *Word) Load() int32 { return atomic.LoadInt32(&w.v) }

// CompareAndSwap is a full fence.
func (w *Word) CompareAndSwap(old, new int32) bool {
	return atomic.CompareAndSwapInt32(&w.v, old, new)
}
