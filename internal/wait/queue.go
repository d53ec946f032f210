// Package wait holds what everything that can be waited on has in common: a
// queue of waiters, the claim that picks one, and the select algorithm.
package wait

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
)

// A Waiter is a task's place in a Queue, and the letterbox between it and its
// waker. It belongs to the queue's lock until it is claimed, then to the claimer
// until the task is readied, then to the task.
//
// A task reuses its waiters for every Queue of the same T, and a channel relies on
// finding Value zero. So a user that does not Take its value needs a private T.
type Waiter[T any] struct {
	prev, next *Waiter[T]
	Task       *sched.Task
	outcome    sched.Outcome // its case in a select, or 0 if it is the only wait
	queued     bool
	OK         bool
	Value      T
}

// Sole returns t's waiter for a wait that only one party can end.
func Sole[T any](t *sched.Task) *Waiter[T] {
	w := spare.Of[Waiter[T]](&t.Spares)
	if w.OK = false; w.Task == nil {
		w.Task = t
	}
	return w
}

// Take empties the letterbox, so that a reused waiter keeps nothing alive.
func (w *Waiter[T]) Take() (v T, ok bool) {
	v, w.Value = w.Value, v
	return v, w.OK
}

// Queued reports whether w is in a queue.
func (w *Waiter[T]) Queued() bool { return w.queued }

// Next returns the waiter behind w, or nil.
func (w *Waiter[T]) Next() *Waiter[T] { return w.next }

// Claim reports whether the caller, who has removed w from its queue, may wake
// its task. It fails if another case of the same select has won. The queue's lock must
// still be held.
func (w *Waiter[T]) Claim() bool { return w.outcome == 0 || w.Task.ClaimCase(w.outcome) }

// A Queue is a list of waiters. Its user provides the lock.
type Queue[T any] struct{ first, last *Waiter[T] }

// First returns the waiter at the front, or nil.
func (q *Queue[T]) First() *Waiter[T] { return q.first }

// Push adds w at the back.
func (q *Queue[T]) Push(w *Waiter[T]) {
	w.queued = true
	if q.last == nil {
		q.first = w
	} else {
		w.prev, q.last.next = q.last, w
	}
	q.last = w
}

// PushFront adds w at the front.
func (q *Queue[T]) PushFront(w *Waiter[T]) {
	w.queued = true
	if q.first == nil {
		q.last = w
	} else {
		w.next, q.first.prev = q.first, w
	}
	q.first = w
}

// Remove takes w out, if it is still in.
func (q *Queue[T]) Remove(w *Waiter[T]) {
	if !w.queued {
		return
	}
	if w.prev == nil {
		q.first = w.next
	} else {
		w.prev.next = w.next
	}
	if w.next == nil {
		q.last = w.prev
	} else {
		w.next.prev = w.prev
	}
	w.prev, w.next, w.queued = nil, nil, false
}

// Pop removes and returns the first, or nil. It is for a queue of things other than waiting tasks.
func (q *Queue[T]) Pop() *Waiter[T] {
	w := q.first
	if w != nil {
		q.Remove(w)
	}
	return w
}

// Claim removes and returns the first waiter that can be woken, or nil.
func (q *Queue[T]) Claim() *Waiter[T] {
	for w := q.first; w != nil; w = q.first {
		if q.first = w.next; w.next == nil {
			q.last = nil
		} else {
			w.next.prev, w.next = nil, nil
		}
		if w.queued = false; w.Claim() {
			return w
		}
	}
	return nil
}

// TakeSole is Claim for a queue of one waiter that is not in a select. It returns
// nil for any other.
func (q *Queue[T]) TakeSole() *Waiter[T] {
	w := q.first
	if w == nil || w.next != nil || w.outcome != 0 {
		return nil
	}
	q.first, q.last, w.queued = nil, nil, false
	return w
}

// ClaimAll moves every waiter that can be woken to woken.
func (q *Queue[T]) ClaimAll(woken *Queue[T]) {
	for w := q.Claim(); w != nil; w = q.Claim() {
		woken.Push(w)
	}
}

// ReadyAll wakes a private queue of claimed waiters. t is the caller, or nil.
func (q *Queue[T]) ReadyAll(t *sched.Task) {
	for w := q.first; w != nil; w = q.first {
		q.Remove(w)
		t.Ready(w.Task)
	}
}
