package gmptest

import (
	"context"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A scheduleHost is the tb.Host of a T. It reports to the T's schedule or, if that is
// over, to the outer test.
type scheduleHost struct{ t *T }

func (h scheduleHost) Write(text []byte) (int, error) {
	h.t.run.Log(strings.TrimSuffix(string(text), "\n"))
	return len(text), nil
}

func (h scheduleHost) Log(message string) {
	t := h.t
	t.run.Log(message)
	t.run.Say(message)
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastLog = message
}

func (h scheduleHost) Fail(site string) {
	t := h.t
	t.run.Fail(site)
	if t.late() && !h.Failed() {
		t.mu.Lock()
		defer t.mu.Unlock()
		t.outer.Errorf("gmptest: %s: a T was failed after its schedule had ended\n%s", site, t.lastLog)
	}
}

func (h scheduleHost) Abort() {
	if h.t.late() {
		h.t.outer.FailNow() // the caller may be the test's own goroutine
	}
}

func (h scheduleHost) Failed() bool   { return h.t.run.Verdict() >= trial.Failed }
func (h scheduleHost) Skip()          { h.t.run.Skip() }
func (h scheduleHost) Skipped() bool  { return h.t.run.Verdict() == trial.Skipped }
func (scheduleHost) TempRoot() string { return "" }

func (scheduleHost) NewContext() (context.Context, context.CancelFunc) {
	return context.WithCancel(context.Background())
}
