// Package stage runs tasks one step at a time, in the order and on the clock that its
// user chooses. It is the sched.Director behind gmptest and "gmp test".
//
// gmptest clears its stage after each schedule. A test binary has one that lasts as long as
// the process, on which tasks outlive schedules (cohort.go).
package stage

import (
	"context"
	"fmt"
	"runtime/pprof"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// A Stage is a runtime that makes no decisions. The goroutine that made it is its
// director, who says which task takes the next step and what time it is. Unless
// noted, only the director calls its methods, or an actor in its step.
type Stage struct {
	// Choose makes the running actor's random choices.
	Choose func(n int) int
	// OnPanic is called on the stack that panicked, unless that is being unwound.
	OnPanic func(sched.Recovered)
	// OnIntrusion, if set, makes the stage a lasting one. It is told when an actor of the present
	// schedule deals with the outside, which may then start and wake actors: see Admit.
	OnIntrusion func(a *Actor, what string)
	// BeforeStep, if set, is called by an actor as it goes on from a scheduling point.
	BeforeStep func()
	// Locate says whether to fill in Actor.Located, which is slow.
	Locate bool
	// Ordered has the race detector see each step as following the one before.
	Ordered bool
	// CheckRaces is called after each step, if there is a detector.
	CheckRaces func(*Actor)
	// Disturbed is set when an actor that is older than the latest Mark ends.
	Disturbed bool

	stepper  *sched.Stepper
	slots    []*Actor // the live actors, by the IDs of their tickets, from 1
	free     []int    // slots; only a lasting stage uses one twice
	serials  int
	marked   int      // serials, at the latest Mark
	actors   []*Actor // those of the present schedule, by ID, from 1
	arrived  []*Actor
	offstage []*Actor // runnable, and not of the present schedule
	cohort   *Cohort
	current  *Actor
	lineage  lineage // of the actors that are started now
	clearing bool

	clock      atomic.Int64
	outerNow   int64                     // what that read, while it shows a bubble's time
	origin     atomic.Pointer[time.Time] // when that read zero
	watches    []*contextWatch
	conditions []condition
	chores     []chore
	bubbles    []*Bubble
	armedAt    map[*sched.Callback][]uintptr // if Locate is set

	everything byte      // see FollowAll
	awaited    []uintptr // see AwaitedOutside
	label      string
	intrusion  atomic.Pointer[Intrusion]
	inbox      inbox
	jammed     chan struct{}
}

// hooks is a Stage as the scheduler sees it.
type hooks struct{ *Stage }

var stagesMade atomic.Uint64

// New makes the caller the director of an empty stage. Close must follow.
// With ownGoroutines it is slower, but cannot jam.
func New(ownGoroutines bool) *Stage {
	s := &Stage{jammed: make(chan struct{}), label: fmt.Sprint(stagesMade.Add(1))}
	s.inbox.waiting = make(chan struct{}, 1)
	s.origin.Store(&epoch)
	labels := pprof.WithLabels(context.Background(), pprof.Labels(stageLabel, s.label))
	s.stepper = sched.NewStepper(hooks{s}, &s.clock, labels, ownGoroutines)
	return s
}

// Of returns the stage that t is on, or nil. t may be nil or a guest.
func Of(t *sched.Task) *Stage {
	h, _ := t.Director().(hooks)
	return h.Stage
}

// Current returns the stage that the caller is on, or nil.
func Current() *Stage { return Of(sched.Current()) }

// Lasting reports whether s has an OnIntrusion. Anyone may call it.
func (s *Stage) Lasting() bool { return s.OnIntrusion != nil }

// Add makes an actor of fn, in the present cohort.
func (s *Stage) Add(fn func()) *Actor {
	s.lineage = lineage{Cohort: s.cohort}
	return s.spawn(sched.NewTask{Fn: fn}, nil)
}

// Actors returns those of the present schedule, in order of ID.
func (s *Stage) Actors() []*Actor { return s.actors }

// Live yields every actor that has not ended.
func (s *Stage) Live(yield func(*Actor) bool) {
	for _, a := range s.slots {
		if a != nil && !yield(a) {
			return
		}
	}
}

// Current returns the actor that is taking a step, or nil between steps.
func (s *Stage) Current() *Actor { return s.current }

// Arrivals returns the actors of the schedule that have been added or woken since the last call.
func (s *Stage) Arrivals() []*Actor {
	arrived := s.arrived
	s.arrived = arrived[:0]
	return arrived
}

// Unwinding reports whether the steps are those of actors that are being ended.
func (s *Stage) Unwinding() bool { return s.clearing }

// HasArrivals reports whether Arrivals would return any.
func (s *Stage) HasArrivals() bool { return len(s.arrived) > 0 }

const byOutsider = "was started or woken by a goroutine, or a task, that is not part of the run"

func (s hooks) Spawned(n sched.NewTask, by sched.Ticket) {
	switch {
	case by == 0 && s.Lasting():
		s.post(func() {
			s.lineage = lineage{}
			s.spawn(n, nil)
		})
	case by == 0:
		s.intrude(0, byOutsider)
	case s.clearing:
		s.spawn(n, s.current).doomed = true
	default:
		s.spawn(n, s.current)
	}
}

func (s *Stage) spawn(n sched.NewTask, by *Actor) *Actor {
	s.serials++
	a := &Actor{Serial: s.serials, NewTask: n, lineage: s.lineage}
	if n.Starter {
		a.Object, a.Target = n.Group.Object, n.Group
	}
	if last := len(s.free) - 1; last >= 0 {
		a.slot, s.free = s.free[last], s.free[:last]
		s.slots[a.slot] = a
	} else {
		a.slot, s.slots = len(s.slots), append(s.slots, a)
	}
	if by != nil && s.Lasting() {
		a.Parent = by.Serial
		a.Origin = by.spawning
	}
	if s.Locate {
		s.locateStart(a, by)
	}
	if s.hasContexts() {
		s.startContext(a)
	}
	a.Cohort.add(1)
	a.Bubble.add(1)
	s.arrive(a, by)
	return a
}

func (s hooks) Readied(t, by sched.Ticket) {
	slot := int(t.ID()) - 1
	switch {
	case by == 0 && !s.Lasting():
		s.intrude(slot+1, byOutsider)
	case slot < 0: // it was unwound, from a wait on something that has outlived it
	case by == 0:
		s.post(func() {
			if a := s.slots[slot]; a != nil && a.State == Waiting {
				s.wake(a, nil)
				s.intrudeOn(a, byOutsider)
			}
		})
	default:
		s.wake(s.slots[slot], s.current)
	}
}

func (s *Stage) wake(a, by *Actor) {
	if a != nil && !a.doomed { // a frozen one has no slot
		a.State = Woken
		s.arrive(a, by)
		if c := a.Cohort; c != nil && c.OnReached != nil && by != nil && by.Cohort != c {
			c.OnReached()
		}
	}
}

// arrive is for an actor that has become runnable. It joins the schedule if it is of the present
// cohort, or has to do with an actor that has joined.
func (s *Stage) arrive(a, by *Actor) {
	a.Cause = 0
	if by != nil {
		a.Cause = by.ID
	}
	a.Bubble.noteBusy(a, true)
	if a.ID == 0 && !s.clearing && (s.cohort == nil || a.Cohort == s.cohort || a.Cause != 0) {
		s.actors = append(s.actors, a)
		a.ID = len(s.actors)
	}
	if a.ID == 0 {
		s.offstage = append(s.offstage, a)
	} else {
		s.arrived = append(s.arrived, a)
	}
}

// unwind ends the actors that are doomed. One that has started is unwound as by
// Goexit, and again whenever a deferred call would wait.
func (s *Stage) unwind() {
	s.clearing = true
	for again := true; again; {
		again = false
		for i := 0; i < len(s.slots); i++ {
			for a := s.slots[i]; a != nil && a.doomed && a.State != Ended; again = true {
				if a.ops = 0; a.task != nil {
					s.stepper.Unwind(a.task)
				} else {
					a.Fn = func() {} // so that its group counts it as completed
				}
				s.Step(a)
			}
		}
	}
	s.stepper.Unwound()
	s.clearing = false
}

// Clear ends every actor, timer and runtime, and turns the clock back.
func (s *Stage) Clear() {
	for a := range s.Live {
		a.doomed = true
	}
	s.unwind()
	clear(s.actors)
	s.slots, s.actors, s.arrived, s.offstage = s.slots[:0], s.actors[:0], s.arrived[:0], nil
	s.serials, s.awaited, s.armedAt = 0, nil, nil
	s.clearWaits()
	s.stepper.Reset()
}

// Close clears s and ends its stacks.
func (s *Stage) Close() {
	s.Clear()
	s.stepper.Close()
}
