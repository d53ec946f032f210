package scenario

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/verify/rig"
)

const hangTimeout = rig.HangTimeout

var (
	newRuntime = rig.NewRuntime
	eventually = rig.Eventually
)

// A timelessRuntime has a clock that moves only when the test says, so no slice
// ends, and nothing is handed off, by the accident of a slow machine.
type timelessRuntime struct {
	*gmp.Runtime
	clock atomic.Int64
}

func newTimelessRuntime(t testing.TB, config gmp.Config) *timelessRuntime {
	rt := new(timelessRuntime)
	config.StallAfter = -1
	var err error
	if rt.Runtime, err = gmp.New(config); err != nil {
		t.Fatal(err)
	}
	rt.clock.Store((*sched.Task)(nil).Now()) // the monitor may have read the real clock already
	schedulerOf(rt.Runtime).HoldClock(&rt.clock)
	t.Cleanup(func() {
		now, cancel := context.WithCancel(context.Background())
		cancel()
		eventually(t, "the runtime has shut down", func() bool {
			rt.pass(time.Second)
			return rt.Shutdown(now) == nil
		})
	})
	return rt
}

// withTimeless runs a subtest that is named for the policy. A machine spins for as long as
// its clock is held, so each runtime had best end before the next begins.
func withTimeless(t *testing.T, config gmp.Config, test func(*testing.T, *gmp.Runtime)) {
	t.Run(config.Policy.String(), func(t *testing.T) { test(t, newTimelessRuntime(t, config).Runtime) })
}

func schedulerOf(rt *gmp.Runtime) *sched.Runtime {
	return rt.Context().Value(sched.ContextKey{}).(*sched.Runtime)
}

func (rt *timelessRuntime) pass(d time.Duration) { rt.clock.Add(int64(d)) }
func (rt *timelessRuntime) now() time.Duration   { return time.Duration(rt.clock.Load()) }

func eachPolicy(t *testing.T, procs int, test func(*testing.T, *gmp.Runtime)) {
	for _, policy := range gmp.Policies() {
		t.Run(policy.String(), func(t *testing.T) {
			test(t, newRuntime(t, gmp.Config{Procs: procs, Policy: policy}))
		})
	}
}

// run calls f as a task, and waits for it.
func run(t testing.TB, rt *gmp.Runtime, f func()) {
	t.Helper()
	if err := rt.Run(context.Background(), func() error { f(); return nil }); err != nil {
		t.Fatal(err)
	}
}

// awaitParked waits until n tasks are parked and nothing runs. Stats.Parked alone would
// also count a task that is in the scheduler's hands.
func awaitParked(t testing.TB, rt *gmp.Runtime, n int) {
	t.Helper()
	eventually(t, "the tasks have parked", func() bool {
		s := rt.Stats()
		return s.Parked == n && s.IdleProcs == s.Procs
	})
}

// panicValue returns what f panics with, or nil.
func panicValue(f func()) (v any) {
	defer func() { v = recover() }()
	f()
	return nil
}

func needFast(t testing.TB) {
	t.Helper()
	if gmp.Engine() != "fast" {
		t.Skip("this is a promise of the fast engine")
	}
}

// keepComputingTasksAttached rules out both ways in which a task that never blocks
// can be handed off: the portable engine's timeout, and a long wait for the collector.
func keepComputingTasksAttached(t testing.TB) {
	t.Helper()
	needFast(t)
	old := debug.SetGCPercent(-1)
	t.Cleanup(func() { debug.SetGCPercent(old) })
}

// scaled shrinks a count where each operation is slow.
func scaled(n int) int {
	if race.Enabled || gmp.Engine() != "fast" {
		return max(n/20, 1)
	}
	return n
}

// inChild runs f in a copy of the test process, for things that end a program or
// that need one to themselves, and returns its output and how it ended.
func inChild(t *testing.T, f func()) (string, error) { return startChild(t, f)() }

// startChild is inChild for a test that need not wait at once.
func startChild(t *testing.T, f func()) (wait func() (string, error)) {
	const variable = "GMP_TEST_CHILD"
	if os.Getenv(variable) == t.Name() {
		f()
		if t.Failed() {
			t.FailNow()
		}
		os.Exit(0)
	}
	timeout := min(2*hangTimeout, rig.TimeLeft(t)) // so that a child that hangs does not outlive us
	cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$", "-test.timeout="+timeout.String())
	cmd.Args = append(cmd.Args, fmt.Sprint("-test.short=", testing.Short()))
	cmd.Env = append(os.Environ(), variable+"="+t.Name())
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	return func() (string, error) {
		err := cmd.Wait()
		return out.String(), err
	}
}
