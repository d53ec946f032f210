package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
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
	w := &Worker{Settings: s, host: host, tests: map[Test]*entry{}, seen: map[string]int{}, started: time.Now()}
	w.base = trial.Setting{ProcessStart: trial.StartAt(s.Job.Began), Seed: s.Seed, Timeout: defaultTimeout}
	_, errEngine := engine.Choose()
	var errPin, errOutput, errEvents error
	if s.Job.Pin != "" {
		if w.pin, errPin = trial.ParseToken(s.Job.Pin); errPin == nil {
			w.base.ProcessStart, w.base.Seed = w.pin.Setting.ProcessStart, w.pin.Setting.Seed
		}
	}
	w.output, errOutput = os.OpenFile(filepath.Join(s.Job.Dir, outputFile), os.O_WRONLY, 0)
	w.events.file, errEvents = os.OpenFile(filepath.Join(s.Job.Dir, eventsFile), os.O_WRONLY|os.O_APPEND, 0)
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
		go w.watch()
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

// overdue is how long after its limit a run may take to reach a scheduling point.
const overdue = 5 * time.Second

// watch ends the process if its stage cannot go on, or its supervisor has gone.
func (w *Worker) watch() {
	supervisor := os.Getppid()
	giveUp := func(why string) {
		w.emit(event{Stuck: why, Jammed: why == ""})
		os.Exit(2)
	}
	giveUp(w.Watch(func() {
		if os.Getppid() != supervisor {
			os.Exit(2)
		}
		if limit := w.limit.Load(); limit != nil && time.Since(*limit) > overdue {
			giveUp("a task has computed past -timeout with no scheduling point")
		} else if limit != nil && time.Now().After(*limit) {
			w.TimeIsUp()
		}
	}))
}

// timeout returns -timeout, if it was given.
func (w *Worker) timeout() (d time.Duration, given bool) {
	if w.Timeout != nil {
		return *w.Timeout, true
	}
	return w.flags.Timeout, w.flags.Timeout > 0
}

// setLimit comes before a first run, or what lies between two. Searching does not count against it.
func (w *Worker) setLimit() {
	switch d, given := w.timeout(); {
	case !given:
		w.limit.Store(new(time.Now().Add(defaultTimeout)))
	case d > 0:
		w.limit.Store(new(w.started.Add(d + w.searched)))
	}
}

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

// serve gives a test its first run or, if it is parallel, one half of that.
func (w *Worker) serve(e *entry) {
	if e.paused {
		w.beginSegment(e.key)
		if e.omitted = w.over; e.omitted {
			w.stage.Wake(e.task)
			return
		}
	}
	w.keepUpWithRealTime()
	if !e.paused && !w.prepare(e) {
		w.stage.Wake(e.task)
		return
	}
	w.setLimit()
	w.emit(event{Key: e.key, Began: e.token.String()})
	task, pinned := e.task, w.isPinned(e.key)
	e.began = time.Now()
	e.task, e.clean, w.current = nil, e.clean && !w.unclean, &e.attempt
	r := w.Execute(trial.Trial{
		Token: e.token, Cohort: e.cohort, Narrate: pinned && w.Job.Narrate, Replay: pinned && w.Replay != "",
		CountSteps: w.Pauses > 0, Start: func() { w.stage.Adopt(task) },
	})
	w.current = nil
	if e.paused = e.subtests.testPaused && !e.paused; e.paused {
		e.beforePause = r
		w.stage.Keep(e.cohort)
		return
	}
	w.conclude(e, firstFailure(e.beforePause, r))
}

// firstFailure makes one result of the two halves of a parallel test.
func firstFailure(before, after trial.Result) trial.Result {
	if before.Failed() {
		before.Returned = after.Returned
		return before
	}
	return after
}

func (w *Worker) isPinned(k key) bool { return w.pin != nil && w.pin.IsFor(k.subject()) }

// keepUpWithRealTime makes up for the time that computing has taken, in whole seconds. It never goes back.
func (w *Worker) keepUpWithRealTime() {
	now := w.stage.Time(w.stage.Now())
	if behind := time.Now().Round(0).Sub(now); behind > time.Second && w.pin == nil {
		w.stage.SetTime(now.Add(behind.Truncate(time.Second)))
	}
}

// prepare chooses the schedule of e's first run, and reports whether there is to be one.
func (w *Worker) prepare(e *entry) bool {
	setting, now := w.base, w.stage.Time(w.stage.Now())
	setting.TestStart, setting.Patient, setting.Leaks = now, e.Patient, trial.EndWhenIdle
	if d, _ := w.timeout(); d > setting.Timeout {
		setting.Timeout = d
	}
	if w.AllowLeaks {
		setting.Leaks = trial.EndAtOnce
	}
	e.token = trial.NthToken(e.subject(), 0, 0, setting)
	if w.isPinned(e.key) {
		setting = *w.pin.Setting
		setting.TestStart = now.Add(max(setting.TestStart.Round(0).Sub(now), 0))
		e.token = w.pin.With(setting)
	}
	e.setting, e.cohort, e.clean = e.token.Setting, new(stage.Cohort), true
	w.stage.SetTime(setting.TestStart)
	if e.Muted || setting.Warm {
		setting.Leaks, setting.MaxSteps = min(setting.Leaks, trial.EndWhenIdle), 0
		w.setLimit()
		w.runQuietly(e, trial.NthToken(e.subject(), 0, 0, setting))
		if e.omitted = e.Muted; e.omitted {
			return false
		}
		w.stage.SetTime(setting.TestStart)
	}
	return true
}

