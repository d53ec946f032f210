package facade

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

var mainStarted, mainLocked atomic.Bool

// Main is the first thing that main does. It calls main again, as a task, and
// reports whether it did: if not, the caller is that task.
func Main(main func()) bool {
	if mainStarted.Swap(true) {
		return false
	}
	if why := outsider.Load(); staged && why != nil {
		fmt.Fprintf(os.Stderr, "gmp: uncontrolled: %s, so the program runs under random delays, and not as --seed says\n", *why)
		delays.Store(int64(delayBudget))
	} else if staged {
		runMainOnStage(main)
	}
	switch {
	case mainLocked.Load(): // it must stay on the process's first thread
		main()
	default:
		returned := make(chan struct{})
		Go(func() {
			main()
			close(returned)
		})
		<-returned
	}
	endTrace()
	return true
}

// seededWatchdog is long, since a program may be waiting for its input.
const seededWatchdog = 10 * time.Second

var (
	seededRun      *trial.Run
	seededExitCode int
	// The same seed gives the same run, so this is fixed. Programs do special things at midnight, and on New Year's Day.
	seededStart = time.Date(2026, time.June, 17, 10, 17, 23, 250e6, time.UTC)
)

// runMainOnStage runs main under one schedule, and exits.
func runMainOnStage(main func()) {
	seed, err := strconv.ParseUint(runSeed, 10, 64)
	exitOn(err)
	report := trial.Explore(trial.Options{
		Seed: seed, First: 1, Schedules: 1, Horizon: 1000, MaxSteps: math.MaxInt, Watchdog: seededWatchdog,
		Once: true, AllowLeaks: true, Locate: true, Narrate: traceFile != "",
	}, func(run *trial.Run) {
		seededRun = run
		stage.Current().SetTime(seededStart)
		beginStage(stage.Current(), run.Rand)
		main()
	})
	if report.Story != nil && traceFile != "" {
		exitOn(os.WriteFile(traceFile, report.Story.Trace("main", report.Verdict, report.Detail, nil).Bytes(), 0o666))
	}
	if report.Verdict != trial.Passed {
		exitOn(fmt.Errorf("%v, with --seed %d: %s", report.Verdict, seed, report.Detail))
	}
	os.Exit(seededExitCode)
}
