package stage

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
)

// On a lasting stage, a schedule is that of one cohort. Other actors, such as the workers that
// package initialization has started, are offstage: they take their steps first come, first served,
// and have no ID. One joins the schedule when an actor that is in it starts or wakes it.

// A Cohort is the actors that descend from one run of a test, and their timers.
type Cohort struct {
	Alive int
	// OnReached, if set, is called when an actor of another cohort wakes one of these.
	OnReached func()

	timers   sched.TimerSet // while it is the present one
	runtimes int            // how many there were when it first was
	entered  bool
}

func (c *Cohort) add(n int) {
	if c != nil {
		c.Alive += n
	}
}

// Begin starts a schedule of c or, if that is nil, of every actor. End must follow.
func (s *Stage) Begin(c *Cohort) {
	if s.cohort = c; c != nil {
		if !c.entered {
			c.entered, c.runtimes = true, s.stepper.Runtimes()
		}
		return
	}
	runnable := s.offstage
	s.offstage = nil
	for _, a := range runnable {
		if !a.doomed {
			s.arrive(a, nil)
		}
	}
}

// AddOffstage is Add for an actor of no cohort, which is Hidden.
func (s *Stage) AddOffstage(fn func()) {
	callers := s.lineage
	s.lineage = lineage{}
	s.spawn(sched.NewTask{Fn: fn}, nil).Hidden = true
	s.lineage = callers
}

// Adopt makes a, which is in an Await, one of the present cohort, and wakes it as if it were new.
func (s *Stage) Adopt(a *Actor) {
	a.Cohort.add(-1)
	a.Cohort = s.cohort
	a.Cohort.add(1)
	s.Wake(a)
	a.State, a.Op = Unstarted, sched.OpNone
}

// Dismiss takes the calling actor out of its cohort when its step ends. To the schedule, it has then ended.
func (s *Stage) Dismiss() { s.current.leaving = true }

func (s *Stage) dismiss(a *Actor) {
	if a.leaving = false; a.State == Ended {
		return
	}
	if a.ID != 0 {
		s.actors[a.ID-1] = &Actor{ID: a.ID, Name: a.Name, State: Ended, NewTask: sched.NewTask{Group: a.Group}}
	}
	a.Cohort.add(-1)
	a.ID, a.Cohort = 0, nil
}

// End ends the schedule. Its actors go on offstage.
func (s *Stage) End() {
	for _, a := range s.actors {
		if a.ID = 0; a.State != Waiting && a.State != Ended {
			s.offstage = append(s.offstage, a)
		}
	}
	clear(s.actors)
	clear(s.arrived[:cap(s.arrived)])
	s.actors, s.arrived, s.cohort = s.actors[:0], s.arrived[:0], &Cohort{}
	s.stepper.RetireStacks()
}

// Keep lets c's timers go on, once its schedule has ended.
func (s *Stage) Keep(c *Cohort) { s.stepper.KeepTimers(&c.timers) }

// Freeze stops c's actors for good, where they are. It comes between schedules.
func (s *Stage) Freeze(c *Cohort) {
	for a := range s.Live {
		if a.Cohort == c {
			s.freeze(a)
		}
	}
	s.forget(c)
}

// Quieten freezes those of c's actors that would go on by themselves. It comes between schedules.
func (s *Stage) Quieten(c *Cohort) {
	for a := range s.Live {
		if a.Cohort == c && !a.Aside && (a.State != Waiting || a.HasDeadline()) {
			s.freeze(a)
		}
	}
}

func (s *Stage) freeze(a *Actor) {
	a.Cohort.add(-1)
	a.doomed, a.Cohort = true, nil
	s.slots[a.slot] = nil // and is not used again, since its ticket still names it
}

// Unwind ends c's actors, timers and runtimes. It comes between schedules.
func (s *Stage) Unwind(c *Cohort) {
	if c.Alive > 0 {
		for a := range s.Live {
			a.doomed = a.Cohort == c && !a.Aside
		}
		s.unwind()
	}
	s.forget(c)
	if c.Alive == 0 {
		s.stepper.EndRuntimesAfter(c.runtimes)
	}
}

func (s *Stage) forget(c *Cohort) {
	s.watches = slices.DeleteFunc(s.watches, func(w *contextWatch) bool { return w.by.Cohort == c })
	s.bubbles = slices.DeleteFunc(s.bubbles, func(b *Bubble) bool { return b.root.doomed })
}

// NextOffstage returns the offstage actor that has been runnable for longest, or nil. Step must follow.
func (s *Stage) NextOffstage() *Actor {
	for len(s.offstage) > 0 {
		a := s.offstage[0]
		s.offstage[0], s.offstage = nil, s.offstage[1:]
		if !a.doomed {
			return a
		}
	}
	return nil
}

// OffstageOnlyPolls reports whether every offstage actor that could run has lately yielded.
func (s *Stage) OffstageOnlyPolls() bool {
	const lately = 20 // steps
	return !slices.ContainsFunc(s.offstage, func(a *Actor) bool { return !a.doomed && (a.yielded == 0 || a.Steps-a.yielded > lately) })
}

// HasWoken reports whether an offstage actor is about to finish a wait.
func (s *Stage) HasWoken() bool {
	return slices.ContainsFunc(s.offstage, func(a *Actor) bool { return a.State == Woken })
}

// Started returns how many actors there have been.
func (s *Stage) Started() int { return s.serials }

// A Mark is a moment between schedules.
type Mark struct{ reading, due int64 }

// Mark returns the present one, and clears Disturbed.
func (s *Stage) Mark() Mark {
	s.marked, s.Disturbed = s.serials, false
	return Mark{s.Now(), s.stepper.NextTimer(nil)}
}

// Rewind turns the clock back to m, so that the hours that a test sleeps do not add up over its schedules.
// If a timer that outlives schedules has been set or has fired since, it moves m to the present instead.
func (s *Stage) Rewind(m *Mark) {
	if due := s.stepper.NextTimer(nil); due == m.due {
		s.clock.Store(m.reading)
	} else {
		*m = Mark{s.Now(), due}
	}
}
