package facade

import (
	"sync"
	"time"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

var (
	runSeed = takeEnv("GMPRUNSEED")

	// staged is set in a process that is to run schedules, one at a time, or failing
	// that, to run under random delays.
	staged = runSeed != "" || testSettings.IsWorker()
)

// A scheduleState is what lasts for one schedule.
type scheduleState struct {
	run     *trial.Run
	stage   *stage.Stage
	buckets map[address]*bucket
	made    map[address]bool // see Made
	ranks   map[address]int  // see Key
	pools   map[*Pool][]any
	loops   uint32
	origin  time.Time // when the stage's clock read zero
}

// scheduleStart is when a schedule begins. Programs do special things at midnight, and
// on New Year's Day.
var scheduleStart = time.Date(2026, time.June, 17, 10, 17, 23, 250e6, time.UTC)

var stageState struct {
	sync.Mutex // outsiders use buckets too
	persistent map[address]*bucket
	schedule   *scheduleState
}

func beginSchedule(run *trial.Run) {
	stageState.Lock()
	defer stageState.Unlock()
	stageState.schedule = &scheduleState{
		run: run, stage: stage.Current(), origin: scheduleStart,
		buckets: map[address]*bucket{}, made: map[address]bool{}, ranks: map[address]int{}, pools: map[*Pool][]any{},
	}
}

// currentSchedule returns nil unless the caller is on our stage. It may be on one of gmptest's.
func currentSchedule() *scheduleState {
	if on := stage.Current(); on != nil && stageState.schedule != nil && stageState.schedule.stage == on {
		return stageState.schedule
	}
	return nil
}
