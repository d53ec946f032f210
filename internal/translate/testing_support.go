//go:build ignore

// This file is added to package testing when tests are explored. rewrite_testing.go lists the calls of it.

package testing

import (
	"context"
	"io"
	"reflect"
	"runtime"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/translate/facade"
)

// A gmpTest is one run of a top-level test. It is a facade.Test.
type gmpTest struct {
	t        *T
	f        func(*T)
	open     *gmpSubtest // those that have not been reported, latest first
	reported bool
	repeat   bool
}

// A gmpSubtest is in a list, and not in a slice, whose growth the race detector would see.
type gmpSubtest struct {
	t       *T
	earlier *gmpSubtest
}

func gmpKeepsTime() bool { return facade.Worker != nil }

func gmpConfigure() {
	if facade.Worker == nil {
		return
	}
	var calls [32]uintptr
	hasMain := false
	for frames, more := runtime.CallersFrames(calls[:runtime.Callers(1, calls[:])]), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		hasMain = hasMain || strings.HasSuffix(frame.Function, ".TestMain")
	}
	flags := facade.Worker.Configure(facade.TestFlags{Run: *match, Shuffle: *shuffle, Timeout: *timeout, Verbose: chatty.String(), FailFast: *failFast, HasMain: hasMain})
	*match, *shuffle = flags.Run, flags.Shuffle
}

func gmpBeginTests(matchString func(pat, str string) (bool, error), tests []InternalTest) (end func()) {
	if !facade.Worker.OnStage() {
		return func() {}
	}
	selected, m := 0, newMatcher(matchString, *match, "-test.run", *skip)
	for _, test := range tests {
		if _, ok, _ := m.fullName(nil, test.Name); ok {
			selected++
		}
	}
	return facade.Worker.BeginTests(selected * len(cpuList) * int(*count))
}

func gmpSelects(name string) bool { return !facade.Worker.OnStage() || facade.Worker.Selects(name) }

// gmpAnnounce gives a top-level test a state of its own, so that it has all of -parallel for its subtests.
func (t *T) gmpAnnounce(f func(*T)) {
	if test := (&gmpTest{t: t, f: f}); t.level == 1 && t.parent.name == "" && facade.Worker.OnStage() && facade.Worker.Announce(test) {
		t.gmp, t.tstate = test, newTestState(t.tstate.maxParallel, t.tstate.match)
	}
}

// gmpTop returns the test that c is part of, or nil if it is not explored.
func (c *common) gmpTop() *gmpTest {
	for ; c != nil; c = c.parent {
		if test := c.gmp; test != nil {
			return test
		}
	}
	return nil
}

func (c *common) gmpIsRepeat() bool {
	test := c.gmpTop()
	return test != nil && test.repeat
}

// gmpBegin returns what to call in place of the test's function.
func (t *T) gmpBegin(f func(*T)) func(*T) {
	test := t.gmpTop()
	if test == nil || !facade.Worker.OnStage() {
		return f
	}
	if t != test.t {
		t.gmpNote(facade.Began)
		return f
	}
	start := facade.Worker.Begin(test)
	t.tstate.deadline = start.Deadline
	if start.Skip {
		io.WriteString(t.Output(), start.Log)
		return (*T).SkipNow
	} else if start.Omit {
		return func(*T) {}
	}
	return f
}

// gmpNote is for a subtest.
//
//go:norace
func (t *T) gmpNote(m facade.Moment) {
	test := t.gmpTop()
	if test == nil || t.isSynctest {
		return
	}
	if m == facade.Began {
		test.open = &gmpSubtest{t, test.open}
	}
	for link := &test.open; m == facade.Ended && *link != nil; link = &(*link).earlier {
		if (*link).t == t {
			*link = (*link).earlier
			break
		}
	}
	facade.Worker.Subtest(test, t.name, t.parent.name, m)
}

// gmpRecover makes a panic in a test's function a failure like another, so that the next test can run.
func (t *T) gmpRecover() {
	if test := t.gmpTop(); test != nil && facade.Worker.OnStage() {
		if v := recover(); v != nil {
			facade.Worker.Panicked(test, v)
			t.Fail()
			t.finished = true
		}
	}
}

