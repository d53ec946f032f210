//go:build modelcheck

package atomics

import (
	"reflect"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/verify/modelcheck"
)

const Modelled = true

// These are the twins of what the other files declare. SpinLock needs none.
type (
	Int32   = integer[int32]
	Int64   = integer[int64]
	Uint32  = integer[uint32]
	Uint64  = integer[uint64]
	Backoff = modelcheck.Spin
)

type integer[T int32 | int64 | uint32 | uint64] struct{ v modelcheck.Variable }

func (x *integer[T]) update(f func(T) T) (old T) {
	return T(x.v.Update(func(old int64) int64 { return int64(f(T(old))) }))
}

func (x *integer[T]) Load() T       { return T(x.v.Load()) }
func (x *integer[T]) Store(v T)     { x.Swap(v) }
func (x *integer[T]) Swap(v T) T    { return x.update(func(T) T { return v }) }
func (x *integer[T]) Add(delta T) T { return x.update(func(v T) T { return v + delta }) + delta }
func (x *integer[T]) And(mask T) T  { return x.update(func(v T) T { return v & mask }) }
func (x *integer[T]) Or(mask T) T   { return x.update(func(v T) T { return v | mask }) }

func (x *integer[T]) CompareAndSwap(old, new T) bool {
	return old == x.update(func(v T) T {
		if v == old {
			return new
		}
		return v
	})
}

type Word struct{ n Int32 }

func (w *Word) Load() int32                        { return w.n.Load() }
func (w *Word) CompareAndSwap(old, new int32) bool { return w.n.CompareAndSwap(old, new) }
func (w *Word) Publish(v int32)                    { w.n.v.Publish(int64(v)) }

type Bool struct{ n Int32 }

func (b *Bool) Load() bool                        { return b.n.Load() != 0 }
func (b *Bool) Store(v bool)                      { b.n.Store(bit(v)) }
func (b *Bool) Swap(v bool) bool                  { return b.n.Swap(bit(v)) != 0 }
func (b *Bool) CompareAndSwap(old, new bool) bool { return b.n.CompareAndSwap(bit(old), bit(new)) }

func bit(v bool) int32 {
	if v {
		return 1
	}
	return 0
}

// A Pointer's value is where the collector can see it. The checker sees a count.
type Pointer[T any] struct {
	writes Int64
	p      atomic.Pointer[T]
}

func (x *Pointer[T]) Load() *T     { x.writes.Load(); return x.p.Load() }
func (x *Pointer[T]) Store(v *T)   { x.Swap(v) }
func (x *Pointer[T]) Swap(v *T) *T { x.writes.Add(1); return x.p.Swap(v) }

func (x *Pointer[T]) CompareAndSwap(old, new *T) bool {
	x.writes.Add(1)
	return x.p.CompareAndSwap(old, new)
}

// A Mutex differs from a SpinLock in that Unlock is a fence.
type Mutex struct{ lock SpinLock }

func (m *Mutex) Lock()   { m.lock.Lock() }
func (m *Mutex) Unlock() { m.lock.held.n.Store(0) }

func ReceiveWithin(c chan struct{}, d time.Duration, _ *time.Timer) { modelcheck.ReceiveWithin(c, d) }

func Pause(int)                    { modelcheck.Pause() }
func Yield()                       { modelcheck.Pause() }
func Go(f func())                  { modelcheck.Go(f) }
func Send[T any](c chan T, v T)    { modelcheck.Send(c, v) }
func TrySend[T any](c chan T, v T) { modelcheck.TrySend(c, v) }
func Receive[T any](c chan T) T    { return modelcheck.Receive(c) }
func Choose(n int) int             { return modelcheck.Choose(n) }

func Select(cases []reflect.SelectCase) (int, reflect.Value, bool) { return modelcheck.Select(cases) }

func SendOrReceive[T, U any](to chan T, v T, from chan U) bool {
	chosen, _, _ := Select([]reflect.SelectCase{
		{Dir: reflect.SelectSend, Chan: reflect.ValueOf(to), Send: reflect.ValueOf(v)},
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(from)},
	})
	return chosen == 0
}
