// Package rig holds what the tests of several packages need.
package rig

import (
	"cmp"
	"context"
	"runtime"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// HangTimeout bounds every wait. It only decides how soon a hang is reported.
const HangTimeout = time.Minute

// Check ends the test if there is an error.
func Check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// NewRuntime returns a runtime that must drain when the test ends. Unless config says
// otherwise, it reports no stalls.
func NewRuntime(t testing.TB, config gmp.Config) *gmp.Runtime {
	t.Helper()
	config.StallAfter = cmp.Or(config.StallAfter, -1)
	rt, err := gmp.New(config)
	Check(t, err)
	t.Cleanup(func() { ShutDown(t, rt) })
	return rt
}

// ShutDown fails the test unless rt drains.
func ShutDown(t testing.TB, rt *gmp.Runtime) {
	t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), HangTimeout)
	defer cancel()
	if err := rt.Shutdown(ctx); err != nil {
		t.Error(err)
	}
}

// Eventually waits until cond holds. It is for ordinary goroutines.
func Eventually(t testing.TB, what string, cond func() bool) {
	t.Helper()
	deadline := time.Now().Add(HangTimeout)
	for tries := 0; !cond(); tries++ {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
		if tries < 100 {
			runtime.Gosched()
		} else {
			time.Sleep(200 * time.Microsecond)
		}
	}
}

// TimeLeft is most of what remains of go test's -timeout. A child process that is given
// no more can still be ended, and its output shown.
func TimeLeft(t *testing.T) time.Duration {
	deadline, ok := t.Deadline()
	if !ok {
		return 365 * 24 * time.Hour
	}
	return time.Until(deadline) * 9 / 10
}
