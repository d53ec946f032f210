package gmptest

import (
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// outer is embedded only for the unexported method of testing.TB, and for those
// that are the same in every schedule: Name, Attr and ArtifactDir.
type outer = testing.TB

// A T is a [testing.TB] whose failures, logs and cleanups belong to one schedule.
// Logs are shown for the schedule that fails or, if none does, for the first. Any
// of the schedule's tasks may call any method; FailNow and its kin end that task.
// A failure that is reported once the schedule is over fails the outer test.
type T struct {
	outer
	run         *trial.Run
	stage       *stage.Stage
	exploration *exploration

	mu       sync.Mutex
	cleanups []func()
	helpers  []string
	ctx      context.Context
	cancel   context.CancelFunc
	returned bool
	lastLog  string // to go with a late failure
}

var _ testing.TB = (*T)(nil)

func (t *T) call(f func(*T)) {
	defer t.cleanUp()
	f(t)
}

// cleanUp goes on to the next function however each one ends.
func (t *T) cleanUp() {
	t.mu.Lock()
	if t.returned = true; t.cancel != nil {
		t.cancel()
	}
	last := len(t.cleanups) - 1
	if last < 0 {
		t.mu.Unlock()
		return
	}
	f := t.cleanups[last]
	t.cleanups = t.cleanups[:last]
	t.mu.Unlock()
	defer t.cleanUp()
	f()
}

// Cleanup has f called, as part of this schedule, when the function has returned.
// The last that is added is called first.
func (t *T) Cleanup(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.cleanups = append(t.cleanups, f)
}

// Context returns a context that is cancelled just before the cleanups are called.
func (t *T) Context() context.Context {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.ctx == nil {
		if t.ctx, t.cancel = context.WithCancel(context.Background()); t.returned {
			t.cancel()
		}
	}
	return t.ctx
}

// Rand returns a source of random numbers that follows the schedule's seed.
func (t *T) Rand() *rand.Rand { return t.run.Rand() }

// Helper leaves the calling function out of the file and line of messages.
func (t *T) Helper() {
	var calls [1]uintptr
	frame, _ := runtime.CallersFrames(calls[:runtime.Callers(2, calls[:])]).Next()
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.helpers, frame.Function) {
		t.helpers = append(t.helpers, frame.Function)
	}
}

func (t *T) site() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return trial.Site(trial.Callers(), t.helpers...)
}

func (t *T) log(text string) {
	line := t.site() + ": " + strings.TrimSuffix(text, "\n")
	t.run.Log(line)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastLog = line
}

// Log is as in [testing.T].
func (t *T) Log(args ...any) { t.log(fmt.Sprintln(args...)) }

// Logf is as in [testing.T].
func (t *T) Logf(format string, args ...any) { t.log(fmt.Sprintf(format, args...)) }

// Output returns a writer to this schedule's log.
func (t *T) Output() io.Writer { return output{t.run} }

type output struct{ run *trial.Run }

func (o output) Write(text []byte) (int, error) {
	o.run.Log(strings.TrimSuffix(string(text), "\n"))
	return len(text), nil
}

// Fail marks this schedule as failed, and lets it go on.
func (t *T) Fail() {
	site := t.site()
	if t.run.Fail(site); t.late() && t.run.Verdict() < trial.Failed {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.outer.Errorf("gmptest: %s: a T was failed after its schedule had ended\n%s", site, t.lastLog)
	}
}

// FailNow is Fail, and then ends the calling task.
func (t *T) FailNow() {
	if t.Fail(); t.late() {
		t.outer.FailNow() // the caller may be the test's own goroutine
	}
	runtime.Goexit()
}

// Failed reports whether this schedule has failed.
func (t *T) Failed() bool { return t.run.Verdict() >= trial.Failed }

// Error is Log and then Fail.
func (t *T) Error(args ...any) { t.Log(args...); t.Fail() }

// Errorf is Logf and then Fail.
func (t *T) Errorf(format string, args ...any) { t.Logf(format, args...); t.Fail() }

// Fatal is Log and then FailNow.
func (t *T) Fatal(args ...any) { t.Log(args...); t.FailNow() }

// Fatalf is Logf and then FailNow.
func (t *T) Fatalf(format string, args ...any) { t.Logf(format, args...); t.FailNow() }

// SkipNow ends the calling task and, once this schedule is over, skips the test.
func (t *T) SkipNow() { t.run.Skip(); runtime.Goexit() }

// Skipped reports whether SkipNow has been called.
func (t *T) Skipped() bool { return t.run.Verdict() == trial.Skipped }

// Skip is Log and then SkipNow.
func (t *T) Skip(args ...any) { t.Log(args...); t.SkipNow() }

// Skipf is Logf and then SkipNow.
func (t *T) Skipf(format string, args ...any) { t.Logf(format, args...); t.SkipNow() }

// TempDir returns a new directory, which is removed at the end of this schedule.
func (t *T) TempDir() string { return trial.TempDir(t, "") }

// Setenv sets a variable for the rest of this schedule. As in [testing.T], the
// test must not be parallel.
func (t *T) Setenv(key, value string) { trial.Setenv(t, key, value) }

// Chdir changes directory for the rest of this schedule. As in [testing.T], the
// test must not be parallel.
func (t *T) Chdir(dir string) { trial.Chdir(t, dir) }
