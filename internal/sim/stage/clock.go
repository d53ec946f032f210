package stage

import (
	"context"
	"slices"
	"time"
)

// What wakes an actor, other than another actor: the clock and contexts.

// epoch is the time on a stage that has just been cleared.
var epoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Now reads the stage's clock. Anyone may call it.
func (s *Stage) Now() int64 { return s.clock.Load() }

// NextTimer returns when the earliest timer is due, or timers.Never.
func (s *Stage) NextTimer() int64 { return s.stepper.NextTimer() }

// HasDeadline reports whether a, which is Waiting, will be woken by the clock.
func (a *Actor) HasDeadline() bool { return a.task.HasDeadline() }

// Advance sets the clock, and fires the timers that are due.
func (s *Stage) Advance(to int64) {
	s.clock.Store(to)
	if s.NextTimer() <= to {
		s.stepper.FireTimers(to)
	}
}

func (hooks) Time(reading int64) time.Time { return epoch.Add(time.Duration(reading)) }

// A contextWatch takes the place of context.AfterFunc, whose goroutine would run
// at a time of Go's choosing.
type contextWatch struct {
	ctx  context.Context
	done <-chan struct{}
	f    func() // nil once it has been called or stopped
	made int64
}

// WhenDone has the director call f after the step that cancelled ctx.
func (s hooks) WhenDone(ctx context.Context, f func()) (stop func() bool) {
	w := &contextWatch{ctx, ctx.Done(), f, s.Now()}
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
			w.f = nil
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
	s.clock.Store(0)
}
