package gmptest_test

import (
	"context"
	"errors"
	"os"
	"runtime"
	"sync"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

func TestDeadlockNamesTheCycleAndTheHolders(t *testing.T) {
	t.Parallel()
	explore(t, buggy(lockOrder)).want("deadlock",
		`task 2 \(lockOrder.func, started at helpers_test.go:\d+\) is blocked: lock mutex 2 \(here: second\) at classics_test.go:\d+\n +held by task 3 \(lockOrder.func\) since classics_test.go:\d+`,
		`The cycle: task 2 \(lockOrder.func\) -> mutex 2 -> task 3 \(lockOrder.func\) -> mutex 1 -> task 2`,
		`is preempted before it can lock .* +classics_test.go:\d+ +\S+\.Lock\(\)`)
}

func TestFailedTryLockHoldsNothing(t *testing.T) {
	t.Parallel()
	explore(t, func(*gmptest.T) {
		var mu gmp.Mutex
		mu.Lock()
		together(func() { gmp.SetName("trier"); mu.TryLock() })
		mu.Lock()
	}).want("deadlock", `"trier" .*\n +tries in vain to lock mu `, `held by task 1 \S+ since \S+\n.*\nThe cycle: task 1 \S+ -> mu -> task 1`)
}

func TestLockCycleLeftBehindIsADeadlock(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) { gmp.Go(func() { reenteredReadLock(t, false) }) }).want("deadlock", "The cycle")
}

func TestLockCycleBesideAHeartbeatIsADeadlock(t *testing.T) {
	explore(t, func(*gmptest.T) {
		gmp.Go(func() {
			for {
				gmp.Sleep(time.Second)
			}
		})
		var mu gmp.Mutex
		mu.Lock()
		mu.Lock()
	}, gmptest.MaxSteps(200)).want("deadlock", `The cycle: task 1 \S+ -> mu -> task 1`)
}

func TestSemaphoreCycleNamesTheOtherHolder(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		s := gmp.NewSemaphore(2)
		use := func() { s.Acquire(t.Context(), 1); s.Acquire(t.Context(), 1); s.Release(2) }
		together(use, use)
	}).want("deadlock", `The cycle: task 2 \S+ -> s -> task 3 \S+ -> s -> task 2`)
}

func TestNilChanIsADeadlock(t *testing.T) {
	t.Parallel()
	explore(t, func(*gmptest.T) { (*gmp.Chan[int])(nil).Recv() }).want("deadlock", "receive from a nil chan")
}

func TestPanicShowsItsValueAndStack(t *testing.T) {
	explore(t, func(*gmptest.T) { gmp.Go(func() { panic("boom") }) }).
		want("panicked", "task 2 panicked: boom", `verdict_test.go:\d+ \+`)
}

func TestLivelockReachesTheStepLimit(t *testing.T) {
	explore(t, func(*gmptest.T) {
		for {
			gmp.Yield()
		}
	}, gmptest.MaxSteps(500)).want("step limit", "after 500 steps", `task 1 \S+ is running: yield at verdict_test.go`)
}

func TestTickingTaskIsALeak(t *testing.T) {
	tick := func(*gmptest.T) {
		gmp.Go(func() {
			for range gmp.NewTicker(time.Second).C.All() {
			}
		})
	}
	explore(t, tick, gmptest.MaxSteps(500)).want("leaked tasks", "still running")
	explore(t, tick, gmptest.AllowLeaks()).want("passed")
}

func TestTaskThatEndsAfterTheTestIsNoLeak(t *testing.T) {
	gmptest.Explore(t, func(*gmptest.T) {
		gmp.Go(func() { gmp.Sleep(time.Hour) })
		gmp.AfterFunc(2*time.Hour, func() { panic("a pending timer is not a task") })
	})
}

func TestOutsideInfluenceIsUncontrolled(t *testing.T) {
	release := make(chan struct{})
	t.Cleanup(func() { close(release) })
	var mu sync.Mutex
	mu.Lock()
	t.Cleanup(mu.Unlock)
	const stuck = "task 1 (is blocked in|runs on and on)" // to so hasty a watchdog, either may look like the other
	rt, _ := gmp.New(gmp.Config{})
	t.Cleanup(func() { rt.Shutdown(context.Background()) })
	runs := 0
	for name, c := range map[string]struct {
		body     func(*gmptest.T)
		watchdog time.Duration
		want     string
	}{
		"native channel": {func(*gmptest.T) { <-release }, time.Millisecond, stuck},
		"native lock":    {func(*gmptest.T) { mu.Lock(); defer mu.Unlock() }, time.Millisecond, stuck},
		"busy loop": {func(*gmptest.T) {
			for t.Context().Err() == nil {
				runtime.Gosched()
			}
		}, time.Millisecond, stuck},
		"woken by a goroutine": {func(*gmptest.T) {
			c := gmp.NewChan[int](0)
			go func() {
				for !c.TrySend(1) {
					runtime.Gosched()
				}
			}()
			c.Recv()
		}, time.Minute, "task 1 was started or woken by a goroutine"},
		"talks to another runtime": {func(*gmptest.T) {
			c := gmp.NewChan[int](0)
			go func() { <-release }() // so that the outside gets the whole watchdog period
			rt.Go(func() { c.Send(1) })
			c.Recv()
		}, time.Minute, "not part of the run"},
		"real deadline": {func(*gmptest.T) {
			ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
			defer cancel()
			gmp.Select(gmp.DoneCase(ctx))
		}, time.Minute, "on the real clock"},
		"real deadline overtaken": {func(t *gmptest.T) {
			ctx, cancel := context.WithTimeout(context.Background(), time.Hour)
			defer cancel()
			if gmp.Select(gmp.DoneCase(ctx), gmp.After(2*time.Hour).RecvCase(nil, nil)) == 1 {
				t.Error("the later one came first")
			}
		}, time.Minute, "on the real clock"},
		"state that outlives a schedule": {func(t *gmptest.T) {
			if runs++; runs == 5 {
				t.Error("once")
			}
		}, time.Minute, `(?s)once.*went differently`},
	} {
		t.Run(name, func(t *testing.T) {
			r := explore(t, c.body, gmptest.Watchdog(c.watchdog)).want("uncontrolled", c.want)
			if hasReplayCommand(r.text) {
				t.Errorf("it offers a replay:\n%s", r.text)
			}
		})
	}
}

