package facade

import (
	"sync/atomic"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// In a program that may be staged, an atomic operation is a scheduling point. The
// types keep their layouts. A wrapper that was inlined would give its closure the
// user's name, and stories would point into this file.

func touch[T any](p *T) *T {
	sched.Enter(sched.OpAtomic, objectOf(unsafe.Pointer(p)))
	return p
}

// Atomic1 wraps a Load function of package atomic.
//
//go:noinline
func Atomic1[T any](f func(*T) T) func(*T) T {
	return func(p *T) T { return f(touch(p)) }
}

// Atomic2 wraps an Add, And, Or or Swap.
//
//go:noinline
func Atomic2[T any](f func(*T, T) T) func(*T, T) T {
	return func(p *T, v T) T { return f(touch(p), v) }
}

// Atomic3 wraps a CompareAndSwap.
//
//go:noinline
func Atomic3[T any](f func(*T, T, T) bool) func(*T, T, T) bool {
	return func(p *T, old, new T) bool { return f(touch(p), old, new) }
}

// AtomicStore wraps a Store.
//
//go:noinline
func AtomicStore[T any](f func(*T, T)) func(*T, T) {
	return func(p *T, v T) { f(touch(p), v) }
}

type cellMethods[T, A any] interface {
	*A
	Load() T
	Store(T)
	Swap(T) T
	CompareAndSwap(old, new T) bool
}

// A cell holds a T in A, a type of package atomic.
type cell[T, A any, P cellMethods[T, A]] struct{ native A }

func (c *cell[T, A, P]) at() P                          { return touch(&c.native) }
func (c *cell[T, A, P]) Load() T                        { return c.at().Load() }
func (c *cell[T, A, P]) Store(v T)                      { c.at().Store(v) }
func (c *cell[T, A, P]) Swap(v T) T                     { return c.at().Swap(v) }
func (c *cell[T, A, P]) CompareAndSwap(old, new T) bool { return c.at().CompareAndSwap(old, new) }

type counterMethods[T, A any] interface {
	cellMethods[T, A]
	Add(T) T
	And(T) T
	Or(T) T
}

// A counter does not embed a cell: its methods would be a level deeper than the
// original's, and lose to others in a type that embeds it.
type counter[T, A any, P counterMethods[T, A]] struct{ native A }

func (c *counter[T, A, P]) at() P                          { return touch(&c.native) }
func (c *counter[T, A, P]) Load() T                        { return c.at().Load() }
func (c *counter[T, A, P]) Store(v T)                      { c.at().Store(v) }
func (c *counter[T, A, P]) Swap(v T) T                     { return c.at().Swap(v) }
func (c *counter[T, A, P]) CompareAndSwap(old, new T) bool { return c.at().CompareAndSwap(old, new) }
func (c *counter[T, A, P]) Add(delta T) T                  { return c.at().Add(delta) }
func (c *counter[T, A, P]) And(mask T) T                   { return c.at().And(mask) }
func (c *counter[T, A, P]) Or(mask T) T                    { return c.at().Or(mask) }

// These are package atomic's.
type (
	Bool    = cell[bool, atomic.Bool, *atomic.Bool]
	Value   = cell[any, atomic.Value, *atomic.Value]
	Int32   = counter[int32, atomic.Int32, *atomic.Int32]
	Int64   = counter[int64, atomic.Int64, *atomic.Int64]
	Uint32  = counter[uint32, atomic.Uint32, *atomic.Uint32]
	Uint64  = counter[uint64, atomic.Uint64, *atomic.Uint64]
	Uintptr = counter[uintptr, atomic.Uintptr, *atomic.Uintptr]
)

// Pointer is atomic.Pointer. It is no alias, so that T may hold a Pointer[T].
type Pointer[T any] struct{ native atomic.Pointer[T] }

// order gives the race detector the edges of an operation. The program's one copy of atomic.Pointer's
// own methods, for a given T, may be one that was compiled for gmp.
func (p *Pointer[T]) order(stores bool) *atomic.Pointer[T] {
	touch(&p.native)
	if race.Acquire(p); stores {
		race.Release(p)
	}
	return &p.native
}

// Load is atomic.Pointer.Load.
func (p *Pointer[T]) Load() *T { return p.order(false).Load() }

// Store is atomic.Pointer.Store.
func (p *Pointer[T]) Store(v *T) { p.order(true).Store(v) }

// Swap is atomic.Pointer.Swap.
func (p *Pointer[T]) Swap(v *T) *T { return p.order(true).Swap(v) }

// CompareAndSwap is atomic.Pointer.CompareAndSwap.
func (p *Pointer[T]) CompareAndSwap(old, new *T) bool { return p.order(true).CompareAndSwap(old, new) }
