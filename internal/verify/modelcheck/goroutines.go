package modelcheck

import (
	"math/rand/v2"
	"time"
)

// Go starts a thread.
func Go(f func()) {
	if r := active; r != nil {
		r.beforeDrain()
		r.fence()
		r.start(f)
	} else {
		go f()
	}
}

// message is the one thing that a thread may be left waiting for after a race.
const message = "a message"

// Send sends on a buffered channel.
func Send[T any](c chan T, v T) {
	if r := active; r != nil {
		r.synchronize()
		r.await("room in a channel", func() bool { return len(c) < cap(c) })
	}
	c <- v
}

// TrySend is Send if there is room.
func TrySend[T any](c chan T, v T) {
	if r := active; r != nil {
		r.synchronize()
	}
	select {
	case c <- v:
	default:
	}
}

// Receive receives from a buffered channel that is never closed.
func Receive[T any](c chan T) T {
	if r := active; r != nil {
		r.synchronize()
		r.await(message, func() bool { return len(c) > 0 })
	}
	return <-c
}

// ReceiveWithin is Receive, but gives up once the scenario's clock has moved by d.
func ReceiveWithin(c chan struct{}, d time.Duration) {
	r := active
	if r == nil {
		select {
		case <-c:
		case <-time.After(d):
		}
		return
	}
	start := r.clock()
	r.synchronize()
	r.await(message, func() bool { return len(c) > 0 || r.clock()-start >= int64(d) })
	if len(c) > 0 {
		<-c
	}
}

func (r *run) synchronize() {
	r.point()
	r.fence()
}

// Choose returns a number below n. In a race, the search tries them all.
func Choose(n int) int {
	switch r := active; {
	case r == nil:
		return rand.IntN(n)
	case r.racing:
		return r.schedule.Choose(n)
	}
	return 0
}
