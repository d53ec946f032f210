package sched

import (
	"context"
	"fmt"
	"math"
	"runtime/pprof"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/spare"
)

// A Stage is a runtime that makes no decisions. It has one machine, whose base
// is the goroutine that made it: the director, who says which task takes the next
// step and what time it is. Unless noted, only the director calls its methods.
//
// To its tasks, it looks as if their processor had just been handed off, always.
// So with no test on any fast path, every scheduling point reaches attend, every
// park goes to the base, and whatever becomes runnable goes through inject.
type Stage struct {
	// Choose makes the running actor's random choices.
	Choose func(n int) int
	// OnPanic is called on the stack that panicked, except during Clear.
	OnPanic func(Recovered)
	// Locate says whether to record Actor.Calls, which is slow.
	Locate bool

	m        *machine
	director Task
	actors   []*Actor // by ID, from 1
	arrived  []*Actor
	current  *Actor
	clearing bool
	clock    atomic.Int64
	watches  []*contextWatch

	label     string
	intrusion atomics.Pointer[Intrusion]
	jammed    chan struct{}
}

// An Actor is a task on a stage.
type Actor struct {
	ID     int
	Name   string
	State  ActorState
	Op     Op      // what it will do next, or is waiting in
	Object *Object // what it will do that to; nil if several or none
	Cause  int     // the actor that last started or woke it, or 0 for a timer or a context
	GaveUp bool    // its latest step tried for a lock and went on without it
	Calls  []uintptr
	Func   func() // what it was started with

	task     *Task
	unbroken int
	earlier  *Object // of the operation before, since Cond.Wait parks after an Unlock
	ops      int     // during Clear
}

// An ActorState says what an actor's next step would be.
type ActorState uint8

const (
	Unstarted ActorState = iota
	Poised               // at the scheduling point before Op
	Waiting              // parked in Op, so it can take no step
	Woken                // about to go on with Op
	Ended
)

const (
	directorTicket = Ticket(math.MaxUint64)
	stagePolicy    = "explored"
)

var stagesMade atomics.Uint64

// NewStage makes the caller the director of an empty stage. Close must follow.
// With ownGoroutines it is slower, but cannot jam.
func NewStage(ownGoroutines bool) *Stage {
	rt := newRuntime(Config{Parts: Parts{LocalQueues: true}, Policy: stagePolicy, Procs: 1, QueueSize: 1})
	if ownGoroutines {
		rt.kind = engine.Goroutine
	}
	p := newProcessor(rt, 0)
	rt.procs.Store(&[]*processor{p})
	s := &Stage{m: rt.newMachine(), jammed: make(chan struct{}), label: fmt.Sprint(stagesMade.Add(1))}
	rt.stage = s
	rt.HoldClock(&s.clock)
	rt.root.labels = pprof.WithLabels(context.Background(), pprof.Labels(stageLabel, s.label))
	rt.root.OnPanic = func(v Recovered) {
		if !s.clearing {
			s.OnPanic(v)
		}
	}
	p.lane = p.laneOf(rt.root)
	s.m.p = p
	s.m.alarm.Publish(ringing)
	s.m.base.Adopt(rt.kind)
	s.director = Task{m: s.m, rt: rt, lane: p.lane, group: rt.root, runIn: rt.root, ticket: directorTicket}
	tasks.Set(&s.director)
	return s
}

// Stage returns the stage that t is on, or nil. t may be nil or a guest.
func (t *Task) Stage() *Stage {
	if t == nil || t.rt == nil {
		return nil
	}
	return t.rt.stage
}

// Add makes an actor of fn.
func (s *Stage) Add(fn func()) { s.admit(entry{fn: fn}, directorTicket) }

// Actors returns every actor since Clear, in order of ID.
func (s *Stage) Actors() []*Actor { return s.actors }

// Current returns the actor that is taking a step. Actors may call it.
func (s *Stage) Current() *Actor { return s.current }

