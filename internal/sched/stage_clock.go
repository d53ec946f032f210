package sched

import (
	"context"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
)

// What wakes an actor, other than another actor: the clock and contexts.

// stageEpoch is the time on a stage that has just been cleared.
var stageEpoch = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC)

// Now reads the stage's clock. Anyone may call it.
func (s *Stage) Now() int64 { return s.clock.Load() }

// NextTimer returns when the earliest timer is due, or timers.Never.
func (s *Stage) NextTimer() int64 { return s.m.rt.earliestTimer() }

// HasDeadline reports whether a, which is Waiting, will be woken by the clock.
func (a *Actor) HasDeadline() bool { return a.task.timer.Pending() }

// Advance sets the clock, and fires the timers that are due.
func (s *Stage) Advance(to int64) {
	s.clock.Store(to)
	if s.NextTimer() <= to {
		s.expire(to, func(x expirer) {
			switch x := x.(type) {
			case *Task:
				if x.claim() {
					s.admit(x.entry(), directorTicket)
				}
			case *Callback:
				s.Add(x.Fn)
			}
		})
	}
}

func (s *Stage) expire(by int64, visit func(expirer)) {
	const all = 1<<31 - 1
	s.m.p.timers.Expire(by, all, visit)
	s.m.rt.timers.Expire(by, all, visit)
}

// A contextWatch takes the place of context.AfterFunc, whose goroutine would run
// at a time of Go's choosing.
type contextWatch struct {
	ctx  context.Context
	done <-chan struct{}
	f    func() // nil once it has been called or stopped
	made int64
}

// WhenDone is context.AfterFunc for a function that never waits. On a stage, the
// director calls it after the step that cancelled ctx. t may be nil or a guest.
func (t *Task) WhenDone(ctx context.Context, f func()) (stop func() bool) {
	s := t.Stage()
	if s == nil {
		return context.AfterFunc(ctx, f)
	}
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
	s.expire(timers.Never, func(expirer) {})
	clear(s.watches)
	s.watches = s.watches[:0]
	s.clock.Store(0)
}
