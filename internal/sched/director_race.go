//go:build race

package sched

import (
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/spare"
)

// A Stepper may give each task a context of the race detector's. Whatever its stacks do between
// tasks, and every switch, is then in the scheduler's.

type raceContexts struct {
	goroutine race.Context // the stack's own, which it must end with
	task      race.Context
	parked    race.Context // to go back to
}

func (t *Task) takeContext() {
	if t.rt.directed.contexts {
		t.goroutine = race.AsScheduler()
	}
}

func (t *Task) dropContext() { race.Leave(t.goroutine) }

// BeginContext makes c that of t, the caller.
func (t *Task) BeginContext(c race.Context) {
	t.task, t.Spares = c, spare.Set{} // or the detector would see it use an earlier task's
	race.Begin(c)
}

// Context returns what was given to BeginContext, if anything.
func (t *Task) Context() race.Context { return t.task }

func (t *Task) leaveContext() { t.parked = race.Enter() }

func (t *Task) resumeContext() {
	defer race.Leave(t.parked) // even if it is being unwound
	t.parked = 0
	t.stack.Arrive()
}
