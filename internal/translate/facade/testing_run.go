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
		exitOn(testSettings.Work(performer{t, f}))
	default:
		testSettings.Coordinate(t)
	}
}

// runPlainly runs a test once, on the real scheduler.
func runPlainly(t *testing.T, f func(*T), filter harness.Filter) {
	record := new(harness.Record)
	performer{t, f}.unstaged(record, &performance{filter: filter})
	if record.Play(t, false); record.Skipped {
		t.SkipNow()
	}
}

type performer struct {
	native *testing.T
	f      func(*T)
}

func (p performer) root(record *harness.Record, shared *performance) *T {
	return newT(&T{nativeTB: p.native, performance: shared}, nil, p.native.Name(), record)
}

func workerPerformance(run *trial.Run) *performance {
	return &performance{run: run, filter: testSettings.Filter(), tempDir: testSettings.TempDir()}
}

func (p performer) OnStage(run *trial.Run, record *harness.Record) {
	beginScene(run)
	p.root(record, workerPerformance(run)).perform(p.f)
}

func (p performer) Unstaged(record *harness.Record) {
	delays.Store(int64(delayBudget))
	p.unstaged(record, workerPerformance(nil))
}

func (p performer) unstaged(record *harness.Record, shared *performance) {
	t := p.root(record, shared)
	Go(func() { t.perform(p.f) })
	From(t.ended).Recv()
}

func (performer) Outside() string {
	if function := earlierCall.Load(); function != nil {
		return *function + " was called before it began"
	}
	return ""
}

func (performer) Dump() string {
	var dump strings.Builder
	exitOn(scheduler().Dump(&dump))
	return dump.String()
}

func newT(like, parent *T, name string, record *harness.Record) *T {
	return &T{
		nativeTB: like.nativeTB, performance: like.performance, parent: parent, name: name, record: record,
		paused: make(chan struct{}), proceed: make(chan struct{}), ended: make(chan struct{}),
	}
}

// testOfTask holds the T of each task that is a test's own.
var testOfTask sync.Map

// perform is the body of a test's task. After a panic it does not signal its end, so
// that nothing goes on as if all were well.
func (t *T) perform(f func(*T)) {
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
			if testOfTask.Delete(task); v != nil {
				panic(v)
			}
			if v := recover(); v != nil { // in a cleanup
				panic(v)
			}
			t.signalEnd()
		}()
		t.releaseParallel()
		t.cleanUp()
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
	if t.update(func(*harness.Record) { parallel = t.parallel }); len(parallel) > 0 {
		Close(t.proceed)
	}
	for _, sub := range parallel {
		From(sub.ended).Recv()
	}
}

// cleanUp goes on to the next function however each one ends.
func (t *T) cleanUp() {
	var next func()
	harness.Records.Lock()
	if last := len(t.cleanups) - 1; t.cancel != nil && !t.returned {
		next = t.cancel
	} else if last >= 0 {
		next, t.cleanups = t.cleanups[last], t.cleanups[:last]
	}
	t.returned = true
	if harness.Records.Unlock(); next != nil {
		defer t.cleanUp()
		next()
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
	sub := newT(t, t, full, record)
	Go(func() { sub.perform(f) })
	paused, ended := From(sub.paused).Case(), From(sub.ended).Case()
	if ended.Add(paused.Add(Select())).Wait() == 0 {
		paused.Take()
	} else {
		ended.Take()
	}
	return !sub.Failed()
}

// uniqueName numbers a subtest whose name is empty or taken, as package testing will
// when the record is played.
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
	s := currentScene()
	if s == nil {
		t.Skip("gmp: synctest needs virtual time, which this run does not have")
	}
	defer s.run.HoldClock()()
	defer func(old time.Time) { s.origin = old }(s.origin)
	s.origin = time.Date(2000, time.January, 1, 0, 0, 0, 0, time.UTC).Add(-time.Duration(sched.Current().Now()))
	record := new(harness.Record)
	bubble := newT(t, t, t.name, record)
	defer t.update(func(r *harness.Record) { r.Events = append(r.Events, record.Events...) })
	Go(func() { bubble.perform(f) })
	From(bubble.ended).Recv()
	if SynctestWait(); bubble.Failed() {
		t.FailNow()
	}
}

// SynctestWait is synctest.Wait.
func SynctestWait() {
	s := currentScene()
	if s == nil {
		panic("goroutine is not in a bubble")
	}
	idle := make(chan struct{})
	s.run.WhenIdle(func() { Close(idle) })
	From(idle).Recv()
}
