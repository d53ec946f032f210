package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/race"
)

// Park suspends t, the caller, until exactly one call of Ready, which may come
// first. Use it as
//
//	t.Park(why)()
//	t.Resume()
//
// in the function that the user called; engine.Switch says why. Resume is needed
// even if no Ready can come: a retirement may wake the stack, to move it.
func (t *Task) Park(why Op) engine.Switch {
	m := t.m
	if m == nil {
		return t.guest.wait
	}
	t.step(eventPark)
	t.leaveContext()
	p := m.p
	p.mu.Lock()
	t.waitsOn, t.parkedAt = why, p.now
	if p.trace != nil {
		p.tracePark(t)
	}
	if t.stack.Pinned() {
		if t.rt.director != nil {
			return t.stack.Delegate(t.toBase())
		}
		p.mu.Unlock()
		return t.parkPinned()
	}
	if p.owner != m {
		return t.toBase()
	}
	return t.switchTo(p.lane.pop())
}

// Resume follows the switch that Park returned.
func (t *Task) Resume() {
	if race.Enabled {
		t.resumeContext()
	} else {
		t.stack.Arrive()
	}
}

// switchTo prepares the switch from t straight to e. If there is no e, or its stack
// must be made or waited for, it switches to the base instead. It releases p.mu.
func (t *Task) switchTo(e entry) engine.Switch {
	m := t.m
	if e.ticket != 0 {
		to := m.p.stackFor(e)
		if to != nil {
			m.dispatch(to, e)
			leave := t.stack.SwitchTo(&to.stack)
			m.p.mu.Unlock()
			return leave
		}
		m.picked = e
	}
	return t.toBase()
}

// toBase prepares the switch to the base, and releases p.mu.
func (t *Task) toBase() engine.Switch {
	m := t.m
	p := m.p
	m.leaveTask(t)
	for backoff := (atomics.Backoff{}); !m.base.Asleep(); { // a retirement is moving it
		p.mu.Unlock()
		backoff.Wait()
		p.mu.Lock()
	}
	leave := t.stack.SwitchTo(&m.base)
	p.mu.Unlock()
	return leave
}

// leaveTask comes before a switch to the base, and tells it whether it still has its
// processor. It needs p.mu.
func (m *machine) leaveTask(t *Task) {
	m.left, m.lost = t, m.p.owner != m
	if !m.lost {
		m.p.running = nil
	}
}

// Ready makes u runnable, in the next slot if it is of the caller's group. t is the
// caller, and may be nil or a guest.
func (t *Task) Ready(u *Task) {
	if t == nil || t.lane == nil || u.runIn != t.lane.nextFor {
		t.readyElsewhere(u)
		return
	}
	u.step(eventReady)
	m, l := t.m, t.lane
	p := m.p
	p.mu.Lock()
	if p.owner != m {
		p.mu.Unlock()
		u.runIn.inject(u.entry(), cause{trace.Ready, t.ticket}, false)
		return
	}
	coarse, displaced := m.coarse > 0, l.next != nil
	if displaced {
		l.demoteNext()
	}
	l.traceQueued(cause{trace.Ready, t.ticket}, u.ticket, trace.Next)
	l.putNext(u, l.sampler.stamp(m.rt, coarse))
	p.mu.Unlock()
	if displaced || coarse { // see nextslot.go
		l.group.wakeForWork()
	}
}

// readyElsewhere is Ready for a task that cannot have the next slot.
func (t *Task) readyElsewhere(u *Task) {
	if d := t.Director(); d != nil && u.Director() == nil {
		d.WokeOutsider(t.ticket)
	}
	onMachine := t != nil && t.m != nil
	if u.guest != nil {
		if onMachine && t.stack.Panicking() {
			u.guest.waker = t
		}
		atomics.Send(u.guest.wake, struct{}{})
		if onMachine {
			t.m.wokeGuest = true
		}
		return
	}
	u.step(eventReady)
	g := u.runIn
	why := causedBy(trace.Ready, t, g.rt)
	if onMachine && t.m.rt == g.rt {
		t.m.enqueue(g, u.entry(), why)
		g.wakeForWork()
	} else {
		g.inject(u.entry(), why, false)
	}
}

func (t *Task) entry() entry { return entry{task: t, ticket: t.ticket} }

// enqueue adds e to the back of the local queue for g, and gives it a ticket if
// it is new. The caller must then call wakeForWork, or owe a wake.
func (m *machine) enqueue(g *Group, e entry, why cause) {
	p := m.p
	p.mu.Lock()
	if p.owner != m {
		p.mu.Unlock()
		g.inject(e, why, false)
		return
	}
	l := p.laneOf(g)
	if g.removed.Load() { // only a timer's function can outlive its group; see tryRemove
		p.mu.Unlock()
		g.restore()
		m.enqueue(g, e, why)
		return
	}
	if e.ticket == 0 {
		e.ticket = l.newTicket()
	}
	e.stamp = l.sampler.stamp(m.rt, m.coarse > 0 || l != p.lane)
	l.traceQueued(why, e.ticket, trace.Queue)
	l.push(&l.queue, e)
	p.mu.Unlock()
}

// An Outcome says which of several waits woke a task. Positive values are the
// waiter's own.
type Outcome int32

// timedOut is the outcome of a deadline.
const timedOut Outcome = -1

// Open starts a wait that several parties may try to end.
func (t *Task) Open() { t.outcome.Publish(0) }

// Claim reports whether the caller is the first since Open, and so must Ready t.
func (t *Task) Claim(o Outcome) bool { return t.outcome.CompareAndSwap(0, int32(o)) }

// Outcome returns what the winner passed to Claim.
func (t *Task) Outcome() Outcome { return Outcome(t.outcome.Load()) }
