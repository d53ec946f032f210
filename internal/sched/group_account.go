package sched

// RunningTime returns how long t, the caller, has held a processor. The time
// between two clock reads goes to the task that makes the second, so a task that
// shares a processor with others can be off by clockInterval each time it runs.
func (t *Task) RunningTime() int64 {
	t.readClock()
	return t.ran
}

// readClock charges the time that t has run since the last clock read.
func (t *Task) readClock() {
	m := t.m
	p, now := m.p, m.rt.now()
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owner == m {
		t.credit(p.charge(now))
		m.resetBudget() // the next reading would look too quick
	}
}

func (t *Task) credit(elapsed int64) {
	if t.ran += elapsed; t.lane.group != t.group {
		t.borrowed += elapsed
	}
}

// NoYield runs f without preempting t, the caller.
//
// If f parks or blocks, it must not then sit out a pause of its group. So while
// it lasts, a capped group's task is queued in the root group, and its own group
// is charged for that time afterwards.
func (t *Task) NoYield(f func()) {
	if !t.noYield {
		t.noYield = true
		if t.group.capped.Load() {
			t.runIn = t.m.rt.root
		}
		defer t.allowYield()
	}
	f()
}

func (t *Task) allowYield() {
	g := t.group
	strayed := t.lane.group != g
	if strayed {
		t.readClock()
		g.rt.fair.repay(g, t.borrowed)
		t.borrowed = 0
	}
	t.noYield, t.runIn = false, g
	if strayed || t.owesYield {
		t.owesYield = false
		t.slowPoint(OpCheckpoint, nil)
	}
}

// GroupStats describes one group.
type GroupStats struct {
	Usage
	Blocked   int
	Throttled int64
}

// Stats returns g's totals.
func (g *Group) Stats() GroupStats {
	rt := g.rt
	s := GroupStats{Usage: g.Usage()}
	now := rt.now()
	rt.mu.Lock()
	s.Blocked = g.blocked
	rt.mu.Unlock()
	rt.fair.mu.Lock()
	defer rt.fair.mu.Unlock()
	s.Ran += g.share.repaid
	if s.Throttled = g.share.pausedFor; g.share.pausedAt != 0 {
		s.Throttled += max(now-g.share.pausedAt, 0)
	}
	return s
}
