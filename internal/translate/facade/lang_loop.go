package facade

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// loopsPerStep keeps a computation from using up a schedule's steps.
const loopsPerStep = 1 << 14

// loopsTime is no more than those would take.
const loopsTime = 4 * time.Microsecond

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
	if s := currentStage(); s == nil {
		if due != 0 {
			giveWay()
		}
	} else if s.Current().Loops++; s.Current().Loops%loopsPerStep == 0 {
		if Worker != nil {
			Worker.Spend(loopsTime)
		}
		sched.Enter(sched.OpCheckpoint, nil)
	}
}