// gmpDying is for a panic in a cleanup, or a stray Goexit.
func (t *T) gmpDying(v any) {
	if test := t.gmpTop(); test != nil {
		facade.Worker.Dying(test, v)
	}
}

func (t *T) gmpPause() {
	if test := t.gmp; test != nil {
		t.tstate.running = 0
		facade.Worker.Pause(test)
	} else {
		t.gmpNote(facade.Paused)
	}
}

func (t *T) gmpResume() (goesOn bool) {
	test := t.gmp
	return test == nil || facade.Worker.Resume(test)
}

func (t *T) gmpResumed(goesOn bool) {
	if !goesOn {
		t.SkipNow()
	} else if t.gmp == nil {
		t.gmpNote(facade.Resumed)
	}
}

// gmpEnd comes before t is reported. Meanwhile a top-level test counts as completed, and its repeats count for nothing.
func (t *T) gmpEnd() {
	test := t.gmp
	if test == nil {
		t.gmpNote(facade.Ended)
		return
	} else if test.reported {
		return
	}
	failures, running, began := numFailed.Load(), parallelStart.Load()-parallelStop.Load(), time.Now()
	t.done = true
	text, failed := facade.Worker.End(test, t.skipped, t.failed)
	if text == "" {
		return
	}
	t.done, t.duration = false, t.duration+time.Since(began)
	numFailed.Store(failures)
	parallelStop.Store(parallelStart.Load() - running)
	test.conclude(text, failed)
}

func (test *gmpTest) conclude(text string, failed bool) {
	t := test.t
	test.reported = true
	if failed && !t.failed {
		numFailed.Add(1)
		t.Fail()
	}
	io.WriteString(t.Output(), text+"\n")
}

func (c *common) gmpFail() {
	if test := c.gmp; test != nil && !test.reported && !facade.Worker.Point(test) {
		facade.Worker.Fail(test)
	}
}

// gmpLog panics as Go does if no other test is running, and so only by luck.
func (c *common) gmpLog(message string) {
	if test := c.gmpTop(); test != nil && facade.Worker.Point(test) {
		panic("Log in goroutine after " + c.name + " has completed: " + message)
	} else if test != nil {
		facade.Worker.Logs(test, message)
	}
}

//go:norace
func (test *gmpTest) Name() string { return test.t.name }

func (test *gmpTest) Function() reflect.Value { return reflect.ValueOf(test.f) }

func (test *gmpTest) Again() facade.Test {
	first, m := test.t, test.t.tstate.match
	root := &common{w: io.Discard, barrier: make(chan bool)}
	close(root.barrier)
	t := &T{
		common: common{
			barrier: make(chan bool), signal: make(chan bool, 2), name: first.name, modulePath: first.modulePath,
			importPath: first.importPath, parent: root, level: 1, creator: first.creator,
		},
		tstate: newTestState(first.tstate.maxParallel, &matcher{filter: m.filter, skip: m.skip, matchFunc: m.matchFunc, subNames: map[string]int32{}}),
	}
	t.ctx, t.cancelCtx = context.WithCancel(context.Background())
	t.w = indenter{&t.common}
	t.setOutputWriter()
	t.gmp = &gmpTest{t: t, f: test.f, repeat: true}
	return t.gmp
}

func (test *gmpTest) Run() { tRunner(test.t, test.f) }

func (test *gmpTest) CleanUp() {
	for sub := test.open; sub != nil; sub = sub.earlier {
		sub.t.runCleanup(recoverAndReturnPanic)
	}
	test.t.runCleanup(recoverAndReturnPanic)
}

func (test *gmpTest) Abandon(text string) {
	test.reported = true
	for sub := test.open; sub != nil; sub = sub.earlier {
		sub.t.failed = true
		sub.t.report()
	}
	t := test.t
	t.failed, t.done, t.duration = false, false, t.duration+highPrecisionTimeSince(t.start)
	test.conclude(text, true)
	t.report()
	t.done = true
	t.setRan()
	parallelStop.Store(parallelStart.Load())
	t.signal <- true
}
