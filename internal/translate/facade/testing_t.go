package facade

import (
	"context"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/tb"
	"github.com/gmp/gmp/internal/sim/trial"
)

// T is testing.T for one run of a test. It writes to a record, and runs subtests as tasks.
type T struct {
	common
	sealed
	name   string
	parent *T
	*testRun

	// These are guarded by harness.Records.
	record   *harness.Record
	subtests map[string]int
	parallel []*T
	exiting  bool // by FailNow or SkipNow

	paused, proceed, ended chan struct{}
}

// The aliases keep the embedded fields unexported.
type (
	common   = tb.Common
	nativeTB = testing.TB
)

// sealed supplies the unexported method of testing.TB. It puts the others a level deeper
// than common's, which therefore win.
type sealed struct{ nativeTB }

// A testRun is what a test shares with its subtests.
type testRun struct {
	run     *trial.Run // nil if it is not on a stage
	filter  harness.Filter
	tempDir string
}

func newT(native testing.TB, shared *testRun, name string, record *harness.Record) *T {
	t := &T{
		sealed: sealed{native}, testRun: shared, name: name, record: record,
		paused: make(chan struct{}), proceed: make(chan struct{}), ended: make(chan struct{}),
	}
	tb.Init(&t.common, recordHost{t}, nil)
	return t
}

func (t *T) newChild(name string, record *harness.Record) *T {
	child := newT(t.nativeTB, t.testRun, name, record)
	child.parent = t
	tb.Init(&child.common, recordHost{child}, &t.common)
	return child
}

// update does nothing once the schedule has ended, and its tasks are being unwound.
func (t *T) update(f func(*harness.Record)) {
	harness.Records.Lock()
	defer harness.Records.Unlock()
	if t.record == nil { // the zero T, which tests of assertions use
		t.record, t.testRun = new(harness.Record), new(testRun)
	}
	if t.run == nil || !t.run.Ended() {
		f(t.record)
	}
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

func (t *T) Name() string           { return t.name }
func (t *T) Attr(key, value string) { t.add(harness.Event{Attr: &[2]string{key, value}}) }
func (t *T) ArtifactDir() string    { return t.TempDir() }

// These are not left to be promoted, since testing.T's are not: a level deeper, they would
// lose to others in a type that embeds T.
func (t *T) Setenv(key, value string) { t.common.Setenv(key, value) }
func (t *T) Chdir(dir string)         { t.common.Chdir(dir) }

// Deadline reports none on a stage, whose clock has nothing to do with -timeout.
func (t *T) Deadline() (time.Time, bool) {
	if native, ok := t.nativeTB.(*testing.T); ok && t.run == nil {
		return native.Deadline()
	}
	return time.Time{}, false
}

// A recordHost is the tb.Host of a T. It reports to the T's record, and to its schedule.
type recordHost struct{ t *T }

func (h recordHost) Write(p []byte) (int, error) {
	h.t.add(harness.Event{Output: string(p)})
	return len(p), nil
}

func (h recordHost) Log(message string) {
	h.t.add(harness.Event{Output: strings.ReplaceAll(message, "\n", "\n    ") + "\n"})
}

func (h recordHost) Fail(site string) {
	h.t.update(func(r *harness.Record) {
		r.Failed = true
		if h.t.run != nil {
			h.t.run.Fail(site)
		}
	})
}

func (h recordHost) Abort() { h.t.update(func(*harness.Record) { h.t.exiting = true }) }

func (h recordHost) Skip() {
	t := h.t
	t.update(func(r *harness.Record) {
		r.Skipped, t.exiting = true, true
		if t.run != nil && t.parent == nil {
			t.run.Skip()
		}
	})
}

func (h recordHost) Failed() (failed bool) {
	h.t.update(func(r *harness.Record) { failed = r.Failed })
	return failed
}

func (h recordHost) Skipped() (skipped bool) {
	h.t.update(func(r *harness.Record) { skipped = r.Skipped })
	return skipped
}

func (h recordHost) TempRoot() string { return h.t.tempDir }

func (recordHost) NewContext() (context.Context, context.CancelFunc) {
	return ContextWithCancel(context.Background())
}
