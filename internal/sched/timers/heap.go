// Package timers provides a processor's set of deadlines.
package timers

import (
	"math"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// Never is later than every deadline.
const Never = math.MaxInt64

// After returns now+d, or Never if that overflows.
func After(now, d int64) int64 {
	if d > Never-now {
		return Never
	}
	return now + d
}

// A Timer is a place in a Heap. Calls of Add and Remove for one Timer must not
// overlap; they may overlap with its expiry.
type Timer[T any] struct {
	Value T
	heap  *Heap[T] // where it was last added
	place int      // 1 + its index there, or 0; guarded by heap.mu
}

// A Heap is a 4-ary min-heap of timers, safe for concurrent use. A removed timer
// leaves at once, so timeouts that never fire cost no memory.
type Heap[T any] struct {
	mu     atomics.SpinLock
	closed bool
	nodes  []node[T]
	slack  atomics.Int64 // Never less the earliest deadline, so that zero is empty
}

// The deadline is in the node so that sifting reads no timer.
type node[T any] struct {
	when  int64
	timer *Timer[T]
}

const arity = 4

// Earliest returns the first deadline, or Never.
func (h *Heap[T]) Earliest() int64 { return Never - h.slack.Load() }

// Add schedules t, which must be in no heap. It fails if h is closed.
func (h *Heap[T]) Add(t *Timer[T], when int64) bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.closed {
		return false
	}
	t.heap = h
	h.nodes = append(h.nodes, node[T]{})
	h.settle(len(h.nodes)-1, node[T]{max(when, 0), t})
	h.publish()
	return true
}

// Pending reports whether t is in a heap.
func (t *Timer[T]) Pending() bool {
	if t.heap == nil {
		return false
	}
	t.heap.mu.Lock()
	defer t.heap.mu.Unlock()
	return t.place != 0
}

// Remove cancels t and reports whether it was pending.
func (t *Timer[T]) Remove() bool {
	h := t.heap
	if h == nil {
		return false
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	if t.place == 0 {
		return false
	}
	h.delete(t.place - 1)
	h.publish()
	return true
}

// Expire removes up to limit timers that are due, earliest first. It calls visit
// for each with the heap locked, so a Remove that fails comes after the visit.
func (h *Heap[T]) Expire(now int64, limit int, visit func(v T, when int64)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for ; limit > 0 && len(h.nodes) > 0 && h.nodes[0].when <= now; limit-- {
		when := h.nodes[0].when
		visit(h.delete(0).Value, when)
	}
	h.publish()
}

// Close empties h for good, calling visit for each timer as Expire does.
func (h *Heap[T]) Close(visit func(v T, when int64)) {
	h.mu.Lock()
	defer h.mu.Unlock()
	for _, n := range h.nodes {
		n.timer.place = 0
		visit(n.timer.Value, n.when)
	}
	h.closed, h.nodes = true, nil
	h.publish()
}

// MoveTo empties h into another heap. Nobody else may be using h or its timers.
func (h *Heap[T]) MoveTo(other *Heap[T]) {
	for _, n := range h.nodes {
		other.Add(n.timer, n.when)
	}
	h.nodes = nil
	h.publish()
}

func (h *Heap[T]) publish() {
	var slack int64
	if len(h.nodes) > 0 {
		slack = Never - h.nodes[0].when
	}
	if h.slack.Load() != slack {
		h.slack.Store(slack)
	}
}

func (h *Heap[T]) delete(i int) *Timer[T] {
	t, end := h.nodes[i].timer, len(h.nodes)-1
	last := h.nodes[end]
	h.nodes[end] = node[T]{}
	h.nodes = h.nodes[:end]
	if i < end {
		h.settle(i, last)
	}
	t.place = 0
	if size := cap(h.nodes); size > 1024 && end < size/8 {
		h.nodes = append(make([]node[T], 0, size/4), h.nodes...)
	}
	return t
}

// settle fills the hole at i with n, moving the hole up or down to suit.
func (h *Heap[T]) settle(i int, n node[T]) {
	for i > 0 && n.when < h.nodes[(i-1)/arity].when {
		i = h.move(i, (i-1)/arity)
	}
	for first := i*arity + 1; first < len(h.nodes); first = i*arity + 1 {
		least := first
		for c := first + 1; c < min(first+arity, len(h.nodes)); c++ {
			if h.nodes[c].when < h.nodes[least].when {
				least = c
			}
		}
		if n.when <= h.nodes[least].when {
			break
		}
		i = h.move(i, least)
	}
	h.nodes[i], n.timer.place = n, i+1
}

func (h *Heap[T]) move(hole, from int) (newHole int) {
	h.nodes[hole] = h.nodes[from]
	h.nodes[hole].timer.place = hole + 1
	return from
}
