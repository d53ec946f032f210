package facade

import (
	"github.com/gmp/gmp/internal/sched"
)

// loopsPerStep keeps a computation from using up a schedule's steps.
const loopsPerStep = 1 << 14

// CountedLoop is the check in a loop, for a program that may be staged.
//
//go:norace
func CountedLoop() {
	if staged || due != 0 {
		countLoop()
	}
}

//go:norace
func countLoop() {
	if s := currentSchedule(); s != nil {
		if s.loops++; s.loops%loopsPerStep == 0 {
			sched.Enter(sched.OpCheckpoint, nil)
		}
	} else if due != 0 {
		giveWay()
	}
}
