package sched

import (
	"context"
	"runtime/pprof"
	"slices"
	"sync"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// RootName is the name of a runtime's own group.
const RootName = "root"

// Limits are what a group may have of the processors. Weight is positive; for the
// others, zero is no limit.
type Limits struct {
	Weight   int
	MaxCPU   float64
	MaxProcs int
}

// A Group is a set of tasks that are queued, limited and accounted together.
type Group struct {
	Name    string
	OnPanic func(Recovered) // set before the group's first task

	rt      *Runtime
	id      uint32
	labels  context.Context
	lanes   atomics.Pointer[[]*lane] // replaced, never changed
	listed  atomics.Bool             // the fair queue knows that it may have work
	atLimit atomics.Bool             // it may not have another processor now
	capped  atomics.Bool
	closed  atomics.Bool
	removed atomics.Bool // from the runtime's groupSet, under whose lock it is written

	_       cacheLine
	global  globalQueue
	_       cacheLine
	share   share
	blocked int // its tasks in the detachedSet; guarded by rt.mu
}

// Runtime returns the runtime that g is part of.
func (g *Group) Runtime() *Runtime { return g.rt }

func (g *Group) allLanes() []*lane { return *g.lanes.Load() }

// laneOn returns g's lane on p, whose lock the caller holds, making it if need be.
func (g *Group) laneOn(p *processor) *lane {
	for _, l := range g.allLanes() {
		if l.p == p { // from before g was removed and restored
			return l
		}
	}
	l := newLane(p, g)
	for {
		old := g.lanes.Load()
		grown := append(slices.Clip(*old), l)
		if g.lanes.CompareAndSwap(old, &grown) {
			return l
		}
	}
}

// A groupSet is a runtime's groups. Its lock comes before all the spin locks.
type groupSet struct {
	mu        sync.Mutex
	all       []*Group
	made      uint32
	removed   Usage // the totals of groups that are gone
	busy      int   // the index in all at which anyHasTasks last stopped
	anyClosed atomics.Bool
}

// NewGroup adds a group, unless the runtime is closing and t, the caller, is not
// one of its tasks.
func (rt *Runtime) NewGroup(t *Task, name string, limits Limits) (*Group, error) {
	if rt.closing.Load() && (t == nil || t.group.rt != rt) {
		return nil, ErrClosed
	}
	return rt.newGroup(name, limits), nil
}

func (rt *Runtime) newGroup(name string, limits Limits) *Group {
	g := &Group{
		Name:    name,
		OnPanic: rt.cfg.OnPanic,
		rt:      rt,
		labels:  pprof.WithLabels(context.Background(), pprof.Labels("gmp.group", name)),
	}
	g.global.mu.rank = rankGlobalQueue
	g.lanes.Store(new([]*lane))
	g.share.limits = limits
	g.capped.Store(limits.MaxCPU > 0)
	g.share.pause.Value = g
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	g.id = rt.groups.made
	rt.groups.made++
	rt.groups.add(g)
	return g
}

// add needs s.mu.
func (s *groupSet) add(g *Group) {
	s.all = append(s.all, g)
	if tr := g.rt.tracer.Load(); tr != nil {
		tr.nameGroup(g)
	}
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
	var completed, spawned uint64
	for _, l := range g.allLanes() {
		completed += l.lockedCounts().Completed
	}
	for _, l := range g.allLanes() {
		spawned += l.lockedCounts().Spawned
	}
	g.global.mu.spin.Lock() // and not the counted lock: this is no cost of scheduling
	defer g.global.mu.spin.Unlock()
	return spawned+g.global.spawned != completed
}

func (l *lane) lockedCounts() Counts {
	l.p.mu.Lock()
	defer l.p.mu.Unlock()
	return l.counts
}

// Close makes g refuse new work. The runtime forgets it after its last task.
func (g *Group) Close() {
	g.closed.Store(true)
	g.rt.groups.anyClosed.Store(true)
	g.rt.wakeMonitor()
}

// Closed reports whether Close has been called.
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
	set.all = slices.DeleteFunc(set.all, func(g *Group) bool {
		if !g.closed.Load() {
			return false
		}
		if g.tryRemove() {
			set.removed.add(g.Usage())
			return true
		}
		set.anyClosed.Store(true)
		return false
	})
}

// tryRemove needs the groupSet's lock. A timer may be about to start a task in g: it locks
// a lane, and then looks at removed. We set that, and then lock every lane. So either
// hasTasks sees the task, or the timer sees removed, and waits for our lock to restore g.
func (g *Group) tryRemove() bool {
	g.removed.Store(true)
	if g.hasTasks() || g.listed.Load() {
		g.removed.Store(false)
		return false
	}
	for _, l := range g.allLanes() {
		l.p.mu.Lock()
		delete(l.p.lanes, g)
		l.p.mu.Unlock()
	}
	return true
}

// restore brings back a group that was closed and removed, so that a timer's function runs
// with its limits, accounts and panic handler. It will be removed again.
func (g *Group) restore() {
	set := &g.rt.groups
	set.mu.Lock()
	defer set.mu.Unlock()
	if g.removed.Load() {
		set.removed.subtract(g.Usage())
		set.add(g)
		set.anyClosed.Store(true)
		g.removed.Store(false)
	}
}
