package sched

import (
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/timers"
)

// An expirer is what a timer is for: a task's deadline, a Callback, or the end
// of a group's pause.
type expirer interface {
	// claim is called with the heap locked, and says whether to fire.
	claim() bool
	fire(m *machine)
}

// An expiry is a timer that has been claimed, and when it was due.
type expiry struct {
	expirer
	when int64
}

// fireTimers fires a batch of the timers in h that were due by the given time.
// m is in the scheduler.
func (m *machine) fireTimers(h *timers.Heap[expirer], by int64) bool {
	if h.Earliest() > by {
		return false
	}
	h.Expire(by, timerBatch, func(x expirer, when int64) {
		if x.claim() {
			m.expired = append(m.expired, expiry{x, when})
		}
	})
	traced := m.rt.tracer.Load() != nil
	for _, x := range m.expired {
		if traced {
			m.traceDue(x)
		}
		x.fire(m)
	}
	clear(m.expired)
	m.expired = m.expired[:0]
	m.owesWake = true
	return true
}

// fireAllTimers is for a machine with nothing else to do. Its own come first.
func (m *machine) fireAllTimers(now int64) {
	if m.fireTimers(&m.p.timers, now) || m.fireTimers(&m.rt.timers, now) {
		return
	}
	for _, p := range m.rt.processors() {
		if m.fireTimers(&p.timers, now) {
			return
		}
	}
}

func (rt *Runtime) earliestTimer() int64 {
	when := rt.timers.Earliest()
	for _, p := range rt.processors() {
		when = min(when, p.timers.Earliest())
	}
	return when
}

// deliver queues e for g from the scheduler. The caller owes a wake.
func (m *machine) deliver(g *Group, e entry, why trace.Kind) {
	m.enqueue(g, e, cause{kind: why})
	g.list()
}

// SetDeadline makes the wait that t has opened end with timedOut at the given
// reading of its clock. ClearDeadline must follow the wait.
func (t *Task) SetDeadline(when int64) {
	if t.m == nil {
		t.guest.deadline = when
	} else if when != timers.Never {
		t.timer.Value = t
		was := race.Enter()
		t.m.p.arming.Add(&t.timer, when)
		race.Leave(was)
	}
}

// ClearDeadline cancels the deadline, if it has not passed.
func (t *Task) ClearDeadline() {
	if t.m == nil {
		t.guest.deadline = timers.Never
	} else if t.Outcome() != timedOut {
		t.timer.Remove()
	}
}

func (t *Task) claim() bool { return t.Claim(timedOut) }

func (t *Task) fire(m *machine) { m.ready(t, trace.Timer) }

func (m *machine) ready(t *Task, why trace.Kind) {
	t.step(eventReady)
	m.deliver(t.runIn, t.entry(), why)
}

// A Callback starts a task at a deadline. With no runtime to do that, because it
// has no group or the runtime has stopped, it is left to package time. Calls of
// Arm and Disarm must not overlap.
type Callback struct {
	Group *Group
	Fn    func()

	timer  timers.Timer[expirer]
	native *time.Timer
}

// Arm schedules c, which must be disarmed. t is the caller, and may be nil.
func (c *Callback) Arm(t *Task, when int64) {
	if c.Group != nil {
		defer race.Leave(race.Enter())
		c.timer.Value = c
		c.countArmed(1)
		if rt := c.Group.rt.host(); t != nil && t.rt == rt {
			if rt.director != nil {
				rt.director.Arming(c)
			}
			p := t.m.p
			p.arming.Add(&c.timer, when)
			if t.m.interrupt.Load() == raised { // p may have been handed off, and gone idle without seeing the timer
				rt.wakeIfNeeded()
			}
			return
		} else if rt.timers.Add(&c.timer, when) {
			rt.wakeIfNeeded()
			return
		}
		c.countArmed(-1)
	}
	c.armNative(when)
}

// countArmed keeps a nested group from seeming idle. Once dropped, it could be made again, and
// there would be two.
func (c *Callback) countArmed(n int32) {
	if g := c.Group; g.parent != nil && g.parent.parent != nil {
		g.armed.Add(n)
	}
}

func (c *Callback) armNative(when int64) {
	if left := time.Duration(when - realNow()); c.native == nil {
		c.native = time.AfterFunc(left, c.callNatively)
	} else {
		c.native.Reset(left)
	}
}

// callNatively keeps the group's panic handler, though the group's runtime has stopped.
func (c *Callback) callNatively() {
	if g := c.Group; g != nil && g.OnPanic != nil {
		defer func() { g.handle(recover()) }()
	}
	c.Fn()
}

// Disarm cancels c and reports whether it was pending.
func (c *Callback) Disarm() bool {
	if c.timer.Remove() {
		c.countArmed(-1)
		return true
	}
	return c.native != nil && c.native.Stop()
}

func (c *Callback) claim() bool { return true }

func (c *Callback) fire(m *machine) {
	m.deliver(c.Group, entry{fn: c.Fn}, trace.Spawn)
	c.countArmed(-1)
}

// closeTimers is for a runtime that has stopped.
func (rt *Runtime) closeTimers() {
	rehome := func(x expirer, when int64) {
		if c, ok := x.(*Callback); ok {
			c.armNative(when)
		}
	}
	rt.timers.Close(rehome)
	for _, p := range rt.processors() {
		p.timers.Close(rehome)
	}
}
