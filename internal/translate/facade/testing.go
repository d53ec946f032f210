package facade

import (
	"cmp"
	"os"
	"reflect"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/harness"
)

// builtSettings is set by the linker, for gmp test -c.
var builtSettings string

var testSettings = func() *harness.Settings {
	s, err := harness.Parse(cmp.Or(takeEnv(harness.Variable), builtSettings))
	if exitOn(err); builtSettings != "" { // a test that starts its own binary expects one plain run
		os.Setenv(harness.Variable, "null")
	}
	s.Adopt()
	return s
}()

// Worker is set in a process that runs tests on a stage. Package testing tells it what it is doing.
var Worker *harness.Worker

// These are for package testing too, which cannot import another of ours.
type (
	Test      = harness.Test
	TestFlags = harness.Flags
	Moment    = harness.Moment
)

// These are the moments of a subtest.
const Began, Paused, Resumed, Ended = harness.Began, harness.Paused, harness.Resumed, harness.Ended

// Direct gives a test the directives in its comment.
func Direct[F any](test F, comments ...string) { Worker.Direct(reflect.ValueOf(test), comments) }

//go:linkname exitHook gmp.exit
var exitHook func(int)

// beginTests comes before the initialization of any translated package. A supervisor gets no further.
func beginTests() {
	switch {
	case testSettings == nil || testSettings.RealTime:
	case !testSettings.IsWorker():
		if race.Enabled && importsGmp != "" {
			exitOn(testSettings.Caution("-race finds no race between goroutines, since package gmp is imported"))
		}
		os.Exit(testSettings.Supervise())
	default:
		exitOn(testSettings.Work(harness.Host{Ready: setWorker, Chores: startFinalizers, Tidy: tidy}))
	}
}

func setWorker(w *harness.Worker) {
	Worker, exitHook = w, w.Exit
	beginStage(w.Stage(), w.Rand)
	installNetworkHooks()
	beginRaceDetection()
}
