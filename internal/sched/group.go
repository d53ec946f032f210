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

// Limits are a group's claim on the processors. Weight is positive; for the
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

	rt     *Runtime
	id     uint32
	labels context.Context
	lanes  atomics.Pointer[[]*lane] // replaced, never changed
	listed atomics.Bool             // the fair queue knows that it may have work
	barred atomics.Bool             // it may not have another processor now
	capped atomics.Bool
	closed atomics.Bool

	removed bool // written with the world stopped

	_       cacheLine
	global  globalQueue
	_       cacheLine
	share   share
	blocked int // its tasks in the detachedSet; guarded by rt.mu
}

// Runtime returns the runtime that g is part of.
func (g *Group) Runtime() *Runtime { return g.rt }

func (g *Group) allLanes() []*lane { return *g.lanes.Load() }

func (g *Group) addLane(l *lane) {
	for {
		old := g.lanes.Load()
		grown := append(slices.Clip(*old), l)
		if g.lanes.CompareAndSwap(old, &grown) {
			return
		}
	}
}

// A groupSet is a runtime's groups. Its lock comes before all the spin locks.
type groupSet struct {
	mu        sync.Mutex
	all       []*Group
	made      uint32
	removed   Usage // the totals of groups that are gone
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
	rt.groups.all = append(rt.groups.all, g)
	g.id = rt.groups.made
	rt.groups.made++
	if tr := rt.tracer.Load(); tr != nil {
		tr.nameGroup(g)
	}
	return g
}

// Close makes g refuse new work. The runtime forgets it after its last task.
func (g *Group) Close() {
	g.closed.Store(true)
	g.rt.groups.anyClosed.Store(true)
	g.rt.pokeMonitor()
}

// Closed reports whether Close has been called.
func (g *Group) Closed() bool { return g.closed.Load() }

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

func (g *Group) tryRemove() (removed bool) {
	if g.listed.Load() {
		return false
	}
	g.rt.stopTheWorld(func() {
		u := g.global.usage()
		for _, l := range g.allLanes() {
			u.addLane(l)
		}
		if removed = u.Spawned == u.Completed && !g.listed.Load(); removed {
			g.removed = true
			for _, l := range g.allLanes() {
				delete(l.p.lanes, g)
			}
		}
	})
	return removed
}
