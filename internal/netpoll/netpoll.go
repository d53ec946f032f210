// Package netpoll is the scheduler's view of the kernel's pollers: its own
// edge-triggered epoll instance (poller_linux.go), and a way to make Go look at
// the one that serves ordinary goroutines (yielder_unix.go).
package netpoll

// Readiness is a set of conditions on a descriptor.
type Readiness uint8

const (
	Readable Readiness = 1 << iota
	Writable
	// Unusual is a hang-up, an error or urgent data. After it, a short read no
	// longer shows that there is nothing more to read.
	Unusual
)

// An Event says that the descriptor registered with Value has become ready.
type Event[T any] struct {
	Value T
	Ready Readiness
}

// A Token names a registration. It is never reused, so an event that was in flight
// when its descriptor was closed cannot be taken for one about the next owner of
// that number. Zero is no registration.
type Token struct{ slot, generation int32 }

// A table maps tokens to values.
type table[T any] struct {
	slots []slot[T]
	free  []int32
}

type slot[T any] struct {
	value      T
	generation int32 // odd while in use
}

func (t *table[T]) add(v T) Token {
	if len(t.free) == 0 {
		t.free = append(t.free, int32(len(t.slots)))
		t.slots = append(t.slots, slot[T]{})
	}
	i := t.free[len(t.free)-1]
	t.free = t.free[:len(t.free)-1]
	t.slots[i] = slot[T]{v, t.slots[i].generation + 1}
	return Token{i, t.slots[i].generation}
}

func (t *table[T]) get(token Token) (v T, ok bool) {
	if int(token.slot) < len(t.slots) && t.slots[token.slot].generation == token.generation {
		return t.slots[token.slot].value, true
	}
	return v, false
}

func (t *table[T]) remove(token Token) {
	t.slots[token.slot] = slot[T]{generation: token.generation + 1}
	t.free = append(t.free, token.slot)
}
