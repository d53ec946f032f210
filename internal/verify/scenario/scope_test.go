package scenario

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

// eachScope calls test from a goroutine and from a task, to run functions as
// children and as jobs.
func eachScope(t *testing.T, config gmp.ScopeConfig, test func(*testing.T, gmp.ScopeConfig)) {
	for _, name := range []string{"goroutine", "task", "goroutine to group", "task to group", "within group"} {
		t.Run(name, func(t *testing.T) {
			rt := newRuntime(t, gmp.Config{Procs: 2})
			config, caller := config, rt.Root()
			if name != "goroutine" && name != "task" {
				config.Group = addGroup(t, rt, gmp.GroupConfig{MaxActive: 4})
			}
			switch name {
			case "goroutine", "goroutine to group":
				test(t, config)
				return
			case "within group":
				caller = config.Group
			}
			wantErr(t, caller.Run(t.Context(), func() error { test(t, config); return nil }), nil)
		})
	}
}

func untilCancelled(ctx context.Context) error {
	gmp.Select(gmp.DoneCase(ctx))
	return ctx.Err()
}

func failWith(err error) func(context.Context) error {
	return func(context.Context) error { return err }
}

func mustNotRun(t *testing.T) func(context.Context) error {
	return func(context.Context) error { t.Error("a dropped function ran"); return nil }
}

func TestScopeWaitsForFunctionsThatAddMoreWithinItsLimit(t *testing.T) {
	for _, limit := range []int{0, 1, 3} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			eachScope(t, gmp.ScopeConfig{Limit: limit}, func(t *testing.T, config gmp.ScopeConfig) {
				s := gmp.NewScope(t.Context(), config)
				var active gauge
				var visited atomic.Int32
				var visit func(depth int) func(context.Context) error
				visit = func(depth int) func(context.Context) error {
					return func(ctx context.Context) error {
						active.enter()
						defer active.leave()
						if visited.Add(1); depth > 0 {
							s.Go(visit(depth - 1))
							// One is known by its task, and the other by its context.
							gmp.Join(
								func() { s.Submit(context.Background(), visit(depth-1)) },
								func() { s.Submit(ctx, visit(depth-1)) })
						}
						return nil
					}
				}
				for range 3 {
					wantErr(t, s.Submit(t.Context(), visit(3)), nil)
				}
				wantErr(t, s.Wait(), nil)
				if visited.Load() != 120 || limit > 0 && int(active.peak.Load()) > limit {
					t.Errorf("%d functions ran, %d at once", visited.Load(), active.peak.Load())
				}
				wantErr(t, s.Context().Err(), context.Canceled)
			})
		})
	}
}

func TestScopesNestInAGroupOfOne(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		config := gmp.ScopeConfig{Limit: 2, Group: addGroup(t, rt, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})}
		var nest func(context.Context, int) (int, error)
		nest = func(ctx context.Context, depth int) (int, error) {
			if depth == 0 {
				return 1, nil
			}
			counts, err := gmp.Map(ctx, config, []int{depth - 1, depth - 1, depth - 1}, nest)
			return counts[0] + counts[1] + counts[2], err
		}
		leaves, err := nest(t.Context(), 3)
		s := config.Group.Stats()
		if leaves != 27 || err != nil || s.JobDelay.Count() != 3 || s.Spawned != 39 {
			t.Errorf("%d leaves, error %v, %d jobs, %d tasks", leaves, err, s.JobDelay.Count(), s.Spawned)
		}
	})
}

func TestScopeFunctionsAreChildrenAndNotJobs(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{MaxActive: 1})
	wantErr(t, g.Run(t.Context(), func() error {
		s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 1})
		s.Go(failWith(nil))
		s.Go(failWith(nil))
		return s.Wait()
	}), nil)
	if s := g.Stats(); s.Spawned != 3 || s.JobDelay.Count() != 1 {
		t.Errorf("the group ran %d tasks, %d of them jobs", s.Spawned, s.JobDelay.Count())
	}
}

func TestScopeCancelsOnTheFirstError(t *testing.T) {
	eachScope(t, gmp.ScopeConfig{Limit: 2}, func(t *testing.T, config gmp.ScopeConfig) {
		s := gmp.NewScope(t.Context(), config)
		var ready gmp.WaitGroup
		ready.Add(2)
		s.Go(func(ctx context.Context) error { ready.Done(); return untilCancelled(ctx) })
		s.Go(func(context.Context) error { ready.Wait(); return errExploded })
		s.Go(mustNotRun(t))
		ready.Done()
		wantErr(t, s.Submit(t.Context(), mustNotRun(t)), context.Canceled)
		if err := s.Wait(); err != errExploded || s.Dropped() != 2 {
			t.Errorf("got %v, with %d dropped", err, s.Dropped())
		}
		wantErr(t, context.Cause(s.Context()), errExploded)
	})
}

