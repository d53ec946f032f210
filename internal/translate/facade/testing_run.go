package facade

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/tb"
	"github.com/gmp/gmp/internal/sim/trial"
)

var testSettings = func() *harness.Settings {
	s, err := harness.Parse(takeEnv(harness.Variable))
	exitOn(err)
	return s
}()

// Test is the whole body of a test function, as go test sees it.
func Test(t *testing.T, f func(*T)) {
	switch {
	case testSettings == nil:
		runPlainly(t, f, harness.OwnFilter())
	case testSettings.IsWorker():
		exitOn(testSettings.Work(testRunner{t, f}))
	default:
		testSettings.Coordinate(t)
	}
}

// runPlainly runs a test once, on the real scheduler.
func runPlainly(t *testing.T, f func(*T), filter harness.Filter) {
	record := new(harness.Record)
	testRunner{t, f}.unstaged(record, &testRun{filter: filter})
	record.ReportTo(t, false)
	if record.Skipped {
		t.SkipNow()
	}
}

// A testRunner is the harness.Runner of one test function.
type testRunner struct {
	native *testing.T
	f      func(*T)
}

func (r testRunner) root(record *harness.Record, shared *testRun) *T {
	return newT(r.native, shared, r.native.Name(), record)
}

func workerTestRun(run *trial.Run) *testRun {
	return &testRun{run: run, filter: testSettings.Filter(), tempDir: testSettings.TempDir()}
}

func (r testRunner) RunStaged(run *trial.Run, record *harness.Record) {
	beginSchedule(run)
	r.root(record, workerTestRun(run)).runBody(r.f)
}

func (r testRunner) RunUnstaged(record *harness.Record) {
	delays.Store(int64(delayBudget))
	r.unstaged(record, workerTestRun(nil))
}

func (r testRunner) unstaged(record *harness.Record, shared *testRun) {
	t := r.root(record, shared)
	Go(func() { t.runBody(r.f) })
	From(t.ended).Recv()
}

func (testRunner) Outside() string {
	if function := earlierCall.Load(); function != nil {
		return *function + " was called before it began"
	}
	return ""
}

func (testRunner) Dump() string {
	var dump strings.Builder
	exitOn(scheduler().Dump(&dump))
	return dump.String()
}

// testOfTask holds the T of each task that is a test's own.
var testOfTask sync.Map

// runBody is the body of a test's task. After a panic it does not signal its end, so
// that nothing goes on as if all were well.
func (t *T) runBody(f func(*T)) {
	task, returned := sched.Current(), false
	testOfTask.Store(task, t)
	defer func() {
		v := recover()
		if t.run != nil && v != nil {
			panic(v)
		}
		t.update(func(*harness.Record) { returned = returned || t.exiting })
		if !returned && v == nil {
			t.Error("the test called runtime.Goexit")
		}
		defer func() {
			testOfTask.Delete(task)
			if v != nil {
				panic(v)
			}
			if v := recover(); v != nil { // in a cleanup
				panic(v)
			}
			t.signalEnd()
		}()
		t.releaseParallel()
		tb.RunCleanups(&t.common)
	}()
	f(t)
	returned = true
}

// signalEnd spares a schedule's first task the step, since nobody waits for that one.
func (t *T) signalEnd() {
	t.update(func(r *harness.Record) { r.Ended = true })
	if t.parent != nil || t.run == nil {
		Close(t.ended)
	}
}

func (t *T) releaseParallel() {
	var parallel []*T
	t.update(func(*harness.Record) { parallel = t.parallel })
	if len(parallel) > 0 {
		Close(t.proceed)
	}
	for _, sub := range parallel {
		From(sub.ended).Recv()
	}
}

// Run is testing.T.Run.
func (t *T) Run(name string, f func(*T)) bool {
	var full string
	t.update(func(*harness.Record) { full = t.name + "/" + t.uniqueName(harness.Sanitize(name)) })
	record := &harness.Record{Name: name}
	t.add(harness.Event{Sub: record}) // even if it is not selected, to keep the numbers in step
	if !t.filter.Selects(full) {
		t.update(func(*harness.Record) { record.Ended = true })
		return true
	}
	sub := t.newChild(full, record)
	Go(func() { sub.runBody(f) })
	paused, ended := From(sub.paused).Case(), From(sub.ended).Case()
	if ended.Add(paused.Add(Select())).Wait() == 0 {
		paused.Take()
	} else {
		ended.Take()
	}
	return !sub.Failed()
}

