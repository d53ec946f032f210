package runq

// A Chain is an unbounded first-in, first-out queue. It is a list of rings, so
// growing never copies much and a drained burst gives its memory back.
type Chain[T any] struct {
	first, last *link[T]
	spare       *link[T] // saves a steady flow from allocating
	len         int
}

type link[T any] struct {
	Ring[T]
	next *link[T]
}

const linkSize = 512

// Len returns the number of items.
func (c *Chain[T]) Len() int { return c.len }

// Push adds the newest item.
func (c *Chain[T]) Push(v T) {
	if c.last == nil || c.last.Len() == linkSize {
		c.addLink()
	}
	c.last.Push(v)
	c.len++
}

func (c *Chain[T]) addLink() {
	if c.last == nil {
		c.first = new(link[T]) // grows from nothing: most queues stay short
		c.last = c.first
		return
	}
	l := c.spare
	if c.spare = nil; l == nil {
		l = &link[T]{Ring: Ring[T]{slots: make([]T, linkSize)}}
	}
	c.last.next, c.last = l, l
}

// Pop removes the oldest item. The chain must not be empty.
func (c *Chain[T]) Pop() T {
	l := c.first
	v := l.PopOldest()
	c.len--
	if l.Len() == 0 && l.next != nil {
		c.first, c.spare, l.next = l.next, l, nil
	}
	return v
}

// All yields the items, oldest first.
func (c *Chain[T]) All(yield func(T) bool) {
	for l := c.first; l != nil; l = l.next {
		for i := range l.Len() {
			if !yield(l.At(i)) {
				return
			}
		}
	}
}

// Delete removes the oldest item that matches, and reports whether there was one.
func (c *Chain[T]) Delete(matches func(T) bool) bool {
	for at := &c.first; *at != nil; at = &(*at).next {
		if l := *at; l.Delete(matches) {
			if c.len--; l.Len() == 0 && l.next != nil { // only the last link may be empty
				*at = l.next
			}
			return true
		}
	}
	return false
}
