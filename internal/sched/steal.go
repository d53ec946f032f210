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
	for i := range lanes {
		if victim := lanes[(start+i)%len(lanes)]; victim != own && victim != m.patience.spared() && m.rob(victim) {
			return m.keepLoot(victim, trace.FromQueue)
		}
	}
	return e
}

// rob moves the victim's oldest tasks to m.loot. Nobody holds two processors'
// locks, so for a moment those tasks are in no queue; the thief announces them.
func (m *machine) rob(victim *lane) bool {
	if victim.size.Load() == 0 {
		return false
	}
	victim.p.mu.Lock()
	if queued := victim.len(); queued > 0 {
		m.victimHad = queued
		for range m.rt.cfg.StealAmount(queued) {
			m.loot = append(m.loot, victim.popOldest())
		}
		victim.size.Publish(int32(victim.len()))
	}
	victim.p.mu.Unlock()
	return len(m.loot) > 0
}

// keepLoot queues all of m.loot but the first task, which it returns to be run.
func (m *machine) keepLoot(victim *lane, how trace.Theft) (first entry) {
	if len(m.loot) > 0 {
		first = m.loot[0]
		m.patience.took(victim, m.p.now)
		m.queueLoot(victim, how, 1)
	}
	return first
}

func (m *machine) queueLoot(victim *lane, how trace.Theft, kept int) {
	p := m.p
	p.mu.Lock()
	l := p.lane
	l.counts.Steals++
	l.counts.Stolen += uint64(len(m.loot))
	if p.trace != nil {
		m.traceSteal(victim, how)
	}
	for _, e := range m.loot[kept:] {
		l.push(&l.queue, e)
	}
	if kept > 0 {
		p.slice = p.now
	}
	p.mu.Unlock()
	clear(m.loot)
	m.loot = m.loot[:0]
	m.unannounced = true
}
