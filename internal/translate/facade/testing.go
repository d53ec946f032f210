package facade

import (
	"cmp"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/trial"
)

// builtSettings is set by the linker, for gmp test -c.
var builtSettings string

var testSettings = func() *harness.Settings {
	s, err := harness.Parse(cmp.Or(takeEnv(harness.Variable), builtSettings))
	if exitOn(err); builtSettings != "" { // a test that starts its own binary expects one plain run
		os.Setenv(harness.Variable, "null")
	}
	return s
}()

// Test is the whole body of a test function, as go test sees it.
func Test(t *testing.T, f func(*T)) {
	switch {
	case testSettings == nil:
		runPlainly(t, f, harness.OwnFilter())
	case testSettings.IsWorker():
		exitOn(testSettings.Work(testFunc{t, f}))
	default:
		testSettings.Coordinate(t)
	}
}

// runPlainly runs a test once, on the real scheduler.
func runPlainly(t *testing.T, f func(*T), filter harness.Filter) {
	record := new(harness.Record)
	testFunc{t, f}.unstaged(record, &testRun{filter: filter})
	record.ReportTo(t, false)
	if record.Skipped {
		t.SkipNow()
	}
}

// A testFunc is the harness.Runner of one test function.
type testFunc struct {
	native *testing.T
	body   func(*T)
}

func (fn testFunc) root(record *harness.Record, shared *testRun) *T {
	return newT(fn.native, shared, fn.native.Name(), record)
}

func workerTestRun(run *trial.Run) *testRun {
	return &testRun{run: run, filter: testSettings.Filter(), tempDir: testSettings.TempDir()}
}

func (fn testFunc) RunStaged(run *trial.Run, record *harness.Record) {
	beginSchedule(run)
	fn.root(record, workerTestRun(run)).runBody(fn.body)
}

func (fn testFunc) RunUnstaged(record *harness.Record) {
	delays.Store(int64(delayBudget))
	fn.unstaged(record, workerTestRun(nil))
}

func (fn testFunc) unstaged(record *harness.Record, shared *testRun) {
	t := fn.root(record, shared)
	Go(func() { t.runBody(fn.body) })
	From(t.ended).Recv()
}

func (testFunc) Outside() string {
	if function := earlierCall.Load(); function != nil {
		return *function + " was called before it began"
	}
	return ""
}

func (testFunc) Dump() string {
	var dump strings.Builder
	exitOn(scheduler().Dump(&dump))
	return dump.String()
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
