package gmptest

import (
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/tb"
	"github.com/gmp/gmp/internal/sim/trial"
)

// An exploration is one call of Explore.
type exploration struct {
	outer        testing.TB
	failedBefore bool

	begun   atomic.Int64 // how many schedules have
	current atomic.Pointer[T]
}

func (e *exploration) runSchedule(run *trial.Run, f func(*T)) {
	if e.bypassed() > 0 || e.outer.Skipped() {
		run.Skip() // which ends the search
		return
	}
	t := &T{outer: e.outer, run: run, stage: stage.Current(), exploration: e}
	tb.Init(&t.common, scheduleHost{t}, nil)
	e.begun.Add(1)
	e.current.Store(t)
	defer tb.RunCleanups(&t.common)
	f(t)
}

// bypassed returns the schedule in which the outer test failed, or 0. That cannot
// be undone, so such a failure can be neither confirmed nor shrunk.
func (e *exploration) bypassed() int {
	if e.failedBefore || !e.outer.Failed() {
		return 0
	}
	return int(e.begun.Load())
}

// stray reports whether the caller is not one of t's tasks. If it is the task of
// another schedule, that one is ended as uncontrolled.
func (t *T) stray() bool {
	s := stage.Current()
	if s == t.stage && t.exploration.current.Load() == t {
		return false
	}
	if s != nil {
		s.Intrude("used the T of another schedule, at " + tb.Site(&t.common))
	}
	return true
}

// late reports whether the caller is an ordinary goroutine, and t's schedule is over.
func (t *T) late() bool { return t.stray() && stage.Current() == nil && t.run.Ended() }

// needTask fails the outer test if the caller has no virtual clock.
func (t *T) needTask(method string) {
	if t.stray() && stage.Current() == nil {
		t.outer.Errorf("gmptest: %s: T.%s was called from outside its schedule's tasks", tb.Site(&t.common), method)
	}
}
