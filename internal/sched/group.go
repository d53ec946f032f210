package sched

import (
	"context"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// RootName is the name of a runtime's own group.
const RootName = "root"

// Limits are what a group, with its descendants, may have of the processors. Weight is
// positive; for the others, zero is no limit.
type Limits struct {
	Weight   int
	MaxCPU   float64
	MaxProcs int
	Preempt  bool
}

// A Group is a set of tasks that are queued, limited and accounted together. Groups form a
// tree, under the root group.
type Group struct {
	// Fixed before the group's first task.
	Name    string
	OnPanic func(Recovered)
	Owner   interface{ Name() string } // what stands for it in package gmp
	Object  *Object                    // what operations on it touch
	rt      *Runtime
	parent  *Group
	id      uint32
	labels  context.Context

	// Seldom written. Anyone reads them, with no lock.
	lanes      atomics.Pointer[[]*lane] // replaced, never changed
	listed     atomics.Bool             // the fair queue knows that it may have work
	atLimit    atomics.Bool             // it may not have another processor now
	closed     atomics.Bool
	removed    atomics.Bool             // from the runtime's groupSet, under whose lock it is written
	limits     atomics.Pointer[Limits]  // written under the fair queue's lock
	indebted   atomics.Bool             // likewise; see group_withhold.go
	favoured   atomics.Pointer[[]*Task] // see inherit.go
	favourFrom atomics.Int64
	unyielding atomics.Int32 // tasks within NoYield, in its subtree, if it has a cap
	armed      atomics.Int32 // its Callbacks, if it is nested

	_      cacheLine
	global globalQueue
	_      cacheLine

	// Under the fair queue's lock.
	share   share
	inner   *level // where its children and its own tasks compete; nil if it has had no child
	lengthy bool   // its next task may well overrun; see group_loose.go
	ration  ration
	repaid  int64 // running time that was counted as the root group's

	family  family              // under the groupSet's lock
	blocked atomics.Int32       // its tasks in the detachedSet
	cpu     atomics.NativeInt64 // CPU time that no lane has counted
	duty    duty
}

// Runtime returns the runtime that g is part of.
func (g *Group) Runtime() *Runtime { return g.rt }

// lineage yields g and its ancestors, but for the root group, which has no limits.
func (g *Group) lineage(yield func(*Group) bool) {
	for ; g.parent != nil && yield(g); g = g.parent {
	}
}

// inherits reports whether the limits of g or of an ancestor are of some kind.
func (g *Group) inherits(kind func(*Limits) bool) bool {
	for a := range g.lineage {
		if kind(a.limits.Load()) {
			return true
		}
	}
	return false
}

// limited reports whether g, or an ancestor, may not have another processor now.
func (g *Group) limited() bool {
	for a := range g.lineage {
		if a.atLimit.Load() {
			return true
		}
	}
	return false
}

func (g *Group) allLanes() []*lane { return *g.lanes.Load() }

// laneOn returns g's lane on p, whose lock the caller holds, making it if need be.
func (g *Group) laneOn(p *processor) *lane {
	for _, l := range g.allLanes() {
		if l.p == p { // from before g was removed and restored
			return l
		}
	}
	l := newLane(p, g)
	atomics.Made(l)
	for {
		old := g.lanes.Load()
		grown := append(slices.Clip(*old), l)
		if g.lanes.CompareAndSwap(old, &grown) {
			return l
		}
	}
}

// SetLimits takes effect within a turn, given a scheduling point.
func (g *Group) SetLimits(limits Limits) {
	f, now := &g.rt.fair, g.rt.now()
	f.mu.Lock()
	recapped := limits.rate() != g.limits.Load().rate()
	g.setLimits(limits)
	if tr := g.rt.tracer.Load(); tr != nil {
		g.describe(tr.record)
	}
	if recapped {
		g.forgetDebt(now)
	}
	g.updateAtLimit()
	wasPaused := recapped && g.ration.pause.Remove()
	f.unlock()
	if wasPaused {
		g.resume(now)
	}
	g.rt.wakeIfNeeded()
}

// setLimits needs the fair queue's lock.
func (g *Group) setLimits(limits Limits) {
	g.limits.Store(&limits)
	if g.parent == nil {
		g.inner.own.weight = limits.Weight
	}
	g.share.weight = limits.Weight
	if limits.Preempt || isWholeProgram() {
		g.rt.preemptive.Store(true)
	}
}
