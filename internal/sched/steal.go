package sched

import "github.com/gmp/gmp/internal/observe/trace"

// steal takes tasks from another processor's lane for the current group. It
// returns the oldest and queues the rest. Victims are tried from a random
// start, so that thieves do not all descend on one.
func (m *machine) steal() (e entry) {
	own := m.p.lane
	if own.capacity == 0 {
		return e
	}
	lanes := own.group.allLanes()
	start := m.choose(len(lanes))
	for i := 0; i < len(lanes) && e.ticket == 0; i++ {
		if victim := lanes[(start+i)%len(lanes)]; victim != own && victim != m.stealBackoff.avoided() {
			m.grab(victim)
			e = m.takeStolen(victim, trace.FromQueue)
		}
	}
	return e
}

// grab moves the victim's oldest tasks, if it has any, to m.stolen. Nobody holds two
// processors' locks, so for a moment those tasks are in no queue, and another machine may
// go to sleep for want of them. That is why a thief owes a wake.
func (m *machine) grab(victim *lane) {
	if victim.size.Load() == 0 {
		return
	}
	victim.p.mu.Lock()
	if queued := victim.len(); queued > 0 {
		m.victimLen = queued
		for range m.rt.cfg.StealAmount(queued) {
			m.stolen = append(m.stolen, victim.popOldest())
		}
		victim.size.Publish(int32(victim.len()))
	}
	victim.p.mu.Unlock()
}

// takeStolen returns the first of m.stolen, if any, to be run, and queues the rest.
func (m *machine) takeStolen(victim *lane, how trace.Theft) (first entry) {
	if len(m.stolen) > 0 {
		first = m.stolen[0]
		m.stealBackoff.took(victim, m.p.now)
		m.queueStolen(victim, how, 1)
	}
	return first
}

// queueStolen empties m.stolen into m's lane, but for the first few, which m has kept.
func (m *machine) queueStolen(victim *lane, how trace.Theft, kept int) {
	if len(m.stolen) == 0 {
		return
	}
	p := m.p
	p.mu.Lock()
	l := p.lane
	l.counts.Steals++
	l.counts.Stolen += uint64(len(m.stolen))
	if p.trace != nil {
		m.traceSteal(victim, how)
	}
	for _, e := range m.stolen[kept:] {
		l.push(&l.queue, e)
	}
	if kept > 0 {
		p.slice = p.now
	}
	p.mu.Unlock()
	clear(m.stolen)
	m.stolen = m.stolen[:0]
	m.owesWake = true
}
