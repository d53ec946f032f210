package sched

import "github.com/gmp/gmp/internal/observe/trace"

// Spawn queues fn as a child of t, the caller, on t's processor. It returns
// zero if the child went elsewhere.
func (t *Task) Spawn(fn func()) Ticket {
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
	l.push(l.nursery, entry{fn: fn, ticket: ticket, stamp: l.sampler.stamp(m.rt, m.coarse > 0)})
	p.mu.Unlock()
	if m.rt.wantsWake() {
		l.group.announce()
	}
	return ticket
}

// Reclaim takes back the child that Spawn queued, if it is still the newest
// here, so that t can call its function instead of waiting for it.
func (t *Task) Reclaim(ticket Ticket) bool {
	t.Point(OpJoin)
	l := t.lane
	l.p.mu.Lock()
	ring := l.nursery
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
func (t *Task) Alone() bool { return !t.lane.othersWait() }

// Start queues fn as a new task of g. t is the caller, and may be nil. Unless
// accepted is set, g refuses if it is closed, or if the runtime is closing and
// t is not one of its own.
func (g *Group) Start(t *Task, fn func(), accepted bool) error {
	switch {
	case t == nil || t.group.rt != g.rt:
		return g.inject(entry{fn: fn}, cause{kind: trace.Spawn}, !accepted)
	case !accepted && g.closed.Load():
		return ErrClosed
	}
	t.m.enqueue(g, entry{fn: fn}, cause{trace.Spawn, t.ticket})
	g.announce()
	return nil
}

func (l *lane) newTicket() Ticket {
	l.counts.Spawned++
	return l.p.tickets.take(&l.p.rt.ticketBlocks, l.p.origin)
}
