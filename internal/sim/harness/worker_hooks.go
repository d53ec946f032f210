package harness

import (
	"fmt"
	"reflect"
	"strconv"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// What package testing, and the facade, tell a worker. See translate/testing_support.go.

// A Test is one run of a top-level test, as package testing has it.
type Test interface {
	Name() string
	Function() reflect.Value
	// Again returns another run of the same function, whose output is dropped. Run is the body of its task.
	Again() Test
	Run()
	// CleanUp and Abandon are for a test whose tasks have been frozen. The second logs text, and reports a failure.
	CleanUp()
	Abandon(text string)
}

// OnStage reports whether the caller is one of w's tasks, and not its director. w may be nil.
func (w *Worker) OnStage() bool {
	t := sched.Current()
	return w != nil && stage.Of(t) == w.stage && t.Ticket() != sched.DirectorTicket
}

// running returns the present attempt, if the caller is on the stage and that is of t.
func (w *Worker) running(t Test) *attempt {
	if w.OnStage() && w.current != nil && w.current.test == t {
		return w.current
	}
	return nil
}

// Configure returns the flags that package testing is to go by.
func (w *Worker) Configure(f Flags) Flags {
	if f.Shuffle == "on" { // every worker needs the same order
		f.Shuffle = strconv.FormatInt(w.Job.Began.UnixNano(), 10)
	}
	w.flags = f
	w.emit(event{Flags: &f})
	if w.Job.Run != "" {
		f.Run = w.Job.Run
	}
	return f
}

// BeginTests says how many runs of top-level tests there are to be, unless it is a test that is
// running them. It returns what to call after them.
func (w *Worker) BeginTests(n int) (end func()) {
	if w.current != nil {
		return func() {}
	}
	w.left = n
	return func() {
		w.testsEnded = true
		w.beginSegment("")
	}
}

// Selects reports whether a test or subtest that the flags have selected is to run.
func (w *Worker) Selects(name string) bool {
	if w.current != nil {
		return !w.current.setting.Skips(name)
	}
	return !(w.over && w.Replay == "") && (w.pin == nil || !w.pin.Setting.Skips(name))
}

// Announce comes before anything is printed for t. It fails if t is run by another test.
func (w *Worker) Announce(t Test) (topLevel bool) {
	if w.current != nil || !w.OnStage() {
		return false
	}
	k := key(t.Name())
	if w.seen[t.Name()]++; w.seen[t.Name()] > 1 {
		k = key(fmt.Sprint(k, " ", w.seen[t.Name()]))
	}
	w.tests[t] = &entry{key: k, limits: w.limitsOf(t), treatment: w.Job.Tests[k], attempt: attempt{test: t, kernel: w.Job.Tests[k].Kernel}}
	w.beginSegment(k)
	w.emit(event{Key: k, Limits: &w.tests[t].limits})
	return true
}

// A Start is how a test is to begin.
type Start struct {
	Omit     bool // its function is not to be called
	Skip     bool
	Log      string
	Deadline time.Time // for T.Deadline
}

// Begin is called on t's own task.
func (w *Worker) Begin(t Test) (s Start) {
	if e := w.tests[t]; e != nil {
		if w.pin != nil && !w.isPinned(e.key) && (w.over || !w.pin.Setting.AfterEarlier) {
			e.omitted = true
			return Start{Skip: true, Log: "gmp: the replay token is not for this test\n"}
		}
		if e.omitted = e.limits.Skip != "" && !w.isPinned(e.key); e.omitted {
			return Start{Skip: true}
		}
		if e.omitted = e.Omitted; !e.omitted {
			w.awaitTurn(e)
		}
		if e.repeated {
			w.stage.FollowAll()
		}
		if e.omitted {
			return Start{Omit: true, Skip: e.Known}
		}
	}
	w.stage.EnterTest("")
	if d, given := w.timeout(); d > 0 {
		s.Deadline = w.current.setting.TestStart.Add(d)
	} else if !given && w.Native != nil {
		s.Deadline = w.current.setting.TestStart.Add(defaultTimeout)
	}
	return s
}

func (w *Worker) awaitTurn(e *entry) {
	e.task, w.due = w.stage.Current(), append(w.due, e)
	w.stage.Await(sched.OpJoin, nil, timers.Never)
}

// Pause comes before t waits, in Parallel. It returns once the schedule has ended, or the next test would begin inside that.
func (w *Worker) Pause(t Test) {
	if a := w.running(t); a != nil {
		a.subtests.testPaused, a.task = true, w.stage.Current()
		w.Process.Pause()
		w.stage.Await(sched.OpJoin, nil, timers.Never)
	}
}

// Resume follows that wait. Parallel tests take their turns one at a time, as with -parallel 1.
// It reports whether t is to go on.
func (w *Worker) Resume(t Test) bool {
	if e := w.tests[t]; e != nil {
		w.awaitTurn(e)
		return !e.omitted
	}
	w.repeatResumed = w.stage.Current()
	w.stage.Await(sched.OpJoin, nil, timers.Never)
	return true
}

// End is called once t's cleanups have run. It returns what to log, and whether to fail.
func (w *Worker) End(t Test, skipped, marked bool) (text string, failed bool) {
	a, e := w.running(t), w.tests[t]
	if a != nil {
		a.skipped, a.marked = skipped, marked
		w.Return()
	}
	if e == nil {
		return "", false
	}
	if a != nil {
		e.task = w.stage.Current()
		e.task.Hidden = true
		w.stage.Await(sched.OpJoin, nil, timers.Never)
	}
	if e.repeated {
		w.stage.FollowAll()
	}
	delete(w.tests, t)
	w.left--
	return w.logged(e), e.failed || e.Failed
}

// Fail says that t, or one of its subtests, has been failed.
func (w *Worker) Fail(t Test) {
	if a := w.running(t); a != nil {
		if w.Run().Verdict() < trial.Failed {
			a.failedIn = w.stage.Current().Test
		}
		w.stopInDebugger()
		w.Run().Fail(trial.Site(trial.Callers()))
	}
}

// Panicked is called on the stack of t's function, or of a subtest's.
func (w *Worker) Panicked(t Test, v sched.Recovered) {
	if w.running(t) != nil {
		w.stopInDebugger()
		w.Run().Crash(trial.DescribePanic(w.stage.Current(), v))
	}
}

// Dying is for a panic that package testing would end the process with. If t is running, it does not return.
func (w *Worker) Dying(t Test, v sched.Recovered) {
	if w.running(t) != nil {
		w.Crash(trial.DescribePanic(w.stage.Current(), v))
	}
}

// Point is a scheduling point before t is told something. It reports whether t is the present test, and has ended.
func (w *Worker) Point(t Test) (late bool) {
	if w.OnStage() && w.stage.Current().Op != sched.OpReport { // one is enough for several in a row
		sched.Enter(sched.OpReport, nil)
	}
	return w.running(t) != nil && w.Returned()
}

// A Moment is one in the life of a subtest.
type Moment uint8

// These are the moments.
const (
	Began Moment = iota
	Paused
	Resumed
	Ended
)

// Subtest is called on the task of a subtest of t.
func (w *Worker) Subtest(t Test, name, parent string, m Moment) {
	if a := w.running(t); a != nil {
		if m == Began {
			w.stage.EnterTest(name)
		}
		a.subtests.note(name, parent, m, w.stage.Started())
	}
}

// Exit comes before the process exits. If a test is running, that ends instead.
func (w *Worker) Exit(code int) {
	if w.OnStage() && w.current != nil {
		w.Crash(fmt.Sprintf("os.Exit(%d) was called at %s, before the test had ended", code, trial.Site(trial.Callers())))
	}
}

// Crash is for a task that has done what would end the process. It does not return.
func (w *Worker) Crash(why string) {
	w.stopInDebugger()
	w.Run().Crash(why)
	w.Run().Stop()
	w.stage.Await(sched.OpBlock, nil, timers.Never)
}

// Distort says that the caller has looked at something that is not as it would be under go test. w may be nil.
func (w *Worker) Distort(what string) {
	if w.OnStage() && w.current != nil && w.stage.Current().ID != 0 {
		w.current.subtests.distort(w.stage.Current().Test, what)
	} else if w.OnStage() && w.current == nil && w.testsEnded && !w.distorted {
		w.distorted = true
		w.emit(event{Distorted: what})
	}
}

// Collect says that the caller is about to collect garbage. That is as in Go, unless gmp has kept something alive,
// which it would do in any schedule.
func (w *Worker) Collect() {
	if a := w.current; a != nil && w.tests[a.test] != nil && w.pin == nil {
		w.Distort("it depends on what the garbage collector finds")
	}
}

func (w *Worker) noteIntrusion(a *stage.Actor, what string) {
	if w.current == nil {
		if w.HoldRealTime(); w.contacted == "" && w.left <= 0 {
			w.contacted = "code outside the tests " + what
		}
	} else if !w.Returned() {
		w.current.subtests.intrude(a.Test, fmt.Sprint("task ", a.ID, " ", what), w.HoldRealTime)
	}
}
