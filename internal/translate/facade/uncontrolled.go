package facade

import (
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// outsider is why the stage will not be alone in the process, if it will not.
var outsider atomic.Pointer[string]

func noteOutsider(what string) { outsider.CompareAndSwap(nil, &what) }

// uncontrolled comes before the caller reaches outside.
func uncontrolled(does string) {
	if s := stage.Current(); s != nil && s.Current() != nil {
		if !s.Lasting() || !Worker.InRealTime() { // finding the site is slow
			does += " at " + trial.ProgramSite(trial.Callers())
		}
		s.Intrude(strings.TrimSuffix(does, " at "))
		if !s.Lasting() {
			sched.Enter(sched.OpBlock, nil) // which ends the schedule
		}
	}
}

// Outside returns f, which is about to be called, and which a schedule cannot control.
func Outside[F any](name string, f F) F {
	if (strings.HasSuffix(name, ".StartProcess") || name == "syscall.ForkExec") && Worker.OnStage() {
		Worker.StartsProcess()
	}
	uncontrolled("calls " + name)
	return f
}

// MayLeave is called during initialization if the program mentions such a function.
func MayLeave(where string) bool {
	noteOutsider(where)
	return true
}

// delays is how much longer an uncontrolled run may be held up, in all.
var delays atomic.Int64

const (
	delayBudget  = 200 * time.Millisecond
	longestDelay = 500 * time.Microsecond
)

// jitter varies the schedule of a run that is not on a stage.
func jitter() {
	if staged {
		delayOrYield()
	}
}

func delayOrYield() {
	if delays.Load() <= 0 || stage.Current() != nil {
		return
	}
	switch rand.N(8) {
	case 0:
		start := time.Now()
		gmp.Sleep(rand.N(longestDelay))
		delays.Add(-int64(time.Since(start)))
	case 1:
		gmp.Yield()
	}
}
