package stage

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// An Actor is a task on a stage.
type Actor struct {
	ID     int // in the present schedule, or 0 if it is offstage
	Serial int // which no other actor has had since Clear
	Name   string
	State  ActorState
	Op     sched.Op      // what it will do next, or is waiting in
	Object *sched.Object // what it will do that to; nil if several or none
	Target *sched.Group  // the group that Op is on, if any
	Cause  int           // the actor that last started or woke it, or 0 for a timer or a context
	GaveUp bool          // its latest step tried for a lock and went on without it
	Located
	sched.NewTask // what it was started with
	lineage

	// These matter only on a lasting stage.
	Steps    int
	Loops    uint32          // for the facade to count in
	Parent   int             // the Serial of the actor that started it, or 0
	Origin   [8]uintptr      // the calls that did
	Awaited  []*sched.Object // while it is Waiting: see NoteChannel
	Aside    bool            // see StepAside
	Hidden   bool            // it is there only for the exploring, so no dump shows it
	OnSocket bool            // it is Waiting for one in memory
	IsTest   bool            // it runs the function of a test, or of a subtest

	task      *sched.Task
	context   race.Context
	yielded   int // Steps, when it last did
	slot      int
	spawning  [8]uintptr // see NoteSpawn
	goroutine uint64
	cond      *sched.Object // of its latest Cond.Wait, which parks only after the steps of an Unlock
	locks     int           // about how many it holds, if it has a Program
	ops       int           // while it is unwound
	doomed    bool          // it takes no more steps, but to be unwound
	leaving   bool          // see Dismiss
	awaiting  bool          // see Await
	fragile   bool          // its wait can be ended from outside its bubble
	busy      bool          // see Bubble
}

// A lineage is what an actor inherits from whoever starts it.
type lineage struct {
	Cohort  *Cohort
	Bubble  *Bubble
	Program *Program // nil for the test's own
	Test    string   // the name of the subtest, if it is in one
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

// Goroutine returns the number of a's goroutine in stack traces, or 0 before its first scheduling point.
func (a *Actor) Goroutine() uint64 { return a.goroutine }

// noteWait follows a step in which a has parked.
func (a *Actor) noteWait(why sched.Op) {
	if a.Op != why && !a.Aside {
		a.Op, a.Object, a.Target = why, nil, nil
		if why == sched.OpCondWait {
			a.Object, a.cond = a.cond, nil
		}
	}
	if a.Object != nil && a.Bubble == nil && a.Cohort != nil {
		a.Awaited = append(a.Awaited, a.Object)
	}
	a.Bubble.noteBusy(a, !a.blockedDurably())
}

// NoteSpawn says that t, the caller and an actor, is at a go statement.
func (s *Stage) NoteSpawn(t *sched.Task) {
	if s.current != nil {
		t.Callers(&s.current.spawning)
	}
}

// NoteChannel says that a, the caller, is about to wait on a channel, and which bubble made that.
func (a *Actor) NoteChannel(channel *sched.Object, madeIn *Bubble) {
	a.Awaited = append(a.Awaited, channel)
	a.fragile = a.fragile || madeIn != a.Bubble
}

// NoteSocket says that a, the caller, is about to wait for a socket in memory.
func (a *Actor) NoteSocket() { a.OnSocket = true }

// EnterTest says that a, the caller, runs the test of this name.
func (s *Stage) EnterTest(name string) {
	s.current.IsTest, s.current.Test, s.lineage.Test = true, name, name
}

// awoken is the outcome of an Await that Wake ends.
const awoken sched.Outcome = 1

// Await parks the calling actor until Wake, or until the clock reads deadline. It is no scheduling point.
func (s *Stage) Await(op sched.Op, on *sched.Object, deadline int64) {
	a, t := s.current, sched.Current()
	s.describe(t, op, on, nil)
	t.Open()
	t.SetDeadline(deadline)
	a.awaiting = true
	t.Park(op)()
	t.Resume()
	a.awaiting = false
	t.ClearDeadline()
}

// OuterNow is Now, even for an actor in a bubble. It is the clock of sockets and pipes.
func (s *Stage) OuterNow() int64 {
	if a := s.current; a != nil && a.Bubble != nil {
		return s.outerNow
	}
	return s.Now()
}

// AwaitOuter is Await with a deadline by OuterNow.
func (s *Stage) AwaitOuter(op sched.Op, on *sched.Object, deadline int64) {
	s.useOuterTimers(s.current)
	s.Await(op, on, deadline)
}

// Wake ends a's Await, if it is in one.
func (s *Stage) Wake(a *Actor) {
	if a.awaiting && a.State == Waiting && a.task.Claim(awoken) {
		s.wake(a, s.current)
	}
}

// A condition is what an actor waits for, if nobody will say when it holds.
type condition struct {
	actor *Actor
	holds func() bool
}

// AwaitCondition is Await until holds, which the director asks after every step.
func (s *Stage) AwaitCondition(op sched.Op, deadline int64, holds func() bool) {
	s.conditions = append(s.conditions, condition{s.current, holds})
	s.Await(op, nil, deadline)
}

func (s *Stage) pollConditions() {
	if len(s.conditions) == 0 {
		return
	}
	s.conditions = slices.DeleteFunc(s.conditions, func(c condition) bool {
		if c.actor.State == Waiting && c.holds() {
			s.Wake(c.actor)
		}
		return c.actor.State != Waiting || c.actor.doomed
	})
}
