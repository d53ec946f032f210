package engine

import (
	"bytes"
	"iter"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched/race"
)

// A Key identifies a goroutine on the fast engine: it is an address below 2^48.
type Key uint64

// Records are larger than 2^keyShift bytes, so the shifted key is still unique.
const (
	keyShift = 8
	leafBits = 13 // a leaf is 64 KiB and covers 2 MiB of heap
	nodeBits = 14
	rootBits = 48 - keyShift - leafBits - nodeBits
)

type (
	leaf[T any] [1 << leafBits]atomic.Pointer[T]
	node[T any] [1 << nodeBits]atomic.Pointer[leaf[T]]
)

// A Registry gives each goroutine a value of its own. A goroutine must set its
// value back to nil before it ends.
type Registry[T any] struct {
	root [1 << rootBits]atomic.Pointer[node[T]] // nodes and leaves are never freed
	byID sync.Map                               // the portable engine's
}

// Fast returns the value of the caller, whose key is Self(). On the portable
// engine it returns nil. It is apart from Get so that it can be inlined.
func (r *Registry[T]) Fast(k Key) *T {
	if n := r.root[k>>(keyShift+leafBits+nodeBits)].Load(); n != nil {
		if l := n[k>>(keyShift+leafBits)%(1<<nodeBits)].Load(); l != nil {
			return l[k>>keyShift%(1<<leafBits)].Load()
		}
	}
	return nil
}

// Get returns the caller's value, or nil.
func (r *Registry[T]) Get() *T {
	if !portable.Load() {
		return r.Fast(Self())
	}
	v, _ := r.byID.Load(GoroutineID())
	p, _ := v.(*T)
	return p
}

// Set sets the caller's value.
func (r *Registry[T]) Set(v *T) {
	switch {
	case !portable.Load():
		k := Self()
		n := ensure(&r.root[k>>(keyShift+leafBits+nodeBits)])
		ensure(&n[k>>(keyShift+leafBits)%(1<<nodeBits)])[k>>keyShift%(1<<leafBits)].Store(v)
	case v == nil:
		r.byID.Delete(GoroutineID())
	default:
		r.byID.Store(GoroutineID(), v)
	}
}

// All yields every value and, on the portable engine, its goroutine's number.
func (r *Registry[T]) All(yield func(v *T, goroutineID uint64) bool) {
	if portable.Load() {
		r.byID.Range(func(id, v any) bool { return yield(v.(*T), id.(uint64)) })
		return
	}
	for n := range present(r.root[:]) {
		for l := range present(n[:]) {
			for v := range present(l[:]) {
				if !yield(v, 0) {
					return
				}
			}
		}
	}
}

func present[T any](slots []atomic.Pointer[T]) iter.Seq[*T] {
	return func(yield func(*T) bool) {
		for i := range slots {
			if v := slots[i].Load(); v != nil && !yield(v) {
				return
			}
		}
	}
}

func ensure[T any](p *atomic.Pointer[T]) *T {
	if p.Load() == nil {
		p.CompareAndSwap(nil, new(T))
	}
	return p.Load()
}

// headers keeps GoroutineID from allocating.
var headers = sync.Pool{New: func() any { return new([32]byte) }}

// GoroutineID returns the number in the first line of the caller's stack trace.
func GoroutineID() (id uint64) {
	buf := headers.Get().(*[32]byte)
	if !race.Enabled { // reuse would order this goroutine before the next
		defer headers.Put(buf)
	}
	for _, c := range bytes.TrimPrefix(buf[:runtime.Stack(buf[:], false)], []byte("goroutine ")) {
		if c == ' ' {
			break
		}
		id = id*10 + uint64(c-'0')
	}
	return id
}
