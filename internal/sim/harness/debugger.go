package harness

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A debugger does not follow a supervisor into its workers. So under one, a replay is a worker by itself.

// debuggerVariable says that there is one, where Linux cannot be asked.
const debuggerVariable = "GMPDEBUGGER"

func hasDebugger() bool {
	status, _ := os.ReadFile("/proc/self/status")
	var name []byte
	if tracer := regexp.MustCompile(`TracerPid:\s*(\d+)`).FindSubmatch(status); tracer != nil {
		name, _ = os.ReadFile("/proc/" + string(tracer[1]) + "/comm")
	}
	return strings.HasPrefix(string(name), "dlv") || strings.HasPrefix(string(name), "gdb") || os.Getenv(debuggerVariable) != ""
}

// Adopt prepares the process that the user has started for a replay. s may be nil.
func (s *Settings) Adopt() {
	if s == nil || s.Replay == "" || s.IsWorker() {
		return
	}
	os.Args = slices.Insert(os.Args, 1, s.TestFlags...)
	if hasDebugger() {
		s.Job = &job{terms: terms{Began: time.Now(), OwnGoroutines: true}, Pin: s.Replay, Narrate: true, Compare: true, Debugged: true}
	}
}

// stopInDebugger does so once, as close before the failure as the caller can.
func (w *Worker) stopInDebugger() {
	if !w.Job.Debugged || w.stopped || w.current == nil || w.replayed == nil || w.current != &w.replayed.attempt {
		return
	}
	w.stopped = true
	if site := trial.ProgramSite(trial.Callers()); site != "" {
		fmt.Fprintf(os.Stderr, "gmp: stopped just before the failure, at %s. In Delve, \"stack\" lists the frames.\n", site)
	} else {
		fmt.Fprintln(os.Stderr, `gmp: stopped at the failure. In Delve, "goroutines -with user -t" lists the tasks.`)
	}
	runtime.Breakpoint()
}

// logged returns what package testing is to log for a test.
func (w *Worker) logged(e *entry) string {
	switch o := e.outcome; {
	case !w.Job.Debugged:
		return placeholder
	case o == nil:
		return "gmp: not run"
	case race.Enabled && !o.failed():
		return "gmp: under a debugger, a race is not a verdict. Any report of one is above"
	default:
		return strings.TrimSpace(fmt.Sprintf("gmp: %v, in a replay\n%s\n%s", o.told(), o.Story, o.Detail))
	}
}