func TestTasksMayLockThemselvesToThreads(t *testing.T) {
	explore(t, func(t *gmptest.T) {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		overdraft(t, false)
	}).want("failed", "the balance is -100")
}

func TestScopesAndJoinAreControlled(t *testing.T) {
	failure := errors.New("failure")
	gmptest.Explore(t, func(t *gmptest.T) {
		scope := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 2})
		scope.Go(func(ctx context.Context) error { gmp.Select(gmp.DoneCase(ctx)); return nil })
		scope.Go(func(context.Context) error { return failure })
		scope.Go(func(context.Context) error { return nil })
		sum := 0
		if gmp.For(0, 4, func(i int) { gmp.Block(func() { sum += i }) }); sum != 6 {
			t.Errorf("the sum is %d", sum)
		}
		if err := scope.Wait(); err != failure {
			t.Errorf("Wait returned %v", err)
		}
	}, gmptest.Schedules(scaled(4000)))
}

func TestFailuresLogsAndCleanupsBelongToOneSchedule(t *testing.T) {
	begun, cleaned := 0, 0
	var dir string
	r := explore(t, func(t *gmptest.T) {
		begun++
		dir = t.TempDir()
		t.Cleanup(func() { cleaned++ })
		t.Cleanup(func() {
			if t.Context().Err() == nil {
				panic("the context outlived the function")
			}
			t.Fatal("ends only this cleanup")
		})
		t.Log("begun")
		complain(t)
	}, unwatched).want("failed", `\nverdict_test.go:\d+: begun\nverdict_test.go:\d+: helped\nverdict_test.go:\d+: ends only`)
	if r.number(`:(\d+): helped`) != r.number(`:(\d+): begun`)+1 {
		t.Errorf("a helper's message is not at its caller:\n%s", r.text)
	}
	if _, err := os.Stat(dir); begun != cleaned || !os.IsNotExist(err) {
		t.Errorf("%d schedules, %d cleanups; the directory: %v", begun, cleaned, err)
	}
}

func TestSetenvAndChdirLastForOneSchedule(t *testing.T) {
	dir := t.TempDir()
	state := func() [3]string {
		wd, _ := os.Getwd()
		return [3]string{wd, os.Getenv("PWD"), os.Getenv("GMPTEST_COLOUR")}
	}
	before := state()
	gmptest.Explore(t, func(t *gmptest.T) {
		if got := state(); got != before {
			t.Errorf("it began with %q, want %q", got, before)
		}
		t.Chdir(dir)
		t.Setenv("GMPTEST_COLOUR", "red")
		if got, want := state(), [3]string{dir, dir, "red"}; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}, gmptest.Schedules(2), unwatched)
}

func complain(t testing.TB) {
	t.Helper()
	t.Error("helped")
}

func TestSkipSkipsTheTest(t *testing.T) {
	stranding := func(t *gmptest.T) {
		gmp.Go(func() { gmp.NewChan[int](0).Recv() })
		t.Skip("why")
	}
	if r := explore(t, stranding).want("skipped", "why"); !r.Skipped() {
		t.Error("it was not skipped")
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	nothing := func(*gmptest.T) {}
	for want, opt := range map[string]gmptest.Option{
		"Schedules is 0": gmptest.Schedules(0), "MaxSteps is -1": gmptest.MaxSteps(-1),
		"Watchdog is 0s": gmptest.Watchdog(0), "Exhaustive is -1": gmptest.Exhaustive(-1),
	} {
		explore(t, nothing, opt).want(want)
	}
	for _, c := range [][3]string{
		{"GMPSEED", "x", "want a whole number"}, {"GMPSCHEDULES", "0", "1 or more"},
		{"GMPREPLAY", "42", "not a replay token"}, {"GMPREPLAY", "1.tLOygQIJ2J7B", "cut short"},
	} {
		t.Run(c[0], func(t *testing.T) {
			t.Setenv(c[0], c[1])
			explore(t, nothing).want(c[0], c[2])
		})
	}
}
