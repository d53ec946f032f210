package sched

import "github.com/gmp/gmp/internal/observe/trace"

// The next slot holds the task that the running one woke last. The waker is
// likely to park soon, so running that task next, here, is both the quickest
// way to run it and the kindest to the cache.
//
// Filling an empty slot wakes no other processor. In case the waker does not
// park soon, there are three ways out, from quickest to slowest:
//
//   - A spinning machine steals a task that has sat there for nextSlotGrace. A
//     machine whose work is coarse wakes one to do so.
//   - At a clock read, a machine demotes a task that was there at the last one.
//   - The monitor demotes it if the waker reaches no clock read for a tick.

// putNext needs the slot empty.
func (l *lane) putNext(t *Task, s stamp) {
	l.next, l.nextStamp = t, s
	l.nextSeq.Publish(l.nextSeq.Load() + 1)
}

func (l *lane) takeNext() entry {
	e := entry{task: l.next, ticket: l.next.ticket, stamp: l.nextStamp}
	l.next = nil
	l.nextSeq.Publish(l.nextSeq.Load() + 1)
	return e
}

func (l *lane) demoteNext() {
	if l.next != nil {
		l.p.traceBatch(trace.Demote, 1)
		l.push(&l.queue, l.traceMove(l.takeNext(), trace.Queue))
	}
}

// demoteStaleNext reports whether the slot's task had been there since the last
// call. The caller is p's owner and holds p.mu.
func (p *processor) demoteStaleNext() bool {
	seq := p.lane.nextSeq.Load()
	stale := seq%2 != 0 && seq == p.nextSeen
	if p.nextSeen = seq; stale {
		p.lane.demoteNext()
	}
	return stale
}

// A sighting is a full next slot that a spinning machine has its eye on.
type sighting struct {
	lane *lane
	seq  int32
	at   int64
}

// stealNext takes a task that has outstayed its grace in another processor's
// next slot. m is between turns.
func (m *machine) stealNext(now int64) (e entry) {
	seen := m.sighting
	if seen.lane == nil || seen.lane.nextSeq.Load() != seen.seq {
		m.sighting = m.sightNext(now)
		return e
	}
	if now-seen.at < nextSlotGrace {
		return e
	}
	m.sighting = sighting{}
	if !m.rt.fair.admit(seen.lane.group) {
		return e
	}
	m.p.beginTurn(seen.lane.group, now)
	seen.lane.p.mu.Lock()
	if seen.lane.nextSeq.Load() == seen.seq {
		m.loot = append(m.loot, seen.lane.takeNext())
	}
	seen.lane.p.mu.Unlock()
	return m.keepLoot(seen.lane, trace.FromNext)
}

func (m *machine) sightNext(now int64) sighting {
	all := m.rt.processors()
	start := m.choose(len(all))
	for i := range all {
		if l := all[(start+i)%len(all)].serving.Load(); l != nil && l != m.patience.spared() {
			if seq := l.nextSeq.Load(); seq%2 != 0 {
				return sighting{l, seq, now}
			}
		}
	}
	return sighting{}
}
