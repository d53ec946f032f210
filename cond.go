package gmp

import (
	"sync"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// A Cond is a [sync.Cond] whose Wait parks the task and not its machine.
type Cond struct {
	L sync.Locker

	// A waiter draws a number before it unlocks L and queues after, and Signal
	// calls the numbers in order. So a latecomer cannot take an earlier wake-up.
	object        sched.Object
	drawn, called condNumber
	waiters       wait.Queue[condNumber]
}

type condNumber uint64

// NewCond returns a Cond for l.
func NewCond(l sync.Locker) *Cond { return &Cond{L: l} }

// Wait unlocks L, waits for Signal or Broadcast, and locks L again.
func (c *Cond) Wait() {
	t := sched.Enter(sched.OpCondWait, &c.object)
	c.object.Lock()
	number := c.drawn
	c.drawn++
	c.object.Unlock()

	c.L.Unlock()
	defer c.L.Lock()

	c.object.Lock()
	if number < c.called {
		c.object.Unlock()
		return
	}
	t = t.OrGuest()
	w := wait.Sole[condNumber](t)
	w.Value = number
	c.waiters.Push(w)
	c.object.Unlock()
	t.WillPark()
	t.Park(sched.OpCondWait)()
	t.Resume()
	t.Release()
}

// Signal wakes the longest waiter, if there is one.
func (c *Cond) Signal() {
	t := sched.Enter(sched.OpSignal, &c.object)
	var w *wait.Waiter[condNumber]
	c.object.Lock()
	if c.called < c.drawn {
		for w = c.waiters.First(); w != nil && w.Value != c.called; {
			w = w.Next()
		}
		if c.called++; w != nil {
			c.waiters.Remove(w)
		}
	}
	if c.object.Unlock(); w != nil {
		t.Ready(w.Task)
	}
}

// Broadcast wakes every waiter.
func (c *Cond) Broadcast() {
	t := sched.Enter(sched.OpSignal, &c.object)
	var woken wait.Queue[condNumber]
	c.object.Lock()
	c.called = c.drawn
	c.waiters.ClaimAll(&woken)
	c.object.Unlock()
	woken.ReadyAll(t)
}
