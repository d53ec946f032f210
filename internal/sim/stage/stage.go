// Package stage runs tasks one step at a time, in the order and on the clock that its
// user chooses. It is the sched.Director behind gmptest and "gmp test".
package stage

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"runtime/pprof"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched"
)

// A Stage is a runtime that makes no decisions. The goroutine that made it is its
// director, who says which task takes the next step and what time it is. Unless
// noted, only the director calls its methods.
type Stage struct {
	// Choose makes the running actor's random choices.
	Choose func(n int) int
	// OnPanic is called on the stack that panicked, except during Clear.
	OnPanic func(sched.Recovered)
	// Locate says whether to record Actor.Calls, which is slow.
	Locate bool

	stepper  *sched.Stepper
	actors   []*Actor // by ID, from 1
	arrived  []*Actor
	current  *Actor
	clearing bool
	clock    atomic.Int64
	watches  []*contextWatch
	chores   []chore
	awaited  []uintptr // see AwaitedOutside

	label     string
	intrusion atomic.Pointer[Intrusion]
	jammed    chan struct{}
}

// hooks is a Stage as the scheduler sees it.
type hooks struct{ *Stage }

// An Actor is a task on a stage.
type Actor struct {
	ID            int
	Name          string
	State         ActorState
	Op            sched.Op      // what it will do next, or is waiting in
	Object        *sched.Object // what it will do that to; nil if several or none
	Target        *sched.Group  // the group that Op is on, if any
	Cause         int           // the actor that last started or woke it, or 0 for a timer or a context
	GaveUp        bool          // its latest step tried for a lock and went on without it
	Calls         []uintptr
	sched.NewTask // what it was started with

	task      *sched.Task
	inOneStep int
	earlier   *sched.Object // of the operation before, since Cond.Wait parks after an Unlock
	ops       int           // during Clear
}

// An ActorState says what an actor's next step would be.
type ActorState uint8

const (
	Unstarted ActorState = iota
	AtPoint              // at the scheduling point before Op
	Waiting              // parked in Op, so it can take no step
	Woken                // about to go on with Op
	Ended
)

var stagesMade atomic.Uint64

// New makes the caller the director of an empty stage. Close must follow.
// With ownGoroutines it is slower, but cannot jam.
func New(ownGoroutines bool) *Stage {
	s := &Stage{jammed: make(chan struct{}), label: fmt.Sprint(stagesMade.Add(1))}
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

// Add makes an actor of fn.
func (s *Stage) Add(fn func()) { hooks{s}.Spawned(sched.NewTask{Fn: fn}, sched.DirectorTicket) }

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

func (s hooks) Spawned(n sched.NewTask, by sched.Ticket) {
	if s.admits(0, by) {
		a := &Actor{ID: len(s.actors) + 1, NewTask: n}
		if n.Starter {
			a.Object, a.Target = n.Group.Object, n.Group
		}
		s.actors = append(s.actors, a)
		s.arrive(a, by)
	}
}

func (s hooks) Readied(t, by sched.Ticket) {
	// A task with no ID was unwound by an earlier Clear, from a wait on something that has outlived it.
	if id := int(t.ID()); s.admits(id, by) && id != 0 {
		a := s.actors[id-1]
		a.State = Woken
		s.arrive(a, by)
	}
}

func (s *Stage) admits(actor int, by sched.Ticket) bool {
	if by == 0 {
		s.intrude(actor, "was started or woken by a goroutine, or a task, that is not part of the run")
		return false
	}
	return !s.clearing
}

func (s *Stage) arrive(a *Actor, by sched.Ticket) {
	a.Cause = 0
	if by != sched.DirectorTicket {
		a.Cause = int(by.ID())
	}
	s.arrived = append(s.arrived, a)
}

// Step runs a until its next scheduling point, or until it parks or ends. Settle must follow.
func (s *Stage) Step(a *Actor) {
	s.current, a.State, a.GaveUp = a, Waiting, false
	t, why := s.stepper.Step(a.ID, a.task, a.NewTask)
	s.current, a.task = nil, t
	if t == nil {
		a.State = Ended
	} else if a.State == Waiting && a.Op != why {
		a.Op, a.Object, a.Target = why, nil, nil
		if why == sched.OpCondWait {
			a.Object = a.earlier
		}
	}
	s.pollContexts()
}

func (s hooks) GaveUp() {
	if s.current != nil {
		s.current.GaveUp = true
	}
}

func (s hooks) Choose(n int) int {
	if s.clearing {
		return rand.IntN(n)
	}
	return s.Stage.Choose(n)
}

func (s hooks) Panicked(v sched.Recovered) {
	if !s.clearing {
		s.OnPanic(v)
	}
}

// InOneStep calls f as part of the caller's present step, unless it has to wait.
func (s *Stage) InOneStep(f func()) {
	a := s.current
	a.inOneStep++
	defer func() { a.inOneStep-- }()
	f()
}

const maxOpsInOneStep = 1 << 16

// clearingOps is how many operations an actor that is being unwound may make in
// its deferred calls before it is unwound again. Guessed.
const clearingOps = 1000

func (s hooks) Point(t *sched.Task, op sched.Op, on *sched.Object) { s.point(t, op, on, nil) }

func (s *Stage) point(t *sched.Task, op sched.Op, on *sched.Object, target *sched.Group) {
	if t.Ticket() == sched.DirectorTicket {
		return
	}
	a := s.current
	a.ops++
	if s.clearing && a.ops < clearingOps {
		return
	}
	a.State, a.Op, a.Object, a.earlier = AtPoint, op, on, a.Object
	a.Target = target
	if name, named := t.Name(); named {
		a.Name = name
	}
	if s.Locate {
		a.Calls = callers()
	}
	if a.inOneStep > 0 && a.ops%maxOpsInOneStep != 0 { // all but rarely, or a loop that waits would never end
		a.State = Waiting
		return
	}
	t.Park(op)()
	t.Resume()
}

// Clear ends every actor, timer and runtime, and turns the clock back. An actor that has
// started is unwound as by Goexit, and again whenever a deferred call would wait.
func (s *Stage) Clear() {
	s.clearing = true
	for _, a := range s.actors {
		for a.task != nil {
			a.ops = 0
			s.stepper.Unwind(a.task)
			s.Step(a)
		}
	}
	s.clearing = false
	clear(s.actors)
	s.actors, s.arrived = s.actors[:0], s.arrived[:0]
	s.awaited = nil
	s.clearWaits()
	s.stepper.Reset()
}

// Close clears s and ends its stacks.
func (s *Stage) Close() {
	s.Clear()
	s.stepper.Close()
}

func callers() []uintptr {
	pcs := make([]uintptr, 32)
	return pcs[:runtime.Callers(4, pcs)]
}
