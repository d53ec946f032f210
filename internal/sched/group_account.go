package sched

// RunningTime returns how long t, the caller, has held a processor. The time
// between two clock reads goes to the task that makes the second, so a task that
// shares a processor with others can be off by clockInterval each time it runs.
func (t *Task) RunningTime() int64 {
	t.Settle()
	return t.ran
}

// Settle brings the accounts of t, the caller, up to date. t may be nil.
func (t *Task) Settle() {
	if t == nil {
		return
	}
	m := t.m
	p, rt, now := m.p, m.rt, m.rt.now()
	p.mu.Lock()
	attached := p.owner == m
	if attached {
		t.credit(p.charge(now, t))
		m.resetBudget() // the next reading would look too quick
	}
	if p.mu.Unlock(); attached {
		return
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if d := &m.detachment; d.task == t {
		d.read(now, byItself)
	}
}

func (t *Task) credit(u use) {
	if t.ran += u.ran; t.lane.group != t.group {
		t.borrowed.ran += u.ran
		t.borrowed.cpu += u.cpu
	}
}

// Conclude calls f, which tells others that t, the caller, has finished its work, and does
// not wait. It is not held up by a preemption, nor for want of a processor. t may be nil.
func (t *Task) Conclude(f func()) {
	if t != nil && !t.concluding {
		t.concluding = true
		defer func() { t.concluding = false }()
	}
	f()
}

// NoYield runs f without preempting t, the caller.
//
// If f parks or blocks, it must not then sit out a pause of its group. So while
// it lasts, a capped group's task is queued in the root group, and its own group
// is charged for that time afterwards. A group that has only MaxProcs must still count the
// task, and so begins no pause meanwhile. Neither withholds what f may be waiting for.
func (t *Task) NoYield(f func()) {
	if !t.noYield {
		t.noYield = true
		if g := t.group; g.nearestCap() != nil {
			g.countUnyielding(1)
			defer g.countUnyielding(-1)
			if g.inherits(func(l *Limits) bool { return l.MaxCPU > 0 }) || g.rt.fair.anyPaused(g) {
				t.runIn = g.rt.root
			}
		}
		defer t.allowYield()
	}
	f()
}

func (g *Group) countUnyielding(n int32) {
	for a := range g.lineage {
		a.unyielding.Add(n)
	}
}

func (t *Task) allowYield() {
	g := t.group
	strayed := t.lane.group != g
	if strayed {
		t.Settle()
		g.rt.fair.repay(g, t.borrowed)
		t.borrowed = use{}
	}
	t.noYield, t.runIn = false, g
	if strayed || t.owesYield {
		t.owesYield = false
		t.slowPoint(OpCheckpoint, nil)
	}
}

// GroupStats describes a group and its descendants. The root group counts as having none.
type GroupStats struct {
	Usage
	Blocked   int
	Throttled int64
}

func (s *GroupStats) add(other GroupStats) {
	s.Usage.add(other.Usage)
	s.Blocked += other.Blocked
	s.Throttled += other.Throttled
}

// subtract undoes add, for a group that has no tasks.
func (s *GroupStats) subtract(other GroupStats) {
	s.Usage.subtract(other.Usage)
	s.Throttled -= other.Throttled
}

// Stats returns g's totals.
func (g *Group) Stats() GroupStats {
	g.rt.groups.mu.Lock()
	members := g.members()
	g.rt.groups.mu.Unlock()
	return members.sum()
}

// A subtree is the lanes and totals under a group, at one instant. Summing thousands takes too long to hold the lock for.
type subtree struct {
	live     []*Group
	departed GroupStats
}

// members needs the groupSet's lock.
func (g *Group) members() (m subtree) {
	for member := range g.subtree {
		m.live = append(m.live, member)
		if departed := member.family.departed; departed != nil {
			m.departed.add(*departed)
		}
	}
	return m
}

func (m subtree) sum() GroupStats {
	for _, g := range m.live {
		m.departed.add(g.ownStats())
	}
	return m.departed
}

func (g *Group) ownStats() GroupStats {
	rt := g.rt
	s, now := GroupStats{Usage: g.Usage(), Blocked: int(g.blocked.Load())}, rt.now()
	rt.fair.mu.Lock()
	defer rt.fair.mu.Unlock()
	s.Ran += g.repaid
	if s.Throttled = g.ration.pausedFor; g.paused() {
		s.Throttled += max(now-g.ration.pausedAt, 0)
	}
	return s
}
