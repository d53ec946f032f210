package facade

import (
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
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
		run: run, origin: scheduleStart,
		buckets: map[address]*bucket{}, made: map[address]bool{}, ranks: map[address]int{}, pools: map[*Pool][]any{},
	}
}

// currentSchedule returns nil unless the caller is on the stage.
func currentSchedule() *scheduleState {
	if stage.Current() == nil {
		return nil
	}
	return stageState.schedule
}

// privateBucket gives each address an identity of its own, as a story needs, and one
// that does not depend on where it was allocated. Whatever an outsider has touched
// outlives the schedule, since the outsider may be waiting on it.
func privateBucket(a address) *bucket {
	onStage := stage.Current() != nil
	s := &stageState
	s.Lock()
	defer s.Unlock()
	b := s.persistent[a]
	if b != nil {
		return b
	}
	if s.schedule != nil {
		b = s.schedule.buckets[a]
	}
	if b == nil {
		b = new(bucket)
	} else if onStage {
		return b
	}
	if onStage {
		s.schedule.buckets[a] = b
	} else if s.persistent == nil {
		s.persistent = map[address]*bucket{a: b}
	} else {
		s.persistent[a] = b
	}
	return b
}

// loopsPerStep keeps a computation from using up a schedule's steps.
const loopsPerStep = 1 << 14

// CountedLoop is Loop for a program that may be staged.
func CountedLoop() {
	if s := currentSchedule(); s == nil {
		Loop()
	} else if s.loops++; s.loops%loopsPerStep == 0 {
		sched.Enter(sched.OpCheckpoint, nil)
	}
}

func liveActors(s *stage.Stage) (n int) {
	for _, a := range s.Actors() {
		if a.State != stage.Ended {
			n++
		}
	}
	return n
}

// outsider is why the stage will not be alone in the process, if it will not.
var outsider atomic.Pointer[string]

func noteOutsider(what string) { outsider.CompareAndSwap(nil, &what) }

// uncontrolled comes before a call that reaches outside. It ends a schedule.
func uncontrolled(function string) {
	if s := stage.Current(); s != nil {
		s.Intrude(fmt.Sprintf("calls %s at %s", function, trial.Site(trial.Callers())))
		sched.Enter(sched.OpBlock, nil)
	} else {
		earlierCall.CompareAndSwap(nil, &function)
	}
}

// earlierCall is such a call that was made off the stage, as by TestMain.
var earlierCall atomic.Pointer[string]

// Outside returns f, which is about to be called, and which a schedule cannot control.
func Outside[F any](name string, f F) F {
	uncontrolled(name)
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
	if staged && delays.Load() > 0 {
		delayOrYield()
	}
}

func delayOrYield() {
	switch rand.N(8) {
	case 0:
		start := time.Now()
		gmp.Sleep(rand.N(longestDelay))
		delays.Add(-int64(time.Since(start)))
	case 1:
		gmp.Yield()
	}
}

// seededWatchdog is long, since a program may be waiting for its input.
const seededWatchdog = 10 * time.Second

var seededExitCode int

// stageMain runs main under one schedule, and exits.
func stageMain(main func()) {
	seed, err := strconv.ParseUint(runSeed, 10, 64)
	exitOn(err)
	report := trial.Explore(trial.Options{
		Seed: seed, First: 1, Schedules: 1, Horizon: 1000, MaxSteps: math.MaxInt, Watchdog: seededWatchdog,
		Once: true, AllowLeaks: true, Locate: true, Narrate: traceFile != "",
	}, func(run *trial.Run) {
		beginSchedule(run)
		main()
	})
	if report.Story != nil && traceFile != "" {
		file, err := os.Create(traceFile)
		exitOn(err)
		exitOn(cmp.Or(report.Story.WriteTrace(file), file.Close()))
	}
	if report.Verdict != trial.Passed {
		exitOn(fmt.Errorf("%v, with --seed %d: %s", report.Verdict, seed, report.Detail))
	}
	os.Exit(seededExitCode)
}
