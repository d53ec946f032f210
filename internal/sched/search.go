package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// search finds m's next task. If there is none after a spin, it returns no
// entry, and m's processor is between turns.
func (m *machine) search() (e entry) {
	p, now := m.p, m.rt.now()
	m.hold(now)
	if p.lane != nil {
		if _, now = m.tend(now); p.turn.over || p.surplus() {
			p.endTurn(now)
			m.unannounced = true
		} else {
			e = p.pop()
		}
	}
	if e.ticket == 0 && (p.lane != nil || !p.surplus() || len(m.events) > 0) { // spin ends an open turn
		e = m.spin(now)
	}
	if e.ticket != 0 {
		m.stopSpinning()
		if m.rt.hasSockets() {
			m.tendEarly(e)
		}
	}
	return e
}

func (p *processor) pop() entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.lane.pop()
}

// spin looks everywhere, again and again, for spinFor.
func (m *machine) spin(now int64) entry {
	if m.rt.cfg.StealBackoff {
		m.patience.judge(now)
	}
	giveUp := max(now, m.patience.until) + spinFor
	if m.polled { // what comes next will wake it from the kernel just as soon
		giveUp, m.polled = now, false
	}
	nextYield, pause := now+spinYield, firstPause
	for {
		if e := m.look(now); e.ticket != 0 {
			return e
		}
		if m.p.lane != nil {
			m.p.endTurn(now)
		}
		if now >= giveUp || !m.startSpinning() {
			return entry{}
		}
		if pause == firstPause {
			m.p.traceEvent(trace.Event{Kind: trace.Spin, Aux: m.id})
		}
		if pause = min(2*pause, spinPause); m.wokeGuest || now >= nextYield || m.rt.want.Load() > m.rt.threads.Load() {
			atomics.Yield()
			m.wokeGuest, nextYield = false, now+spinYield
		} else {
			atomics.Pause(pause)
		}
		now = m.yieldThread(m.rt.now())
	}
}

// look tries each source of work once.
func (m *machine) look(now int64) (e entry) {
	p, rt := m.p, m.rt
	m.fireAllTimers(now)
	if len(m.events) == 0 {
		m.poll(now)
	} else {
		m.wakeSockets(m.events, now)
		m.events = m.events[:0]
	}
	m.patience.update(now)
	if p.lane != nil {
		if !rt.fair.contested() {
			if e = m.lookInTurn(); e.ticket != 0 {
				return e
			}
		}
		p.endTurn(now)
	}
	if g := rt.pickGroup(m.patience.spared()); g != nil {
		p.beginTurn(g, now)
		m.forgetPace()
		return m.lookInTurn()
	}
	if rt.cfg.NextSlot {
		return m.stealNext(now)
	}
	return e
}

func (m *machine) lookInTurn() entry {
	if e := m.p.pop(); e.ticket != 0 {
		return e
	}
	return m.steal()
}

// visit is how a processor that never runs dry keeps the rest from starving. It
// takes from the global queue, and does for a few other processors what they
// are not doing for themselves, because they are stalled, out of use or serving
// another group.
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
			if l := lanes[p.visited]; l != own && l.attended.Load() == 0 && m.rob(l) {
				m.queueLoot(l, trace.Adoption, 0)
			}
		}
	}
}
