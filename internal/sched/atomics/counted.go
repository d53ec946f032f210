//go:build countwrites

package atomics

import (
	"sync"
	"sync/atomic"
	"unsafe"
)

// These are the twins of what atomics.go and native.go declare. Each has its twin's size and
// alignment, so every field keeps its cache line. A release is reported after it is made, and
// the rest before, so that counting lengthens critical sections as little as it can.
type (
	NativeBool           = Bool
	NativeInt32          = Int32
	NativeInt64          = Int64
	NativeUint64         = Uint64
	NativePointer[T any] = Pointer[T]
)

type Bool struct{ v atomic.Bool }

func (x *Bool) Load() bool                        { return x.v.Load() }
func (x *Bool) Store(v bool)                      { x.written().Store(v) }
func (x *Bool) Swap(v bool) bool                  { return x.written().Swap(v) }
func (x *Bool) CompareAndSwap(old, new bool) bool { return x.written().CompareAndSwap(old, new) }
func (x *Bool) written() *atomic.Bool             { wrote(unsafe.Pointer(x)); return &x.v }

type Int32 struct{ v atomic.Int32 }

func (x *Int32) Load() int32                        { return x.v.Load() }
func (x *Int32) Store(v int32)                      { x.written().Store(v) }
func (x *Int32) Swap(v int32) int32                 { return x.written().Swap(v) }
func (x *Int32) Add(delta int32) int32              { return x.written().Add(delta) }
func (x *Int32) And(mask int32) int32               { return x.written().And(mask) }
func (x *Int32) Or(mask int32) int32                { return x.written().Or(mask) }
func (x *Int32) CompareAndSwap(old, new int32) bool { return x.written().CompareAndSwap(old, new) }
func (x *Int32) written() *atomic.Int32             { wrote(unsafe.Pointer(x)); return &x.v }

type Int64 struct{ v atomic.Int64 }

func (x *Int64) Load() int64                        { return x.v.Load() }
func (x *Int64) Store(v int64)                      { x.written().Store(v) }
func (x *Int64) Swap(v int64) int64                 { return x.written().Swap(v) }
func (x *Int64) Add(delta int64) int64              { return x.written().Add(delta) }
func (x *Int64) And(mask int64) int64               { return x.written().And(mask) }
func (x *Int64) Or(mask int64) int64                { return x.written().Or(mask) }
func (x *Int64) CompareAndSwap(old, new int64) bool { return x.written().CompareAndSwap(old, new) }
func (x *Int64) written() *atomic.Int64             { wrote(unsafe.Pointer(x)); return &x.v }

type Uint32 struct{ v atomic.Uint32 }

func (x *Uint32) Load() uint32                        { return x.v.Load() }
func (x *Uint32) Store(v uint32)                      { x.written().Store(v) }
func (x *Uint32) Swap(v uint32) uint32                { return x.written().Swap(v) }
func (x *Uint32) Add(delta uint32) uint32             { return x.written().Add(delta) }
func (x *Uint32) And(mask uint32) uint32              { return x.written().And(mask) }
func (x *Uint32) Or(mask uint32) uint32               { return x.written().Or(mask) }
func (x *Uint32) CompareAndSwap(old, new uint32) bool { return x.written().CompareAndSwap(old, new) }
func (x *Uint32) written() *atomic.Uint32             { wrote(unsafe.Pointer(x)); return &x.v }

type Uint64 struct{ v atomic.Uint64 }

func (x *Uint64) Load() uint64                        { return x.v.Load() }
func (x *Uint64) Store(v uint64)                      { x.written().Store(v) }
func (x *Uint64) Swap(v uint64) uint64                { return x.written().Swap(v) }
func (x *Uint64) Add(delta uint64) uint64             { return x.written().Add(delta) }
func (x *Uint64) And(mask uint64) uint64              { return x.written().And(mask) }
func (x *Uint64) Or(mask uint64) uint64               { return x.written().Or(mask) }
func (x *Uint64) CompareAndSwap(old, new uint64) bool { return x.written().CompareAndSwap(old, new) }
func (x *Uint64) written() *atomic.Uint64             { wrote(unsafe.Pointer(x)); return &x.v }

type Pointer[T any] struct{ v atomic.Pointer[T] }

func (x *Pointer[T]) Load() *T                        { return x.v.Load() }
func (x *Pointer[T]) Store(v *T)                      { x.written().Store(v) }
func (x *Pointer[T]) Swap(v *T) *T                    { return x.written().Swap(v) }
func (x *Pointer[T]) CompareAndSwap(old, new *T) bool { return x.written().CompareAndSwap(old, new) }
func (x *Pointer[T]) written() *atomic.Pointer[T]     { wrote(unsafe.Pointer(x)); return &x.v }

type Word struct{ n Int32 }

func (w *Word) Load() int32                        { return w.n.Load() }
func (w *Word) CompareAndSwap(old, new int32) bool { return w.n.CompareAndSwap(old, new) }
func (w *Word) Publish(v int32)                    { w.n.v.Store(v); wrote(unsafe.Pointer(w)) }

type Mutex = NativeMutex

type NativeMutex struct{ mu sync.Mutex }

func (m *NativeMutex) Lock()         { wrote(unsafe.Pointer(m)); m.mu.Lock() }
func (m *NativeMutex) TryLock() bool { wrote(unsafe.Pointer(m)); return m.mu.TryLock() }
func (m *NativeMutex) Unlock()       { m.mu.Unlock(); wrote(unsafe.Pointer(m)) }

type NativeWaitGroup struct{ wg sync.WaitGroup }

func (g *NativeWaitGroup) Add(n int) { wrote(unsafe.Pointer(g)); g.wg.Add(n) }
func (g *NativeWaitGroup) Done()     { g.Add(-1) }
func (g *NativeWaitGroup) Wait()     { wrote(unsafe.Pointer(g)); g.wg.Wait() }
