package sched

import "github.com/gmp/gmp/internal/sched/atomics"

// The fairQueue decides whose turn it is. It is a tree of levels (group_level.go), and a
// processor descends it, taking at each the least served share that has work. There is one
// for the runtime, so shares hold across processors; it is consulted once a turn, and not at
// all while only the root group has work.
//
// A group that is not listed has no queued task of its own. The root group is always listed,
// and since it has no limits its servers are not counted.
type fairQueue struct {
	mu          sharedLock
	top         level
	waiting     int   // shares, in all levels
	spacedUntil int64 // see group_loose.go

	active  atomics.Int32 // the shares that are not dormant in the top level
	backlog atomics.Word  // waiting
	loose   atomics.Word  // tasks, in all groups
}

func (f *fairQueue) unlock() {
	f.backlog.Publish(int32(f.waiting))
	if n := int32(len(f.top.served) + f.top.waiting.len()); f.active.Load() != n {
		f.active.Store(n)
	}
	f.mu.Unlock()
}

// contested reports whether some group is waiting for a processor.
func (f *fairQueue) contested() bool { return f.backlog.Load() > 0 }

// add gives a new group its share.
func (f *fairQueue) add(g *Group, limits Limits) {
	f.mu.Lock()
	defer f.mu.Unlock()
	g.share.group = g
	if parent := g.parent; parent == nil {
		g.inner = &f.top
		f.top.own = share{group: g, level: &f.top}
	} else {
		g.share.level = parent.innerLevel()
		g.share.up = g.share.level.own.up
	}
	g.setLimits(limits)
	g.lengthy = g.preempts() && !isWholeProgram() // where few tasks miss their checks
}

func (g *Group) innerLevel() *level {
	if g.inner == nil {
		s := &g.share
		g.inner = new(level)
		g.inner.own = share{weight: DefaultWeight, servers: s.servers, loose: s.loose, group: g, level: g.inner, up: s}
	}
	return g.inner
}

// list notes that g has work.
func (g *Group) list() {
	if !g.listed.Load() {
		g.rt.fair.list(g)
	}
}

func (f *fairQueue) list(g *Group) {
	f.mu.Lock()
	defer f.unlock()
	if !g.listed.Load() && g.hasWork() {
		g.listed.Store(true)
		f.refile(g)
	}
}

// relist is for a group that has lost its last server, or whose pause is over. As in
// idle.go, clearing listed is Withdraw and hasWork is Recheck.
func (g *Group) relist() {
	g.listed.Store(false)
	if g.hasWork() {
		g.listed.Store(true)
	}
}

// refile follows any change that may move g, and so its ancestors, between lists.
func (f *fairQueue) refile(g *Group) {
	for a := range g.lineage {
		s, to := &a.share, dormant
		switch {
		case s.servers > 0:
			to = served
		case !a.paused() && (a.listed.Load() || a.inner != nil && a.inner.waiting.len() > 0):
			to = waiting
		}
		if to != s.state {
			f.waiting -= s.level.waiting.len()
			s.moveTo(to)
			f.waiting += s.level.waiting.len()
		}
		a.updateAtLimit()
	}
}

func (g *Group) updateAtLimit() {
	s, limits := &g.share, g.limits.Load()
	full := limits.MaxProcs > 0 && s.servers >= limits.MaxProcs
	overdrawn := g.ration.allowance < 0 && s.servers > s.loose // its pause was cut short
	if atLimit := g.paused() || full || overdrawn; g.atLimit.Load() != atLimit {
		g.atLimit.Store(atLimit)
	}
}

// admit lets the caller serve g out of turn, if g's limits allow.
func (f *fairQueue) admit(g *Group) bool {
	if g.parent == nil {
		return true
	}
	f.mu.Lock()
	defer f.unlock()
	if g.limited() {
		return false
	}
	f.join(g)
	return true
}

func (f *fairQueue) join(g *Group) {
	if g.parent != nil {
		if !g.listed.Load() {
			g.listed.Store(true)
		}
		f.addServer(g)
	}
	for s := range g.path {
		s.beginTurn()
	}
}

func (f *fairQueue) addServer(g *Group) {
	for s := range g.path {
		s.servers++
	}
	f.refile(g)
}

func (f *fairQueue) removeServer(g *Group) {
	for s := range g.path {
		s.servers--
		if s.servers == 0 && !s.isOwn() && s.group.listed.Load() {
			s.group.relist()
		}
	}
	f.refile(g)
}

// renew charges g and reports whether the caller should go on serving it.
func (f *fairQueue) renew(g *Group, cpu, now int64) bool {
	if f.active.Load() == 0 {
		return true
	}
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, cpu, now, withProcessor)
	for a := range g.lineage {
		if most := a.limits.Load().MaxProcs; a.paused() || most > 0 && a.share.servers > most {
			return false
		}
	}
	c := g.rt.newChoice(nil)
	for s := range g.path {
		s.clamp()
		if rival, _ := c.best(s.level, s); rival != nil && rival.vtime < s.vtime || !c.entitled(s) {
			return false
		}
	}
	for s := range g.path {
		s.beginTurn()
		s.forgiven = false
	}
	return true
}

// leave charges g for a turn that has ended.
func (f *fairQueue) leave(g *Group, cpu, now int64) {
	if f.active.Load() == 0 {
		return
	}
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, cpu, now, withProcessor)
	for s := range g.path {
		s.since, s.forgiven = s.level.aging.clock, s.forgiven && s.loose > 0
	}
	if g.parent != nil {
		g.lengthy = g.lengthy && (cpu == 0 || g.share.loose > 0)
		f.removeServer(g)
	}
}

// bill charges g for time that is part of no turn's account. It may be a refund. The caller
// owes a wake, in case a pause has begun.
func (f *fairQueue) bill(g *Group, cpu, now int64, how spending) {
	if cpu == 0 || g.parent == nil && f.active.Load() == 0 {
		return
	}
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, cpu, now, how)
	f.refile(g)
}

// chargeIdle counts against g's share, and not its caps, time for which it has kept a processor
// from others without computing.
func (f *fairQueue) chargeIdle(g *Group, idle int64) {
	if idle == 0 || f.active.Load() == 0 {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for s := range g.path {
		s.charge(idle)
	}
}

func (f *fairQueue) charge(g *Group, cpu, now int64, how spending) {
	overran := cpu >= monitorTick && g.preempts() // the monitor bills an overrun by the tick
	for s := range g.path {
		s.overran = s.overran || overran
		s.charge(cpu)
	}
	for a := range g.lineage {
		a.spend(cpu, now, how)
	}
}
