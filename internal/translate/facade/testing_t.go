package facade

import (
	"context"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/trial"
)

// nativeTB is embedded only for the unexported method of testing.TB.
type nativeTB = testing.TB

// T is testing.T for one run of a test. It writes to a record, and runs subtests as tasks.
type T struct {
	nativeTB
	name   string
	parent *T
	*performance

	// These are guarded by harness.Records.
	record   *harness.Record
	cleanups []func()
	subtests map[string]int
	parallel []*T
	ctx      context.Context
	cancel   context.CancelFunc
	returned bool
	exiting  bool // by FailNow or SkipNow

	paused, proceed, ended chan struct{}
}

// A performance is what a test shares with its subtests.
type performance struct {
	run     *trial.Run // nil if it is not on a stage
	filter  harness.Filter
	tempDir string
	helpers []string
}

// update does nothing once the schedule has ended, and its tasks are being unwound.
func (t *T) update(f func(*harness.Record)) {
	harness.Records.Lock()
	defer harness.Records.Unlock()
	if t.record == nil { // the zero T, which tests of assertions use
		t.record, t.performance = new(harness.Record), new(performance)
	}
	if t.run == nil || !t.run.Ended() {
		f(t.record)
	}
}

func (t *T) site() string {
	var helpers []string
	t.update(func(*harness.Record) { helpers = t.helpers })
	return trial.Site(trial.Callers(), helpers...)
}

// maxEvents bounds what is kept of one test's output.
const maxEvents = 100_000

func (t *T) add(e harness.Event) {
	t.update(func(r *harness.Record) {
		if len(r.Events) < maxEvents || e.Sub != nil {
			r.Events = append(r.Events, e)
		}
	})
}

func (t *T) log(text string) {
	text = strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n    ")
	t.add(harness.Event{Output: t.site() + ": " + text + "\n"})
}

type testOutput struct{ t *T }

func (o testOutput) Write(p []byte) (int, error) {
	o.t.add(harness.Event{Output: string(p)})
	return len(p), nil
}

func (t *T) Name() string                    { return t.name }
func (t *T) Output() io.Writer               { return testOutput{t} }
func (t *T) Attr(key, value string)          { t.add(harness.Event{Attr: &[2]string{key, value}}) }
func (t *T) Log(args ...any)                 { t.log(fmt.Sprintln(args...)) }
func (t *T) Logf(format string, args ...any) { t.log(fmt.Sprintf(format, args...)) }

func (t *T) Error(args ...any)                 { t.Log(args...); t.Fail() }
func (t *T) Errorf(format string, args ...any) { t.Logf(format, args...); t.Fail() }
func (t *T) Fatal(args ...any)                 { t.Log(args...); t.FailNow() }
func (t *T) Fatalf(format string, args ...any) { t.Logf(format, args...); t.FailNow() }
func (t *T) Skip(args ...any)                  { t.Log(args...); t.SkipNow() }
func (t *T) Skipf(format string, args ...any)  { t.Logf(format, args...); t.SkipNow() }

func (t *T) Fail() {
	site := t.site()
	t.update(func(*harness.Record) {
		for t := t; t != nil; t = t.parent {
			t.record.Failed = true
		}
		if t.run != nil {
			t.run.Fail(site)
		}
	})
}

func (t *T) FailNow() {
	t.Fail()
	t.exit()
}

func (t *T) SkipNow() {
	t.update(func(r *harness.Record) {
		if r.Skipped = true; t.run != nil && t.parent == nil {
			t.run.Skip()
		}
	})
	t.exit()
}

func (t *T) exit() {
	t.update(func(*harness.Record) { t.exiting = true })
	runtime.Goexit()
}

func (t *T) Failed() (failed bool) {
	t.update(func(r *harness.Record) { failed = r.Failed })
	return failed
}

func (t *T) Skipped() (skipped bool) {
	t.update(func(r *harness.Record) { skipped = r.Skipped })
	return skipped
}

// functionNames saves Helper from looking up its caller each time.
var functionNames sync.Map

func (t *T) Helper() {
	var calls [1]uintptr
	runtime.Callers(2, calls[:])
	name, known := functionNames.Load(calls[0])
	if !known {
		frame, _ := runtime.CallersFrames([]uintptr{calls[0]}).Next()
		name, _ = functionNames.LoadOrStore(calls[0], frame.Function)
	}
	t.update(func(*harness.Record) {
		if !slices.Contains(t.helpers, name.(string)) {
			t.helpers = append(t.helpers, name.(string))
		}
	})
}

func (t *T) Cleanup(f func()) {
	t.update(func(*harness.Record) { t.cleanups = append(t.cleanups, f) })
}

func (t *T) Context() context.Context {
	ctx, cancel := ContextWithCancel(context.Background())
	late := true
	t.update(func(*harness.Record) {
		if t.ctx == nil {
			t.ctx, t.cancel = ctx, cancel
		}
		ctx, late = t.ctx, t.returned
	})
	if late {
		cancel()
	}
	return ctx
}

// Deadline reports none on a stage, whose clock has nothing to do with -timeout.
func (t *T) Deadline() (time.Time, bool) {
	if native, ok := t.nativeTB.(*testing.T); ok && t.run == nil {
		return native.Deadline()
	}
	return time.Time{}, false
}

func (t *T) ArtifactDir() string { return t.TempDir() }

func (t *T) TempDir() string {
	t.update(func(*harness.Record) {}) // for the zero T
	return trial.TempDir(t, t.tempDir)
}

func (t *T) Setenv(key, value string) { trial.Setenv(t, key, value) }
func (t *T) Chdir(dir string)         { trial.Chdir(t, dir) }
