//go:build !countwrites

package atomics

import (
	"sync"
	"sync/atomic"
)

// The native types are Go's own even under the model checker, to which they would only add
// schedules. Runtime-wide fields use them, and not Go's by name, so that countwrites sees them.
type (
	NativeBool           = atomic.Bool
	NativeInt32          = atomic.Int32
	NativeInt64          = atomic.Int64
	NativeUint64         = atomic.Uint64
	NativePointer[T any] = atomic.Pointer[T]
	NativeMutex          = sync.Mutex
	NativeWaitGroup      = sync.WaitGroup
)

// Counted reports whether the build has the tag countwrites.
const Counted = false

// Made says that x points to a new part of the scheduler, so that writes to it can be told
// from those to the program's own channels and locks.
func Made(x any) {}
