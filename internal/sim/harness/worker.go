package harness

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sim/network"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A Worker runs a test binary on a lasting stage. Its director's goroutine and its tasks take
// turns, so only what the watchdog shares with them has a lock.
type Worker struct {
	*Settings
	*trial.Process
	Network *network.Network
	host    Host
	stage   *stage.Stage
	flags   Flags
	base    trial.Setting
	pin     *trial.Token

	directed map[uintptr]Limits // by the test's function
	replayed *entry             // the pinned test
	stopped  bool               // in a debugger

	tests   map[Test]*entry // that have been announced, and not concluded
	seen    map[string]int  // by name
	left    int             // about how many are still to come
	due     []*entry        // whose tasks wait for their turn
	current *attempt        // nil between tests

	repeatResumed *stage.Actor // see Resume

	races      races
	anyFailed  bool
	testsEnded bool
	distorted  bool   // see event
	unclean    bool   // see the package's comment
	over       bool   // no more tests are to start
	contacted  string // how the outside took part between tests, if it has
	searched   time.Duration

	started time.Time
	limit   atomic.Pointer[time.Time] // in real time, of the present run
	output  *os.File
	events  struct {
		sync.Mutex
		file *os.File
	}
}

// An entry is a top-level test of this process.
type entry struct {
	key
	treatment
	attempt  // the first run
	limits   Limits
	outcome  *outcome
	token    *trial.Token
	began    time.Time // in real time
	paused   bool
	omitted  bool
	repeated bool
	reached  bool // see event.Reached
	failed   bool
	clean    bool

	beforePause trial.Result
}

// An attempt is one run of a test.
type attempt struct {
	test     Test
	task     *stage.Actor // the test's own, while that waits for the director
	cohort   *stage.Cohort
	setting  *trial.Setting
	skipped  bool
	marked   bool   // as failed
	failedIn string // the subtest
	subtests subtests
	onTheWay string // see network.World.Note

	kernel         []kernelNeed // that are known
	need           *kernelNeed  // for which it was given up
	usedDescriptor bool
}

// defaultTimeout is the go command's.
const defaultTimeout = 10 * time.Minute

// A Host is the facade, as a worker needs it.
type Host struct {
	Ready  func(*Worker) // is called before any task runs
	Chores func()        // see trial.Process
	// Tidy is called before a test's repeats, and then after each whose tasks have been unwound, if no task is
	// about to finish a wait. Nothing that such a repeat has made is likely to be used again.
	Tidy func(unwound bool)
}

// Work makes the caller, the main goroutine, the first task of a stage, and returns in its first step.
//
//gmp:keepcontext
func (s *Settings) Work(host Host) error {
	w := &Worker{Settings: s, host: host, tests: map[Test]*entry{}, seen: map[string]int{}, directed: map[uintptr]Limits{}, started: time.Now()}
	w.base = trial.Setting{ProcessStart: trial.StartAt(s.Job.Began), Seed: s.Seed, Timeout: defaultTimeout}
	_, errEngine := engine.Choose()
	var errPin, errOutput, errEvents error
	if s.Job.Pin != "" {
		if w.pin, errPin = trial.ParseToken(s.Job.Pin); errPin == nil {
			w.base.ProcessStart, w.base.Seed = w.pin.Setting.ProcessStart, w.pin.Setting.Seed
		}
	}
	w.output, errOutput = os.OpenFile(s.Job.file(outputFile), os.O_WRONLY, 0)
	w.events.file, errEvents = os.OpenFile(s.Job.file(eventsFile), os.O_WRONLY|os.O_APPEND, 0)
	if err := errors.Join(errEngine, errPin, errOutput, errEvents); err != nil {
		return err
	}
	first := make(chan *sched.Task)
	go func() {
		w.Process = trial.NewProcess(w.base, s.Job.OwnGoroutines, w.noteIntrusion)
		w.Chores, w.PollingSteps, w.stage = host.Chores, s.MaxSteps, w.Stage()
		w.stage.CheckRaces = w.checkRaces
		w.Network = network.New(w.stage, world{w})
		host.Ready(w)
		w.stage.Add(func() {
			first <- sched.Current()
			select {}
		})
		if w.BeforeFailure = w.stopInDebugger; !s.Job.Debugged {
			go w.watch()
		}
		w.direct()
	}()
	(<-first).HandOver()
	w.stage.UseOwnContext()
	return nil
}

func (w *Worker) emit(e event) {
	w.events.Lock()
	defer w.events.Unlock()
	if err := json.NewEncoder(w.events.file).Encode(e); err != nil {
		w.die(err.Error())
	}
}

func (w *Worker) die(why string) {
	fmt.Fprintln(os.Stderr, "gmp:", why)
	os.Exit(2)
}

func (w *Worker) outputSize() int64 {
	info, err := w.output.Stat()
	if err != nil {
		w.die(err.Error())
	}
	return info.Size()
}

func (w *Worker) beginSegment(k key) { w.emit(event{Segment: &segment{k, w.outputSize()}}) }

// direct is the director's goroutine. The main goroutine ends the process.
func (w *Worker) direct() {
	for {
		w.setLimit()
		w.interlude(func() bool { return len(w.due) > 0 })
		e := w.due[0]
		w.due = w.due[1:]
		w.serve(e)
	}
}

func (w *Worker) interlude(due func() bool) {
	w.current = nil
	if r := w.Interlude(w.base, due); r.Verdict == trial.Panicked {
		w.die(r.Detail)
	} else if r.Failed() {
		w.die(fmt.Sprintf("%v, outside any test\n\n%s", r.Verdict, w.stage.Dump(true)))
	}
}