// Arrivals returns the actors that have been added or woken since the last call.
func (s *Stage) Arrivals() []*Actor {
	arrived := s.arrived
	s.arrived = arrived[:0]
	return arrived
}

// admit takes the place of every run queue. Anyone may call it.
func (s *Stage) admit(e entry, by Ticket) {
	var a *Actor
	switch id := int(e.ticket.ID()); {
	case by == 0:
		s.intrude(id, "was started or woken by a goroutine, or a task, that is not part of the run")
		return
	case s.clearing:
		return
	case e.task == nil:
		a = &Actor{ID: len(s.actors) + 1, Func: e.fn}
		s.actors = append(s.actors, a)
	case id == 0: // unwound by an earlier Clear, from a wait on something that has outlived it
		return
	default:
		a = s.actors[id-1]
		a.State = Woken
	}
	if a.Cause = 0; by != directorTicket {
		a.Cause = int(by.ID())
	}
	s.arrived = append(s.arrived, a)
}

// Step runs a until its next scheduling point, or until it parks or ends.
func (s *Stage) Step(a *Actor) {
	m := s.m
	e := entry{task: a.task, ticket: Ticket(a.ID) << originBits}
	if a.State == Unstarted {
		e.fn = a.Func
	}
	s.current, m.fuel = a, 0
	a.State, a.GaveUp = Waiting, false
	m.run(e)
	m.p.mu.Lock()
	t := m.p.running
	s.current, m.p.running = nil, nil
	m.p.mu.Unlock()
	if t.ticket == 0 {
		a.State, a.task = Ended, nil
	} else if a.task = t; a.State == Waiting && a.Op != t.waitsOn {
		if a.Op, a.Object = t.waitsOn, nil; a.Op == OpCondWait {
			a.Object = a.earlier
		}
	}
	s.pollContexts()
}

// GiveUp notes that t's attempt on a lock has failed. t may be nil.
func (t *Task) GiveUp() {
	if s := t.Stage(); s != nil && s.current != nil {
		s.current.GaveUp = true
	}
}

// Unbroken calls f as part of the caller's present step, unless it has to wait.
func (s *Stage) Unbroken(f func()) {
	a := s.current
	a.unbroken++
	defer func() { a.unbroken-- }()
	f()
}

const unbrokenOps = 1 << 16

// cue is a scheduling point.
func (s *Stage) cue(t *Task, op Op, on *Object) {
	a := s.current
	if t == &s.director {
		return
	}
	if a.ops++; s.clearing && a.ops < clearingOps {
		return
	}
	a.State, a.Op, a.Object, a.earlier = Poised, op, on, a.Object
	if t.name != nil {
		a.Name = t.name.text
	}
	if s.Locate {
		a.Calls = callers()
	}
	if a.unbroken > 0 && a.ops%unbrokenOps != 0 { // all but rarely, or a loop that waits would never end
		a.State = Waiting
		return
	}
	t.Park(op)()
	t.Resume()
}

// Clear ends every actor and timer, and turns the clock back. An actor that has
// started is unwound as by Goexit, and again whenever a deferred call would wait.
func (s *Stage) Clear() {
	s.clearing = true
	for _, a := range s.actors {
		for a.task != nil {
			t := a.task
			t.timer.Remove()
			t.Spares, a.ops = spare.Set{}, 0 // its waiters are still queued
			t.stack.Doom()
			s.Step(a)
		}
	}
	s.clearing = false
	clear(s.actors)
	s.actors, s.arrived = s.actors[:0], s.arrived[:0]
	s.clearWaits()
	if rt := s.m.rt; rt.stacks.wasted.Load() >= retireBatch {
		rt.retireStacks(rt.stacks.takeSpent())
	}
}

// Close clears s and ends its stacks.
func (s *Stage) Close() {
	s.Clear()
	tasks.Set(nil)
	rt := s.m.rt
	if pl := rt.poller.Load(); pl != nil {
		pl.Close()
	}
	rt.retireAllStacks()
}
