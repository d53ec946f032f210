package facade

import (
	"github.com/gmp/gmp/internal/sched"
)

// Loop is the checkpoint in a loop. It inlines to a load and a branch.
func Loop() {
	if sched.Overdue.Load() {
		sched.PointIfOverdue()
	}
}

// loopsPerStep keeps a computation from using up a schedule's steps.
const loopsPerStep = 1 << 14

// CountedLoop is Loop for a program that may be staged.
func CountedLoop() {
	s := currentSchedule()
	if s == nil {
		Loop()
		return
	}
	s.loops++
	if s.loops%loopsPerStep == 0 {
		sched.Enter(sched.OpCheckpoint, nil)
	}
}
