package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Between its pauses, a group that is deep in debt could start one more task that cannot be
// stopped, and then its cap would never hold. So an indebted group withholds: its new tasks,
// and its descendants', stay queued, and its turns are only for those that have started.
//
// One of those could be computing until a withheld task does something. So a debt lapses
// after maxArrears.

// reviewDebt needs the fair queue's lock, and an allowance that is up to date.
func (g *Group) reviewDebt(now int64) {
	r := &g.ration
	indebted := r.allowance < -float64(timeSlice)
	switch {
	case indebted && r.indebtedAt == 0:
		r.indebtedAt = now
		g.indebted.Store(true)
	case indebted && now-r.indebtedAt >= maxArrears:
		g.forgetDebt(now)
	case !indebted && r.indebtedAt != 0:
		r.indebtedAt = 0
		g.indebted.Store(false)
	}
}

func (g *Group) forgetDebt(now int64) {
	g.ration.allowance = 0
	g.reviewDebt(now)
}

// inDebt reports whether g owes anything under its own cap.
func (g *Group) inDebt() bool {
	if g.limits.Load().rate() == 0 {
		return false
	}
	f, now := &g.rt.fair, g.rt.now()
	f.mu.Lock()
	defer f.mu.Unlock()
	g.earn(now, 0)
	g.reviewDebt(now)
	return g.ration.allowance < 0
}

// creditor returns g or the ancestor whose debt makes it withhold, or nil.
func (g *Group) creditor() *Group {
	for a := range g.lineage {
		if a.indebted.Load() && g.unyielding.Load() == 0 && a.inDebt() && a.indebted.Load() {
			return a
		}
	}
	return nil
}

// withhold puts fn back at the front of the queue, for t to start another time. It is in
// place of finish, since the paths that start tasks are too quick to ask first.
func (t *Task) withhold(fn func()) engine.Switch {
	t.live = false
	t.step(eventFinish)
	m, g := t.m, t.group
	p, e := m.p, entry{fn: fn, ticket: t.ticket}
	p.mu.Lock()
	if p.owner != m {
		p.mu.Unlock()
		g.inject(e, cause{kind: trace.Preempt}, false)
		p.mu.Lock()
	} else {
		p.lane.pushFront(e)
		m.owesWake = true
	}
	t.ticket = 0
	if m.rt.kind != engine.Coroutine {
		t.exit()
		return nil
	}
	p.keepStack(t)
	return t.toBase()
}

// takeStarted returns a task that g may run though it withholds. If there is none, it pauses g.
func (m *machine) takeStarted(g, creditor *Group) entry {
	e := m.takeQueued(g, func(*Task) bool { return true })
	if e.ticket == 0 {
		f := &m.rt.fair
		f.mu.Lock()
		defer f.unlock()
		for s := range g.path { // or g's own tasks would always be ahead of its children's
			s.charge(turnLength)
			break
		}
		length := int64(minPause)
		if creditor.indebted.Load() {
			length = creditor.timeToRepay()
		}
		g.pauseFor(length, m.p.now)
		g.updateAtLimit()
	}
	return e
}
