// Package runq holds the two containers that run queues are made of. Neither
// locks: each belongs to whoever holds the lock of the queue that it is in.
// Both clear the slots that they vacate, so finished tasks can be collected.
package runq

// A Ring is a double-ended queue. It has no buffer until the first push, and
// doubles as needed; its user bounds it.
type Ring[T any] struct {
	slots      []T    // a power of two in length
	head, tail uint32 // free-running, so they wrap
}

// Len returns the number of items.
func (r *Ring[T]) Len() int { return int(r.tail - r.head) }

func (r *Ring[T]) slot(i uint32) *T { return &r.slots[i&uint32(len(r.slots)-1)] }

// Push adds the newest item.
func (r *Ring[T]) Push(v T) { *r.Extend() = v }

// Extend adds a zero item as the newest, and returns it.
func (r *Ring[T]) Extend() *T {
	if r.Len() == len(r.slots) {
		r.grow()
	}
	r.tail++
	return r.slot(r.tail - 1)
}

// PushOldest adds an item at the other end.
func (r *Ring[T]) PushOldest(v T) {
	if r.Len() == len(r.slots) {
		r.grow()
	}
	r.head--
	*r.slot(r.head) = v
}

func (r *Ring[T]) grow() {
	old := *r
	r.slots = make([]T, max(4, 2*len(old.slots)))
	for i := r.head; i != r.tail; i++ {
		*r.slot(i) = *old.slot(i)
	}
}

// Newest returns the item that PopNewest would. The ring must not be empty.
func (r *Ring[T]) Newest() *T { return r.slot(r.tail - 1) }

// PopOldest removes the oldest item. The ring must not be empty.
func (r *Ring[T]) PopOldest() (v T) {
	s := r.slot(r.head)
	r.head++
	v, *s = *s, v
	return v
}

// PopNewest removes the newest item. The ring must not be empty.
func (r *Ring[T]) PopNewest() (v T) {
	r.tail--
	s := r.slot(r.tail)
	v, *s = *s, v
	return v
}

// At returns the i'th oldest item.
func (r *Ring[T]) At(i int) T { return *r.slot(r.head + uint32(i)) }

// All yields the items, oldest first.
func (r *Ring[T]) All(yield func(T) bool) {
	for i := r.head; i != r.tail && yield(*r.slot(i)); i++ {
	}
}

// Delete removes the oldest item that matches, and reports whether there was one.
func (r *Ring[T]) Delete(matches func(T) bool) bool {
	for i := r.head; i != r.tail; i++ {
		if matches(*r.slot(i)) {
			for ; i != r.head; i-- {
				*r.slot(i) = *r.slot(i - 1)
			}
			r.PopOldest()
			return true
		}
	}
	return false
}
