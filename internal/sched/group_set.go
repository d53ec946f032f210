package sched

import (
	"context"
	"runtime/pprof"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// A groupSet is a runtime's groups. Its lock comes before all the spin locks.
type groupSet struct {
	mu        atomics.Mutex
	all       []*Group
	made      uint32
	removed   Usage // the totals of groups that are gone
	busy      int   // the index in all at which anyHasTasks last stopped
	anyClosed atomics.Bool
	watches   idleWatches
}

// A family is a group's place in the groupSet.
type family struct {
	index    int // in all
	children map[*Group]struct{}
	departed *GroupStats // the totals of descendants that are gone, if any
	traced   cpuMark
}

// NewGroup adds a child to g, unless the runtime is closing and t, the caller, is not
// one of its tasks.
func (g *Group) NewGroup(t *Task, name string, limits Limits) (*Group, error) {
	if rt := g.rt; rt.closing.Load() && (t == nil || t.group.rt != rt) {
		return nil, ErrClosed
	}
	return g.newChild(name, limits), nil
}

func (g *Group) newChild(name string, limits Limits) *Group {
	child := g.rt.newGroup(g, name, limits)
	child.OnPanic = g.OnPanic
	g.rt.grouped.Store(true)
	return child
}

// newGroup makes the root group if there is no parent.
func (rt *Runtime) newGroup(parent *Group, name string, limits Limits) *Group {
	g := &Group{
		Name:    name,
		OnPanic: rt.cfg.OnPanic,
		rt:      rt,
		parent:  parent,
		labels:  pprof.WithLabels(context.Background(), pprof.Labels("gmp.group", name)),
	}
	atomics.Made(g)
	g.global.mu.rank = rankGlobalQueue
	g.lanes.Store(new([]*lane))
	g.ration.pause.Value = g
	rt.fair.add(g, limits)
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	g.id = rt.groups.made
	rt.groups.made++
	rt.groups.add(g)
	return g
}

// add needs s.mu.
func (s *groupSet) add(g *Group) {
	if parent := g.parent; parent != nil && parent.parent != nil {
		s.restore(parent)
		if parent.family.children == nil {
			parent.family.children = map[*Group]struct{}{}
		}
		parent.family.children[g] = struct{}{}
	}
	g.family.index = len(s.all)
	s.all = append(s.all, g)
	if tr := g.rt.tracer.Load(); tr != nil {
		tr.nameGroup(g)
		g.describe(tr.record)
		g.markCPU()
	}
}

// subtree yields g and its descendants. It needs the groupSet's lock.
func (g *Group) subtree(yield func(*Group) bool) { g.walk(yield) }

func (g *Group) walk(yield func(*Group) bool) (more bool) {
	if !yield(g) {
		return false
	}
	for child := range g.family.children {
		if !child.walk(yield) {
			return false
		}
	}
	return true
}

// anyHasTasks needs s.mu. It begins with the group that had some last time, so that asking
// again and again during a shutdown does not cost a pass over all of them each time.
func (s *groupSet) anyHasTasks() bool {
	for range s.all {
		s.busy %= len(s.all)
		if s.all[s.busy].hasTasks() {
			return true
		}
		s.busy++
	}
	return false
}

// hasTasks reports false only if, at some instant during the call, g had no live task. It
// counts those that have ended before those that have begun, so a task that moves between
// lanes meanwhile cannot be counted out and not in.
func (g *Group) hasTasks() bool {
	completed := g.completed()
	return g.spawned() != completed
}

func (g *Group) completed() (n uint64) {
	for _, l := range g.allLanes() {
		n += l.lockedCounts().Completed
	}
	return n
}

func (g *Group) spawned() (n uint64) {
	for _, l := range g.allLanes() {
		n += l.lockedCounts().Spawned
	}
	g.global.mu.spin.Lock() // and not the counted lock: this is no cost of scheduling
	defer g.global.mu.spin.Unlock()
	return n + g.global.spawned
}

func (l *lane) lockedCounts() Counts {
	l.p.mu.Lock()
	defer l.p.mu.Unlock()
	return l.counts
}

// Close makes g refuse new work. The runtime forgets it after its last task and child.
func (g *Group) Close() {
	g.closed.Store(true)
	g.rt.groups.anyClosed.Store(true)
	g.rt.wakeMonitor()
}

// CloseIfIdle closes g and forgets it at once, unless it has a task, a timer, a child or a debt.
// The caller sees to it that no job is being started there.
func (g *Group) CloseIfIdle() bool {
	if g.inDebt() || g.armed.Load() > 0 {
		return false
	}
	set := &g.rt.groups
	set.mu.Lock()
	defer set.mu.Unlock()
	removed := g.removed.Load() || set.tryRemove(g)
	if removed {
		g.closed.Store(true)
	}
	return removed
}

// Closed reports whether g has been closed.
func (g *Group) Closed() bool { return g.closed.Load() }

// Removed reports whether the runtime has forgotten g.
func (g *Group) Removed() bool {
	g.rt.groups.mu.Lock()
	defer g.rt.groups.mu.Unlock()
	return g.removed.Load()
}

func (rt *Runtime) removeClosedGroups() {
	set := &rt.groups
	if !set.anyClosed.Swap(false) {
		return
	}
	set.mu.Lock()
	defer set.mu.Unlock()
	for _, g := range slices.Backward(set.all) { // a removal disturbs only what comes later
		if g.closed.Load() && !set.tryRemove(g) {
			set.anyClosed.Store(true)
		}
	}
}

// tryRemove needs s.mu. A timer may be about to start a task in g: it locks a lane, and then
// looks at removed. We set that, and then lock every lane. So either hasTasks sees the task,
// or the timer sees removed, and waits for our lock to restore g.
//
// A task that ends with no processor is counted out before its machine closes its account, so
// it may still count as blocked.
func (s *groupSet) tryRemove(g *Group) bool {
	g.removed.Store(true)
	if len(g.family.children) > 0 || g.hasTasks() || g.listed.Load() || g.blocked.Load() > 0 {
		g.removed.Store(false)
		return false
	}
	for _, l := range g.allLanes() {
		l.p.mu.Lock()
		delete(l.p.lanes, g)
		l.p.mu.Unlock()
	}
	last := s.all[len(s.all)-1]
	s.all[g.family.index], last.family.index = last, g.family.index
	s.all = slices.Delete(s.all, len(s.all)-1, len(s.all))
	s.removed.add(g.Usage())
	if tr := g.rt.tracer.Load(); tr != nil {
		tr.recordCPU(g)
	}
	if home := &g.parent.family; home.children != nil {
		delete(home.children, g)
		if home.departed == nil {
			home.departed = new(GroupStats)
		}
		home.departed.add(g.members().sum())
	}
	return true
}

// restore brings back a group that was closed and removed, so that a timer's function runs
// with its limits, accounts and panic handler. It will be removed again.
func (g *Group) restore() {
	set := &g.rt.groups
	set.mu.Lock()
	defer set.mu.Unlock()
	set.restore(g)
}

func (s *groupSet) restore(g *Group) {
	if !g.removed.Load() {
		return
	}
	s.removed.subtract(g.Usage())
	s.add(g)
	if departed := g.parent.family.departed; departed != nil {
		departed.subtract(g.members().sum())
	}
	s.anyClosed.Store(true)
	g.removed.Store(false)
}
