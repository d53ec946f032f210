package sched

import "github.com/gmp/gmp/internal/observe/trace"

// Two things take a started task out of its turn: a group that withholds the new ones ahead
// of it, and a lock that others wait for. Both are rare, so they search.

// findQueued returns a queued task of g that has started and matches, and takes it out of its
// queue if asked to. from is nil for the global queue. A task that moves meanwhile may be missed.
func (g *Group) findQueued(match func(*Task) bool, take bool) (found entry, from *lane) {
	matches := func(e entry) bool {
		if e.task != nil && match(e.task) {
			found = e
		}
		return found.ticket != 0
	}
	for _, l := range g.allLanes() {
		l.p.mu.Lock()
		if take {
			l.extract(matches)
		} else {
			for _, e := range l.all {
				if matches(e) {
					break
				}
			}
		}
		if l.p.mu.Unlock(); found.ticket != 0 {
			return found, l
		}
	}
	q := &g.global
	q.mu.Lock()
	defer q.unlock()
	switch {
	case q.started == 0:
	case !take:
		q.entries.All(func(e entry) bool { return !matches(e) })
	case q.entries.Delete(matches):
		q.started--
	}
	return found, nil
}

// extract removes the first entry that matches, if any.
func (l *lane) extract(matches func(entry) bool) {
	if l.next != nil && matches(entry{task: l.next, ticket: l.next.ticket}) {
		l.takeNext()
	} else if l.queue.Delete(matches) || l.fresh.Delete(matches) {
		l.size.Publish(int32(l.len()))
	}
}

// takeQueued is findQueued for a machine that will run the task.
func (m *machine) takeQueued(g *Group, match func(*Task) bool) entry {
	e, from := g.findQueued(match, true)
	if e.ticket == 0 {
		return e
	}
	p := m.p
	if from != nil && from.p != p {
		m.stolen, m.victimLen = append(m.stolen, e), 0
		m.queueStolen(from, trace.OutOfTurn, 1)
		return e
	}
	p.mu.Lock()
	if from == nil {
		p.traceBatch(trace.Fetch, 1)
		p.lane.traceMove(e, trace.Queue)
	}
	p.slice = p.now
	p.mu.Unlock()
	return e
}
