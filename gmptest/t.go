package gmptest

import (
	"context"
	"io"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/tb"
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
	common      tb.Common

	mu      sync.Mutex
	lastLog string // to go with a late failure
}

var _ testing.TB = (*T)(nil)

// The methods forward to common, rather than being promoted from it, so that the
// package's documentation lists them.

// Cleanup has f called, as part of this schedule, when the function has returned.
// The last that is added is called first.
func (t *T) Cleanup(f func()) { t.common.Cleanup(f) }

// Context returns a context that is cancelled just before the cleanups are called.
func (t *T) Context() context.Context { return t.common.Context() }

// Rand returns a source of random numbers that follows the schedule's seed.
func (t *T) Rand() *rand.Rand { return t.run.Rand() }

// Helper leaves the calling function out of the file and line of messages.
func (t *T) Helper() { tb.MarkHelper(&t.common) }

// Log is as in [testing.T].
func (t *T) Log(args ...any) { t.common.Log(args...) }

// Logf is as in [testing.T].
func (t *T) Logf(format string, args ...any) { t.common.Logf(format, args...) }

// Output returns a writer to this schedule's log.
func (t *T) Output() io.Writer { return t.common.Output() }

// Fail marks this schedule as failed, and lets it go on.
func (t *T) Fail() { t.common.Fail() }

// FailNow is Fail, and then ends the calling task.
func (t *T) FailNow() { t.common.FailNow() }

// Failed reports whether this schedule has failed.
func (t *T) Failed() bool { return t.common.Failed() }

// Error is Log and then Fail.
func (t *T) Error(args ...any) { t.common.Error(args...) }

// Errorf is Logf and then Fail.
func (t *T) Errorf(format string, args ...any) { t.common.Errorf(format, args...) }

// Fatal is Log and then FailNow.
func (t *T) Fatal(args ...any) { t.common.Fatal(args...) }

// Fatalf is Logf and then FailNow.
func (t *T) Fatalf(format string, args ...any) { t.common.Fatalf(format, args...) }

// SkipNow ends the calling task and, once this schedule is over, skips the test.
func (t *T) SkipNow() { t.common.SkipNow() }

// Skipped reports whether SkipNow has been called.
func (t *T) Skipped() bool { return t.common.Skipped() }

// Skip is Log and then SkipNow.
func (t *T) Skip(args ...any) { t.common.Skip(args...) }

// Skipf is Logf and then SkipNow.
func (t *T) Skipf(format string, args ...any) { t.common.Skipf(format, args...) }

// TempDir returns a new directory, which is removed at the end of this schedule.
func (t *T) TempDir() string { return t.common.TempDir() }

// Setenv sets a variable for the rest of this schedule. As in [testing.T], the
// test must not be parallel.
func (t *T) Setenv(key, value string) { t.common.Setenv(key, value) }

// Chdir changes directory for the rest of this schedule. As in [testing.T], the
// test must not be parallel.
func (t *T) Chdir(dir string) { t.common.Chdir(dir) }