// uniqueName numbers a subtest whose name is empty or taken, as package testing will
// when the record is reported.
func (t *T) uniqueName(name string) string {
	if t.subtests == nil {
		t.subtests = map[string]int{}
	}
	n, unique := t.subtests[name], name
	for ; unique == "" || t.subtests[unique] > 0; n++ {
		unique = fmt.Sprintf("%s#%02d", name, n)
	}
	t.subtests[name] = n
	t.subtests[unique] = 1
	return unique
}

// Parallel is testing.T.Parallel. A top-level test is explored by itself in any case.
func (t *T) Parallel() {
	if parent := t.parent; parent != nil {
		t.update(func(*harness.Record) { parent.parallel = append(parent.parallel, t) })
		Close(t.paused)
		From(parent.proceed).Recv()
	}
}

// InternalTest is testing.InternalTest, which test frameworks use to hold a test.
type InternalTest struct {
	Name string
	F    func(*T)
}

// TestingRunTests is testing.RunTests.
func TestingRunTests(match func(pattern, name string) (bool, error), tests []InternalTest) bool {
	uncontrolled("testing.RunTests")
	var native []testing.InternalTest
	for _, test := range tests {
		run := func(t *testing.T) { runPlainly(t, test.F, harness.Filter{}) }
		native = append(native, testing.InternalTest{Name: test.Name, F: run})
	}
	return testing.RunTests(match, native)
}

// TestingAllocsPerRun is testing.AllocsPerRun, which would count ours too.
func TestingAllocsPerRun(runs int, f func()) float64 {
	if t, ok := testOfTask.Load(sched.Current()); ok {
		t.(*T).Skip("gmp: translation changes what is allocated")
	}
	return testing.AllocsPerRun(runs, f)
}

// Fuzzer returns f.Fuzz for a function that takes a T. Each seed is run once.
func Fuzzer(f interface{ Fuzz(any) }) func(any) {
	return func(target any) {
		v := reflect.ValueOf(target)
		if v.Kind() != reflect.Func || v.Type().NumIn() == 0 || v.Type().In(0) != reflect.TypeFor[*T]() {
			f.Fuzz(target) // to say what is wrong
			return
		}
		params := slices.Collect(v.Type().Ins())
		params[0] = reflect.TypeFor[*testing.T]()
		f.Fuzz(reflect.MakeFunc(reflect.FuncOf(params, nil, false), func(args []reflect.Value) []reflect.Value {
			runPlainly(args[0].Interface().(*testing.T), func(t *T) {
				v.Call(append([]reflect.Value{reflect.ValueOf(t)}, args[1:]...))
			}, harness.OwnFilter())
			return nil
		}).Interface())
	}
}

// SynctestTest is synctest.Test. A stage's clock is virtual already, so it need only
// start from the epoch, and stand still while tasks can run.
func SynctestTest(t *T, f func(*T)) {
	s := currentSchedule()
	if s == nil {
		t.Skip("gmp: synctest needs virtual time, which this run does not have")
	}
	defer s.run.HoldClock()()
	defer func(old time.Time) { s.origin = old }(s.origin)
	s.origin = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Duration(sched.Current().Now()))
	record := new(harness.Record)
	bubble := t.newChild(t.name, record)
	defer t.update(func(r *harness.Record) { r.Events = append(r.Events, record.Events...) })
	Go(func() { bubble.runBody(f) })
	From(bubble.ended).Recv()
	SynctestWait()
	if bubble.Failed() {
		t.FailNow()
	}
}

// SynctestWait is synctest.Wait.
func SynctestWait() {
	s := currentSchedule()
	if s == nil {
		panic("goroutine is not in a bubble")
	}
	idle := make(chan struct{})
	s.run.WhenIdle(func() { Close(idle) })
	From(idle).Recv()
}