func TestScopeCollectsErrors(t *testing.T) {
	first, second := errors.New("first"), errors.New("second")
	for _, c := range []struct {
		keepGoing, all bool
		want           string
	}{
		{false, false, "first"},
		{true, false, "first"},
		{false, true, "first\ncontext canceled"},
		{true, true, "first\nsecond"},
	} {
		s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 1, KeepGoing: c.keepGoing, AllErrors: c.all})
		s.Go(failWith(first))
		s.Go(failWith(second))
		for range 2 {
			if err := s.Wait(); !errors.Is(err, first) || err.Error() != c.want || c.keepGoing != (s.Dropped() == 0) {
				t.Errorf("%+v: got %q, with %d dropped", c, err, s.Dropped())
			}
		}
	}
}

func TestScopeCancelledBehindOtherJobsReturns(t *testing.T) {
	for _, limit := range []int{0, 1, 2} {
		g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
		wantErr(t, g.Go(newLatch(t).wait), nil)
		ctx, cancel := context.WithCancel(t.Context())
		s := gmp.NewScope(ctx, gmp.ScopeConfig{Limit: limit, Group: g})
		s.Go(mustNotRun(t))
		submitted := callAndPark(t, func() error { return s.Submit(t.Context(), mustNotRun(t)) })
		cancel()
		if err := <-submitted; err != nil { // dropping the first may have made room
			wantErr(t, err, context.Canceled)
		}
		wantErr(t, s.Wait(), context.Canceled)
		if queued := g.Stats().QueuedJobs; queued != 0 || s.Dropped() != 2 {
			t.Errorf("limit %d: %d jobs are still queued, and %d were dropped", limit, queued, s.Dropped())
		}
	}
}

func TestScopeSubmitGivesUpWithoutCancellingTheRest(t *testing.T) {
	for _, limit := range []int{2, 0} { // it waits for the scope, and then for the group
		g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
		hold := newLatch(t)
		s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: limit, Group: g})
		for range 2 {
			s.Go(func(ctx context.Context) error { hold.wait(); return ctx.Err() })
		}
		ctx, cancel := context.WithCancel(t.Context())
		submitted := callAndPark(t, func() error { return s.Submit(ctx, mustNotRun(t)) })
		cancel()
		wantErr(t, <-submitted, context.Canceled)
		wantErr(t, s.Context().Err(), nil)
		hold.open()
		if wantErr(t, s.Wait(), context.Canceled); s.Dropped() != 1 || hold.arrived.Load() != 2 {
			t.Errorf("%d functions ran, and %d were dropped", hold.arrived.Load(), s.Dropped())
		}
	}
}

func TestScopeFunctionRunsOrIsReportedDropped(t *testing.T) {
	for _, limit := range []int{0, 2} {
		eachScope(t, gmp.ScopeConfig{Limit: limit}, func(t *testing.T, config gmp.ScopeConfig) {
			for round := range scaled(200) {
				ctx, cancel := context.WithCancel(t.Context())
				s := gmp.NewScope(ctx, config)
				var ran atomic.Int32
				count := func(context.Context) error {
					if int(ran.Add(1)) == 1+round%20 {
						cancel()
					}
					return nil
				}
				for range 10 {
					s.Go(count)
					s.Submit(ctx, count)
				}
				err := s.Wait()
				if int(ran.Load())+s.Dropped() != 20 || (err == context.Canceled) != (s.Dropped() > 0) {
					t.Errorf("%d ran and %d were dropped, with error %v", ran.Load(), s.Dropped(), err)
				}
				cancel()
			}
		})
	}
}

func TestScopeReportsAGroupsRefusal(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
	hold := newLatch(t)
	s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 2, Group: g, KeepGoing: true, AllErrors: true})
	wantErr(t, g.Go(hold.wait), nil)
	s.Go(failWith(nil))
	s.Go(mustNotRun(t))
	wantErr(t, g.SetConfig(gmp.GroupConfig{MaxActive: 1}), nil)
	s.Go(failWith(nil))
	for range 3 {
		s.Go(mustNotRun(t)) // behind the limit until the group has closed
	}
	wantErr(t, g.Close(), nil)
	hold.open()
	err := s.Wait()
	wantErr(t, err, gmp.ErrFull)
	wantErr(t, err, gmp.ErrClosed)
	if n := len(err.(interface{ Unwrap() []error }).Unwrap()); n != 4 {
		t.Errorf("got %d errors, want 4", n)
	}
}

func TestScopePanicOrGoexitContinuesInWait(t *testing.T) {
	eachScope(t, gmp.ScopeConfig{KeepGoing: true}, func(t *testing.T, config gmp.ScopeConfig) {
		ending := func(end func()) func() {
			return func() {
				s := gmp.NewScope(t.Context(), config)
				s.Go(untilCancelled)
				s.Go(func(context.Context) error { end(); return nil })
				s.Wait()
			}
		}
		wantExplosion(t, panicValue(ending(explodeInJob)))
		if !endsByGoexit(ending(runtime.Goexit)) {
			t.Error("Goexit did not continue in Wait")
		}
	})
}

