package sched

import (
	"sync"
	"time"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A guest is an ordinary goroutine that waits for something of ours. It borrows
// a Task for the wait, and parks on a channel.
type guest struct {
	wake     chan struct{}
	wait     engine.Switch
	deadline int64
	timer    *time.Timer
	waker    *Task // set if it was woken from the deferred calls of a panic
}

var guests = sync.Pool{New: func() any {
	t := &Task{guest: &guest{wake: make(chan struct{}, 1), deadline: timers.Never}}
	t.guest.wait = t.waitAsGuest
	t.stack.Stay()
	return t
}}

// OrGuest returns t or, if t is nil, a guest. Release must follow.
func (t *Task) OrGuest() *Task {
	if t == nil {
		return borrowGuest()
	}
	return t
}

func borrowGuest() *Task { return guests.Get().(*Task) }

// Release gives back t if it is a guest.
func (t *Task) Release() {
	if t.m == nil {
		t.releaseGuest()
	}
}

func (t *Task) releaseGuest() {
	t.cleanUp()
	if waker := t.guest.waker; waker != nil {
		t.guest.waker = nil
		waker.awaitPanic()
	}
	(*Task)(nil).Waited()
	if !race.Enabled { // reuse would order this goroutine before the next
		guests.Put(t)
	}
}

func (t *Task) waitAsGuest() bool {
	handOffPuller()
	g := t.guest
	if g.deadline != timers.Never {
		left := time.Duration(g.deadline - realNow())
		if g.timer == nil {
			g.timer = time.NewTimer(left)
		} else {
			g.timer.Reset(left)
		}
		select {
		case <-g.wake:
			if !g.timer.Stop() && len(g.timer.C) > 0 {
				<-g.timer.C // under GODEBUG=asynctimerchan=1
			}
			return true
		case <-g.timer.C:
			if t.Claim(timedOut) {
				return true
			}
		}
	}
	atomics.Receive(g.wake)
	return true
}
