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

// putNext needs the slot empty. Like the other methods of a lane, it needs p.mu.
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

// demoteNext moves the slot's task, if any, to the back of the queue, where thieves see it.
func (l *lane) demoteNext() {
	if l.next != nil {
		l.p.traceBatch(trace.Demote, 1)
		l.push(&l.queue, l.traceMove(l.takeNext(), trace.Queue))
	}
}

// demoteStaleNext demotes the slot's task if it has been there since the last call, and
// reports whether it did. The caller is p's owner and holds p.mu.
func (p *processor) demoteStaleNext() bool {
	seq := p.lane.nextSeq.Load()
	stale := seq%2 != 0 && seq == p.nextSeen
	p.nextSeen = seq
	if stale {
		p.lane.demoteNext()
	}
	return stale
}

// A candidate is a full next slot that a spinning machine has seen. If seq is the same
// later, so is the task in it.
type candidate struct {
	lane *lane
	seq  int32
	at   int64
}

// stealNext takes a task that has sat for nextSlotGrace in another processor's
// next slot. m is between turns.
func (m *machine) stealNext(now int64) (e entry) {
	seen := m.candidate
	if seen.lane == nil || seen.lane.nextSeq.Load() != seen.seq {
		m.candidate = m.findCandidate(now)
		return e
	}
	if now-seen.at < nextSlotGrace {
		return e
	}
	m.candidate = candidate{}
	admitted := m.rt.fair.admit(seen.lane.group)
	if !admitted {
		return e
	}
	m.p.beginTurn(seen.lane.group, now)
	seen.lane.p.mu.Lock()
	if seen.lane.nextSeq.Load() == seen.seq {
		m.stolen = append(m.stolen, seen.lane.takeNext())
	}
	seen.lane.p.mu.Unlock()
	return m.takeStolen(seen.lane, trace.FromNext)
}

func (m *machine) findCandidate(now int64) candidate {
	all := m.rt.processors()
	start := m.choose(len(all))
	for i := range all {
		if l := all[(start+i)%len(all)].serving.Load(); l != nil && l != m.stealBackoff.avoided() {
			if seq := l.nextSeq.Load(); seq%2 != 0 {
				return candidate{l, seq, now}
			}
		}
	}
	return candidate{}
}