// runQuietly runs e's test once, for what it leaves behind.
func (w *Worker) runQuietly(e *entry, token *trial.Token) {
	size := w.outputSize()
	e.task.Hidden = true
	a, r := w.again(e, trial.Trial{Token: token})
	if e.task.Hidden = false; r.Returned {
		w.stage.Keep(a.cohort)
	} else {
		w.stage.Freeze(a.cohort)
		w.release(a.cohort)
	}
	w.output.Truncate(size)
}

// again runs e's test once more, with a T of its own.
func (w *Worker) again(e *entry, t trial.Trial) (*attempt, trial.Result) {
	w.stage.FollowAll()
	e.repeated = true
	a := &attempt{test: e.test.Again(), cohort: new(stage.Cohort), setting: t.Setting, kernel: e.kernel}
	a.subtests.budget = e.subtests.budget
	t.Cohort, t.Start, w.current = a.cohort, func() { w.stage.Add(a.test.Run) }, a
	r := w.Execute(t)
	if a.subtests.testPaused {
		w.stage.Keep(a.cohort)
		w.interlude(func() bool { return w.repeatResumed != nil })
		task := w.repeatResumed
		w.repeatResumed, t.Start, w.current = nil, func() { w.stage.Adopt(task) }, a
		r = firstFailure(r, w.Execute(t))
	}
	w.current = nil
	return a, r
}

// conclude follows e's first run.
func (w *Worker) conclude(e *entry, r trial.Result) {
	if w.isPinned(e.key) && w.Replay != "" && w.pin.Steps() > 0 && !r.Token.SameSteps(w.pin) && e.subtests.outside() == "" {
		r.Verdict, r.Detail, r.Story, r.Cycle = trial.Diverged, trial.DescribeDivergence(r.Verdict), nil, false
	} else if r.Verdict == trial.TimedOut {
		r.Detail = "it is still running, and -timeout has passed\n\n" + w.stage.Dump(true)
	} else if e.marked && !r.Failed() { // by a goroutine, while it was paused
		r.Verdict = trial.Failed
	} else if e.skipped && !r.Failed() {
		r.Verdict = trial.Skipped
	}
	o := w.describe(&e.attempt, r)
	o.Clean, o.Fatal = e.clean, !r.Returned
	w.emit(event{Key: e.key, Outcome: &o})
	e.failed = o.failed()
	w.anyFailed = w.anyFailed || e.failed
	w.over = w.over || w.isPinned(e.key) || r.Verdict == trial.TimedOut
	if o.Fatal {
		w.abandon(e)
		return
	}
	w.stage.Keep(e.cohort)
	if e.cohort.Alive > 0 {
		e.cohort.OnReached = func() {
			e.cohort.OnReached, e.reached = nil, true
			w.emit(event{Key: e.key, Reached: true})
		}
	}
	if w.Job.Search && !e.Searched && r.Verdict == trial.Passed {
		found := w.search(e, r)
		if w.emit(event{Key: e.key, Search: &found}); len(found.Found) > 0 {
			w.stage.Quieten(e.cohort) // which would slow every later repeat. The process is unclean already
		}
	}
	w.stage.Wake(e.task)
}

// distortion returns one that may be why a has ended as it did, and the subtest that it was in.
func (a *attempt) distortion(v trial.Verdict) (subtest, what string) {
	for _, name := range slices.Sorted(maps.Keys(a.subtests.distortions)) {
		if v != trial.Failed || isWithin(name, a.failedIn) || isWithin(a.failedIn, name) {
			return name, a.subtests.distortions[name]
		}
	}
	return "", ""
}

func (w *Worker) describe(a *attempt, r trial.Result) outcome {
	o := outcome{
		Verdict: r.Verdict, Site: r.Site, Detail: r.Detail, Token: r.Token.String(), Hurried: r.Hurried, Cycle: r.Cycle, Held: r.Held,
		Outside: a.subtests.outside(),
	}
	if _, what := a.distortion(r.Verdict); r.Verdict != trial.Leaked {
		o.Distorted = cmp.Or(what, w.contacted)
	}
	if r.Failed() {
		o.Detail, o.Kernel = strings.TrimSpace(o.Detail+"\n"+a.onTheWay), w.suspectedNeed(a)
	}
	if r.Story != nil {
		o.Story, o.Steps = r.Story.WithHeading(), r.Story.Lines(mostCompared)
	}
	if r.Story != nil && w.Trace != "" {
		var trace bytes.Buffer
		r.Story.WriteTrace(&trace) // which a Buffer cannot fail
		o.Trace = trace.Bytes()
	}
	return o
}

// cleanUpSteps bounds the cleanups of a test that has not returned. They may well wait for what is stuck.
const cleanUpSteps = 100_000

// abandon has package testing report a test that will never return, and go on to the next.
func (w *Worker) abandon(e *entry) {
	w.unclean = true
	w.stage.FollowAll()
	w.stage.Freeze(e.cohort)
	setting, cohort := w.base, new(stage.Cohort)
	setting.MaxSteps = cleanUpSteps
	w.Execute(trial.Trial{Token: trial.NthToken("", 0, 0, setting), Cohort: cohort, Within: time.Second, Start: func() {
		w.stage.Add(func() {
			defer w.Return()
			e.test.CleanUp()
		})
	}})
	w.stage.Freeze(cohort)
	w.release(e.cohort)
	delete(w.tests, e.test)
	w.stage.Add(func() { e.test.Abandon(placeholder) })
}
