package stage

import (
	"context"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// What wakes an actor, other than another actor: the clock and contexts.

// epoch is the time on a new stage, and in a new bubble.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Now reads the stage's clock. Anyone may call it.
func (s *Stage) Now() int64 { return s.clock.Load() }

// NextTimer returns when the earliest timer is due, or timers.Never. Bubbles keep their own time.
func (s *Stage) NextTimer() int64 { return min(s.stepper.NextTimer(nil), s.NextOwnTimer()) }

// NextOwnTimer is NextTimer for those of the present cohort.
func (s *Stage) NextOwnTimer() int64 {
	if s.cohort == nil {
		return s.stepper.NextTimer(nil)
	}
	return s.stepper.NextTimer(&s.cohort.timers)
}

// HasDeadline reports whether a, which is Waiting, will be woken by the clock.
func (a *Actor) HasDeadline() bool { return a.task.HasDeadline() }

// Advance sets the clock, and fires the timers that are due.
func (s *Stage) Advance(to int64) {
	s.doChores(to)
	s.clock.Store(to)
	s.fireTimers(nil, lineage{}, to)
	if c := s.cohort; c != nil {
		s.fireTimers(&c.timers, lineage{Cohort: c}, to)
	}
}

func (s *Stage) fireTimers(set *sched.TimerSet, of lineage, now int64) {
	if s.stepper.NextTimer(set) <= now {
		s.lineage = of
		s.stepper.FireTimers(set, now)
	}
}

// Settle accounts for the step that a has just taken, as lasting until the given time.
func (s *Stage) Settle(a *Actor, until int64) {
	s.stepper.Charge(until - s.Now())
	s.monitor(a)
	s.Advance(until)
	s.settleBubbles()
}

// Time converts a reading of the stage's clock. Anyone may call it. It works on the caller's stack, where the
// race detector would take the scheduler for a second goroutine.
//
//gmp:keepcontext
func (s *Stage) Time(reading int64) time.Time { return s.origin.Load().Add(time.Duration(reading)) }

// SetTime says what time it is now. No timer is affected.
func (s *Stage) SetTime(now time.Time) { s.origin.Store(new(now.Add(-time.Duration(s.Now())))) }

//gmp:keepcontext
func (s hooks) Time(reading int64) time.Time {
	if a := s.current; a != nil && a.Bubble != nil {
		return epoch.Add(time.Duration(reading - a.Bubble.began))
	}
	return s.Stage.Time(reading)
}

// A chore is a runtime's housekeeping, such as the sweep of keyed groups. It is no timer: one
// that repeats would keep the clock moving for ever, and a deadlock would never be seen.
type chore struct {
	when int64
	f    func()
}

func (s hooks) Later(d time.Duration, f func()) {
	s.chores = append(s.chores, chore{timers.After(s.Now(), int64(d)), f})
}

// maxChoreRounds bounds the repeats in one move of the clock, which may be by years. No task
// runs meanwhile, so later ones would find nothing new. A sweep needs two for each level of keys.
const maxChoreRounds = 64

func (s *Stage) doChores(to int64) {
	due := func(c chore) bool { return c.when <= to }
	for round := 1; round <= maxChoreRounds && slices.ContainsFunc(s.chores, due); round++ {
		chores := s.chores
		s.chores = nil
		for _, c := range chores {
			if !due(c) {
				s.chores = append(s.chores, c)
				continue
			}
			if round == maxChoreRounds {
				c.when = to
			}
			s.clock.Store(c.when)
			c.f()
		}
	}
}

// A contextWatch takes the place of context.AfterFunc, whose goroutine would run
// at a time of Go's choosing.
type contextWatch struct {
	ctx  context.Context
	done <-chan struct{}
	f    func() // nil once it has been called or stopped
	made int64
	by   lineage
}

// WhenDone has the director call f after the step that cancelled ctx.
func (s hooks) WhenDone(ctx context.Context, f func()) (stop func() bool) {
	w := &contextWatch{ctx, ctx.Done(), f, s.Now(), s.lineage}
	if w.done != nil {
		s.watches = append(s.watches, w)
	}
	return func() bool {
		pending := w.f != nil
		w.f = nil
		return pending
	}
}

func (s *Stage) pollContexts() {
	if len(s.watches) == 0 || s.clearing {
		return
	}
	for i := 0; i < len(s.watches); i++ {
		if w := s.watches[i]; w.isDue() {
			f := w.f
			w.f, s.lineage = nil, w.by
			f()
			i = -1 // it may have cancelled an earlier one
		}
	}
	s.watches = slices.DeleteFunc(s.watches, func(w *contextWatch) bool { return w.f == nil })
}

func (w *contextWatch) isDue() bool {
	select {
	case <-w.done:
		return w.f != nil
	default:
		return false
	}
}

func (s *Stage) clearWaits() {
	clear(s.watches)
	s.watches = s.watches[:0]
	s.chores, s.conditions = nil, nil
	s.clock.Store(0)
}
