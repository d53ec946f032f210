package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
)

// search finds m's next task. If there is none after a spin, it returns no
// entry, and m's processor is between turns.
func (m *machine) search() (e entry) {
	p, now := m.p, m.rt.now()
	m.enterScheduler(now, m.left)
	m.left = nil
	if p.lane != nil {
		_, now = m.maintain(now)
		if p.turn.over || p.surplus() {
			p.endTurn(now)
			m.owesWake = true // for what it leaves in the lane
		} else {
			e, _ = m.pop()
		}
	}
	// A processor that is out of use seeks no work, unless it has a turn to end or
	// sockets to wake, both of which spin does.
	if e.ticket == 0 && (!p.surplus() || p.lane != nil || len(m.events) > 0) {
		m.rt.tracer.Load().catchUpIfDone()
		e = m.spin(now)
	}
	if e.ticket != 0 {
		m.stopSpinning()
		if m.rt.hasSockets() {
			m.maintainEarly(e)
		}
	}
	return e
}

// pop takes the next task of the group whose turn it is, without stealing. If there is none,
// it reports whether that is because the group withholds.
func (m *machine) pop() (e entry, withheld bool) {
	p := m.p
	g := p.lane.group
	if e = m.takeFavoured(g); e.ticket != 0 {
		return e, false
	}
	if creditor := g.creditor(); creditor != nil {
		return m.takeStarted(g, creditor), true
	}
	return p.pop(), false
}

func (p *processor) pop() entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lane.pop()
}

// searchOnce tries each source of work: timers, sockets, the group whose turn it is, any
// other group, and last the next slots of other processors.
func (m *machine) searchOnce(now int64) (e entry) {
	p, rt := m.p, m.rt
	m.fireAllTimers(now)
	if len(m.events) == 0 {
		m.poll(now)
	} else {
		m.wakeSockets(m.events, now)
		m.events = m.events[:0]
	}
	m.stealBackoff.update(now)
	if p.lane != nil {
		if !rt.fair.contested() {
			e = m.searchGroup()
		}
		if e.ticket != 0 {
			return e
		}
		p.endTurn(now)
	}
	g := rt.pickGroup(m.stealBackoff.avoided())
	if g != nil {
		p.beginTurn(g, now)
		m.resetBudget()
		return m.searchGroup()
	}
	if rt.cfg.NextSlot {
		return m.stealNext(now)
	}
	return e
}

// searchGroup tries the queues of the group whose turn it is: this processor's, the
// global one, and then those of other processors.
func (m *machine) searchGroup() entry {
	e, withheld := m.pop()
	if e.ticket == 0 && !withheld {
		e = m.steal()
	}
	return e
}

// visit keeps a processor that never runs dry from starving work that is elsewhere. It
// takes from the global queue and the poller. It also fires the late timers, and adopts
// the queued tasks, of a few processors that are stalled, out of use or serving another
// group.
func (m *machine) visit(now int64) {
	p := m.p
	p.nextVisit = now + visitInterval
	own := p.lane
	if own.capacity > 0 && own.group.global.size.Load() > 0 {
		p.mu.Lock()
		own.refill()
		p.mu.Unlock()
	}
	m.fireTimers(&m.rt.timers, now)
	m.pollIfDue(now)
	all, lanes := m.rt.processors(), own.group.allLanes()
	for range min(visitWidth, len(all)) {
		p.visited = (p.visited + 1) % len(all)
		m.fireTimers(&all[p.visited].timers, now-monitorTick)
		if own.capacity > 0 && p.visited < len(lanes) {
			if l := lanes[p.visited]; l != own && l.served.Load() == 0 {
				m.grab(l)
				m.queueStolen(l, trace.Adoption, 0)
			}
		}
	}
}