func TestScopeMisusePanicsInTheCaller(t *testing.T) {
	open, ended := gmp.NewScope(t.Context(), gmp.ScopeConfig{}), gmp.NewScope(t.Context(), gmp.ScopeConfig{})
	wantErr(t, ended.Wait(), nil)
	for i, misuse := range []func(){
		func() { gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: -1}) },
		func() { open.Go(nil) },
		func() { open.Submit(t.Context(), nil) },
		func() { gmp.Async[int](open, nil) },
		func() { gmp.Map[int, int](t.Context(), gmp.ScopeConfig{}, nil, nil) },
		func() { ended.Go(failWith(nil)) },
	} {
		if _, ok := panicValue(misuse).(string); !ok {
			t.Errorf("misuse %d did not panic with a message", i)
		}
	}
	wantErr(t, open.Wait(), nil)
}

func TestFuturesNestAtTheLimit(t *testing.T) {
	eachScope(t, gmp.ScopeConfig{Limit: 1}, func(t *testing.T, config gmp.ScopeConfig) {
		s := gmp.NewScope(t.Context(), config)
		var computing gauge
		var fib func(int) *gmp.Future[int]
		fib = func(n int) *gmp.Future[int] {
			return gmp.Async(s, func(ctx context.Context) (int, error) {
				if linger(&computing); n < 2 {
					return n, nil
				}
				a, b := fib(n-1), fib(n-2)
				x, errA := a.Wait(ctx)
				y, errB := b.Wait(context.Background())
				return x + y, errors.Join(errA, errB)
			})
		}
		got, err := fib(8).Wait(t.Context())
		if wantErr(t, s.Wait(), nil); got != 21 || err != nil || computing.peak.Load() != 1 {
			t.Errorf("got %d and %v, with %d computing at once", got, err, computing.peak.Load())
		}
	})
}

func TestFutureReportsEachWayOfEnding(t *testing.T) {
	s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 1})
	hold := newLatch(t)
	failing := gmp.Async(s, func(context.Context) (int, error) { hold.wait(); return 7, errExploded })
	dropped := gmp.Async(s, func(ctx context.Context) (int, error) { return 1, mustNotRun(t)(ctx) })
	done, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := failing.Wait(done)
	if wantErr(t, err, context.Canceled); gmp.Select(failing.DoneCase(), gmp.DefaultCase()) != 1 {
		t.Error("a future was done before its function")
	}
	hold.open()
	gmp.Select(failing.DoneCase())
	if v, err := failing.Wait(done); v != 7 || err != errExploded {
		t.Errorf("a result that was ready came as %d, %v", v, err)
	}
	_, err = dropped.Wait(t.Context())
	wantErr(t, err, context.Canceled)
	wantErr(t, s.Wait(), errExploded)

	s = gmp.NewScope(t.Context(), gmp.ScopeConfig{})
	panicking := gmp.Async(s, func(context.Context) (int, error) { explodeInJob(); return 0, nil })
	wantExplosion(t, panicValue(func() { panicking.Wait(t.Context()) }))
	wantExplosion(t, panicValue(func() { s.Wait() }))
}

func TestMapKeepsOrderWhenCallsEndInReverse(t *testing.T) {
	eachScope(t, gmp.ScopeConfig{Limit: 4}, func(t *testing.T, config gmp.ScopeConfig) {
		var ended [5]gmp.Chan[struct{}]
		ended[4].Close()
		got, err := gmp.Map(t.Context(), config, []int{0, 1, 2, 3}, func(_ context.Context, i int) (string, error) {
			ended[i+1].Recv()
			defer ended[i].Close()
			return fmt.Sprint(i), nil
		})
		if err != nil || !slices.Equal(got, []string{"0", "1", "2", "3"}) {
			t.Errorf("got %q, %v", got, err)
		}
	})
}

func TestMapStopsAtAnErrorUnlessToldToKeepGoing(t *testing.T) {
	double := func(_ context.Context, n int) (int, error) {
		if n < 0 {
			return 0, errExploded
		}
		return 2 * n, nil
	}
	for keepGoing, want := range map[bool][]int{false: {2, 0, 0, 0}, true: {2, 0, 6, 8}} {
		got, err := gmp.Map(t.Context(), gmp.ScopeConfig{Limit: 1, KeepGoing: keepGoing}, []int{1, -2, 3, 4}, double)
		if err != errExploded || !slices.Equal(got, want) {
			t.Errorf("got %v, %v, want %v", got, err, want)
		}
	}
	done, cancel := context.WithCancel(t.Context())
	cancel()
	_, err := gmp.Map(done, gmp.ScopeConfig{}, []int{1}, double)
	wantErr(t, err, context.Canceled)
	_, err = gmp.Map(done, gmp.ScopeConfig{}, nil, double)
	wantErr(t, err, nil)
}
