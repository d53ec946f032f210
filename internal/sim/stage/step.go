package stage

import (
	"math/rand/v2"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

// One step of an actor.

// Step runs a until its next scheduling point, or until it parks or ends. Settle must follow.
func (s *Stage) Step(a *Actor) {
	if a.Program != nil {
		if a.isDead() {
			a.State = Waiting
			s.pollConditions()
			return
		}
		a.countLocks()
	}
	s.current, s.lineage, a.State, a.GaveUp = a, a.lineage, Waiting, false
	a.Awaited, a.fragile, a.OnSocket = a.Awaited[:0], false, false
	a.Steps++
	if b := a.Bubble; b != nil {
		s.outerNow = s.clock.Swap(b.now)
		s.stepper.UseTimers(&b.timers)
	} else {
		s.useOuterTimers(a)
	}
	t, why := s.takeStep(a)
	if a.Bubble != nil {
		s.clock.Store(s.outerNow)
	}
	if a.GaveUp {
		a.locks--
	}
	s.stepper.UseTimers(nil)
	s.current, a.task = nil, t
	if t == nil {
		s.remove(a)
	} else if a.State == Waiting {
		a.noteWait(why)
	}
	if a.leaving {
		s.dismiss(a)
	}
	if a.State == AtPoint && a.ID == 0 {
		s.offstage = append(s.offstage, a)
	}
	s.pollContexts()
	s.pollConditions()
}

func (s *Stage) takeStep(a *Actor) (parked *sched.Task, why sched.Op) {
	if s.hasContexts() {
		s.beforeStep(a)
		defer s.afterStep(a)
	}
	return s.stepper.Step(a.slot+1, a.task, a.NewTask)
}

func (s *Stage) useOuterTimers(a *Actor) {
	if c := s.cohort; c != nil && a.Cohort == c {
		s.stepper.UseTimers(&c.timers)
	} else {
		s.stepper.UseTimers(nil)
	}
}

func (s *Stage) remove(a *Actor) {
	a.State, a.Fn, s.slots[a.slot] = Ended, nil, nil
	if s.Lasting() {
		a.Object, a.cond, a.Awaited, a.Timer = nil, nil, nil, nil // which may be part of the program's garbage
		s.free = append(s.free, a.slot)
	}
	if s.hasContexts() {
		s.endContext(a)
	}
	if a.Serial <= s.marked {
		s.Disturbed = true
	}
	a.Cohort.add(-1)
	a.Bubble.end(a)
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

// clearingOps is how many operations an actor that is being unwound may make in
// its deferred calls before it is unwound again. Guessed.
const clearingOps = 1000

func (s hooks) Point(t *sched.Task, op sched.Op, on *sched.Object) { s.point(t, op, on, nil) }

func (s *Stage) point(t *sched.Task, op sched.Op, on *sched.Object, target *sched.Group) {
	if t.Ticket() == sched.DirectorTicket {
		return
	}
	a := s.current
	if a.ops++; s.clearing && a.ops < clearingOps {
		return
	}
	s.describe(t, op, on, target)
	if a.State = AtPoint; op == sched.OpYield {
		a.yielded = a.Steps
	}
	t.Park(op)()
	if t.Resume(); s.BeforeStep != nil {
		s.BeforeStep()
	}
}

// describe records what t, the caller, is about to do.
func (s *Stage) describe(t *sched.Task, op sched.Op, on *sched.Object, target *sched.Group) {
	a := s.current
	a.Op, a.Object, a.Target = op, on, target
	if name, named := t.Name(); named {
		a.Name = name
	} else if a.Program != nil {
		a.Name = a.Program.Name
	}
	if s.Locate {
		a.Calls = callers()
	} else if a.Calls != nil {
		a.Calls = nil
	}
	if op == sched.OpCondWait {
		a.cond = on
	}
	if a.goroutine == 0 && s.Lasting() {
		if a.goroutine = t.Goroutine(); a.goroutine == 0 {
			a.goroutine = engine.GoroutineID()
		}
	}
}
