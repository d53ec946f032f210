package sched

import "github.com/gmp/gmp/internal/observe/trace"

// Spawn queues fn as a child of t, the caller, on t's processor. It returns
// zero if the child went elsewhere.
func (t *Task) Spawn(fn func()) Ticket {
	if meters := t.meter.Load(); meters != nil {
		fn = meters.inherit(fn)
	}
	m, l := t.m, t.lane
	p := m.p
	p.mu.Lock()
	if p.owner != m || l.group != t.group {
		p.mu.Unlock()
		t.group.inject(entry{fn: fn}, cause{trace.Spawn, t.ticket}, false)
		return 0
	}
	ticket := l.newTicket()
	l.traceQueued(cause{trace.Spawn, t.ticket}, ticket, trace.Fresh)
	l.push(l.children, entry{fn: fn, ticket: ticket, stamp: l.sampler.stamp(m.rt, m.coarse > 0)})
	p.mu.Unlock()
	if m.rt.wantsWake() {
		l.group.wakeForWork()
	}
	return ticket
}

// TakeBack takes back the child that Spawn queued, if it is still the newest
// here, so that t can call its function instead of waiting for it.
func (t *Task) TakeBack(ticket Ticket) bool {
	t.Point(OpJoin)
	l := t.lane
	l.p.mu.Lock()
	ring := l.children
	found := ring.Len() > 0 && ring.Newest().ticket == ticket && ring.Newest().task == nil
	if found {
		ring.PopNewest()
		l.size.Publish(int32(l.len()))
		l.counts.Completed++
		l.p.traceLocked(trace.Event{Kind: trace.End, Task: ticket.ID(), Detail: 1})
	}
	l.p.mu.Unlock()
	return found
}

// Alone reports whether a thief would find nothing to take near t, the caller.
func (t *Task) Alone() bool { return t.lane.group == t.group && !t.lane.othersWait() }

// Procs returns the number of processors in t's runtime.
func (t *Task) Procs() int { return int(t.rt.procs.Load()) }

// FineGrained reports whether the scheduling points on t's machine have lately come as fast
// as the scheduler cares to count. t is the caller.
func (t *Task) FineGrained() bool { return t.m.budgetGiven == maxBudget }

// Start queues fn as a new task of g. t is the caller, and may be nil. Unless
// accepted is set, g refuses if it is closed, or if the runtime is closing and
// t is not one of its own.
func (g *Group) Start(t *Task, fn func(), accepted bool) error {
	switch {
	case g.rt.director != nil:
		return g.startDirected(t, fn, accepted)
	case t == nil || t.group.rt != g.rt:
		return g.inject(entry{fn: fn}, cause{kind: trace.Spawn}, !accepted)
	case !accepted && g.closed.Load():
		return ErrClosed
	}
	t.m.enqueue(g, entry{fn: fn}, cause{trace.Spawn, t.ticket})
	g.wakeForWork()
	return nil
}

func (l *lane) newTicket() Ticket {
	l.counts.Spawned++
	return l.p.tickets.take(&l.p.rt.ticketBlocks, l.p.origin)
}
