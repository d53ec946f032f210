package scenario

import (
	"context"
	"errors"
	"fmt"
	"net"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func addGroup(t testing.TB, rt *gmp.Runtime, config gmp.GroupConfig) *gmp.Group {
	t.Helper()
	g, err := rt.NewGroup(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// soleGroup returns a group in a runtime of its own.
func soleGroup(t testing.TB, config gmp.GroupConfig) *gmp.Group {
	t.Helper()
	return addGroup(t, newRuntime(t, gmp.Config{Procs: 2}), config)
}

func wantErr(t testing.TB, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got error %v, want %v", got, want)
	}
}

func succeed() error { return nil }

var errExploded = errors.New("exploded")

func explodeInJob() { panic(errExploded) }

// wantExplosion checks that v is explodeInJob's panic, with its first stack.
func wantExplosion(t testing.TB, v any) {
	t.Helper()
	if p, ok := v.(*gmp.PanicError); !ok || p.Value != errExploded || !strings.Contains(string(p.Stack), "explodeInJob") {
		t.Errorf("got %v, want a *PanicError from explodeInJob", v)
	}
}

// endsByGoexit reports whether f neither returns nor panics.
func endsByGoexit(f func()) bool {
	exited := make(chan bool)
	go func() {
		returned := false
		defer func() { exited <- !returned && recover() == nil }()
		f()
		returned = true
	}()
	return <-exited
}

// A latch parks those who wait until it is opened, or the test ends.
type latch struct {
	t       testing.TB
	arrived atomic.Int32
	opened  gmp.Chan[struct{}]
	once    sync.Once
}

func newLatch(t testing.TB) *latch {
	l := &latch{t: t}
	t.Cleanup(l.open)
	return l
}

func (l *latch) wait() { l.arrived.Add(1); l.opened.Recv() }
func (l *latch) open() { l.once.Do(l.opened.Close) }

func (l *latch) awaitArrivals(n int32) {
	l.t.Helper()
	eventually(l.t, fmt.Sprint(n, " have arrived"), func() bool { return l.arrived.Load() == n })
}

// linger stays in g across a scheduling point, so that a broken limit shows.
func linger(g *gauge) {
	g.enter()
	gmp.Yield()
	g.leave()
}

func inParallel(n int, f func()) {
	var wg sync.WaitGroup
	for range n {
		wg.Go(f)
	}
	wg.Wait()
}

// callAndPark calls f in a task of another runtime, and returns once it has parked.
func callAndPark(t testing.TB, f func() error) <-chan error {
	t.Helper()
	caller, result := newRuntime(t, gmp.Config{Procs: 1}), make(chan error, 1)
	var begun atomic.Bool
	wantErr(t, caller.Go(func() { begun.Store(true); result <- f() }), nil)
	eventually(t, "the caller waits", func() bool {
		s := caller.Stats()
		return begun.Load() && s.Parked == 1 && s.IdleProcs == 1
	})
	return result
}

func submitAndPark(t testing.TB, g *gmp.Group, ctx context.Context, f func()) <-chan error {
	t.Helper()
	return callAndPark(t, func() error { return g.Submit(ctx, f) })
}

func TestJobsQueueInOrderAndAFullQueueRefuses(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		g := addGroup(t, rt, gmp.GroupConfig{Name: "db", MaxActive: 1, MaxQueued: 3})
		hold := newLatch(t)
		var order []int
		wantErr(t, g.Go(hold.wait), nil)
		for i := range 3 {
			wantErr(t, g.Go(func() { order = append(order, i) }), nil)
		}
		for _, err := range []error{g.Go(func() {}), g.TryRun(t.Context(), succeed)} {
			if !errors.Is(err, gmp.ErrFull) || !strings.Contains(err.Error(), `"db"`) {
				t.Errorf("got %v, want ErrFull with the group's name", err)
			}
		}
		submitted := submitAndPark(t, g, t.Context(), func() { order = append(order, 3) })
		hold.open()
		wantErr(t, <-submitted, nil)
		wantErr(t, g.Run(t.Context(), succeed), nil)
		if !slices.Equal(order, []int{0, 1, 2, 3}) {
			t.Errorf("jobs ran in the order %v", order)
		}
	})
}

func TestJobsWaitingForAProcessorCountAsQueued(t *testing.T) {
	keepComputingTasksAttached(t)
	g := soleGroup(t, gmp.GroupConfig{MaxProcs: 1, MaxQueued: 2})
	var started, stop atomic.Bool
	defer stop.Store(true)
	wantErr(t, g.Go(func() {
		for started.Store(true); !stop.Load(); {
		}
	}), nil)
	eventually(t, "the first job runs", started.Load)
	wantErr(t, g.Go(func() {}), nil)
	wantErr(t, g.Go(func() {}), nil)
	wantErr(t, g.Go(func() {}), gmp.ErrFull)
}

func TestJobsThatNestAllFinish(t *testing.T) {
	for _, limit := range []int{1, 16} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
				g := addGroup(t, rt, gmp.GroupConfig{MaxActive: limit, MaxQueued: 1})
				var active gauge
				var leaves atomic.Int32
				leaf := func() { g.Run(context.Background(), func() error { leaves.Add(1); return nil }) }
				for range 100 {
					wantErr(t, g.Submit(t.Context(), func() {
						active.enter()
						defer active.leave()
						var wg gmp.WaitGroup
						wg.Go(leaf)
						gmp.Join(leaf, leaf)
						wg.Wait()
					}), nil)
				}
				wantErr(t, rt.Shutdown(t.Context()), nil)
				if leaves.Load() != 300 || int(active.peak.Load()) > limit {
					t.Errorf("%d leaves ran, and %d jobs at once", leaves.Load(), active.peak.Load())
				}
			})
		})
	}
}

func TestJobsSubmitToTheirOwnFullQueue(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		g := addGroup(t, rt, gmp.GroupConfig{MaxActive: 3, MaxQueued: 1})
		var active gauge
		var pages atomic.Int32
		var crawl func(depth int)
		crawl = func(depth int) {
			active.enter()
			defer active.leave()
			for range 3 * min(depth, 1) {
				wantErr(t, g.Submit(context.Background(), func() { crawl(depth - 1) }), nil)
				gmp.Yield()
			}
			pages.Add(1)
		}
		wantErr(t, g.Go(func() { crawl(4) }), nil)
		wantErr(t, rt.Shutdown(t.Context()), nil)
		if pages.Load() != 121 || active.peak.Load() > 3 {
			t.Errorf("%d pages, %d at once", pages.Load(), active.peak.Load())
		}
	})
}

func TestJobsNeverExceedTheLimitWhenSubmittersRace(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 4})
	g := addGroup(t, rt, gmp.GroupConfig{MaxActive: 3, MaxQueued: 2})
	var active gauge
	var accepted, ran atomic.Int32
	job := func() { linger(&active); ran.Add(1) }
	submit := func() {
		for range scaled(400) {
			for _, err := range []error{
				g.Go(job), g.Submit(t.Context(), job),
				g.Run(t.Context(), func() error { job(); return nil }),
			} {
				if err == nil {
					accepted.Add(1)
				} else {
					wantErr(t, err, gmp.ErrFull)
				}
			}
			if s := g.Stats(); s.ActiveJobs > 3 || s.QueuedJobs > 2 {
				t.Errorf("%d jobs are active and %d queued", s.ActiveJobs, s.QueuedJobs)
			}
		}
	}
	for range 4 {
		wantErr(t, rt.Go(submit), nil)
	}
	inParallel(4, submit)
	wantErr(t, rt.Shutdown(t.Context()), nil)
	if ran.Load() != accepted.Load() || active.peak.Load() > 3 {
		t.Errorf("%d of %d jobs ran, %d at once", ran.Load(), accepted.Load(), active.peak.Load())
	}
}

func TestJobsPlaceIsFreeWhenRunReturns(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
	inParallel(2, func() {
		for i := 0; i < scaled(4000) && !t.Failed(); i++ {
			wantErr(t, g.TryRun(t.Context(), succeed), nil)
		}
	})
}

func TestJobIsDroppedIfCancelledWhileQueued(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
	wantErr(t, g.Go(newLatch(t).wait), nil)
	ctx, cancel := context.WithCancel(t.Context())
	dropped := func() error { t.Error("a cancelled job ran"); return nil }
	queued := callAndPark(t, func() error { return g.Run(ctx, dropped) })
	applying := callAndPark(t, func() error { return g.Run(ctx, dropped) })
	next := submitAndPark(t, g, t.Context(), func() {})
	cancel()
	wantErr(t, <-queued, context.Canceled)
	wantErr(t, <-applying, context.Canceled)
	wantErr(t, <-next, nil)
	wantErr(t, g.Submit(ctx, func() { dropped() }), context.Canceled)
	wantErr(t, g.Run(ctx, dropped), context.Canceled)
}

func TestJobRunsOrIsReportedCancelled(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	for _, g := range []*gmp.Group{rt.Root(), addGroup(t, rt, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})} {
		inParallel(4, func() {
			for range scaled(1000) {
				ctx, cancel := context.WithCancel(t.Context())
				go cancel()
				ran := false
				err := g.Run(ctx, func() error { gmp.Yield(); ran = true; return errExploded })
				if ran != (err == errExploded) || !ran && err != context.Canceled {
					t.Errorf("ran is %v, and the error %v", ran, err)
				}
			}
		})
	}
}

func TestJobThatExitsOrPanicsFreesItsPlace(t *testing.T) {
	for _, policy := range gmp.Policies() {
		t.Run(policy.String(), func(t *testing.T) {
			var handled, deferred atomic.Int32
			rt := newRuntime(t, gmp.Config{Procs: 2, Policy: policy, PanicHandler: func(*gmp.PanicError) { handled.Add(1) }})
			g := addGroup(t, rt, gmp.GroupConfig{MaxActive: 1})
			for _, end := range []func(){runtime.Goexit, explodeInJob} {
				wantErr(t, g.Go(func() { defer deferred.Add(1); end() }), nil)
			}
			runEnding := func(end func()) func() {
				return func() { g.Run(t.Context(), func() error { defer deferred.Add(1); end(); return nil }) }
			}
			for _, call := range []func(func()) func(){runEnding, func(end func()) func() { return runEnding(runEnding(end)) }} {
				wantExplosion(t, panicValue(call(explodeInJob)))
				if !endsByGoexit(call(runtime.Goexit)) {
					t.Error("Goexit did not continue in the caller")
				}
			}
			if active := g.Stats().ActiveJobs; active != 0 || deferred.Load() != 8 {
				t.Errorf("%d jobs are active, and %d deferred calls ran", active, deferred.Load())
			}
			if wantErr(t, rt.Shutdown(t.Context()), nil); handled.Load() != 1 {
				t.Errorf("the handler saw %d panics, want only the one that nobody waited for", handled.Load())
			}
		})
	}
}

func TestJobRacingShutdownIsRefusedOrFinishes(t *testing.T) {
	configs := []gmp.GroupConfig{{}, {MaxActive: 1}, {MaxQueued: 1}, {MaxActive: 2, MaxQueued: 1}}
	for round := range 4 + scaled(100) {
		rt := newRuntime(t, gmp.Config{Procs: 2})
		var accepted, ran atomic.Int32
		var submitters sync.WaitGroup
		for _, g := range []*gmp.Group{rt.Root(), addGroup(t, rt, configs[round%len(configs)])} {
			for range 2 {
				submitters.Go(func() {
					for range 200 {
						if err := g.Submit(t.Context(), func() { gmp.Go(func() { ran.Add(1) }) }); err != nil {
							wantErr(t, err, gmp.ErrClosed)
							return
						}
						accepted.Add(1)
					}
				})
			}
		}
		eventually(t, "submission is under way", func() bool { return int(accepted.Load()) >= round })
		wantErr(t, rt.Shutdown(t.Context()), nil)
		finished := ran.Load()
		if submitters.Wait(); finished != accepted.Load() {
			t.Fatalf("%d jobs had finished when Shutdown returned, of %d accepted", finished, accepted.Load())
		}
	}
}

func TestJobsGoOnWorkingWhileShutdownDrains(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	g := addGroup(t, rt, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
	other := addGroup(t, rt, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
	hold := newLatch(t)
	var steps atomic.Int32
	step := func() { gmp.Sleep(time.Millisecond); steps.Add(1) }
	wantErr(t, g.Go(func() {
		hold.wait()
		gmp.Go(step)
		for range 3 {
			wantErr(t, other.Submit(context.Background(), step), nil)
		}
		wantErr(t, readOverLoopback(), nil)
	}), nil)
	wantErr(t, g.Go(step), nil)
	outsider := submitAndPark(t, g, t.Context(), step)
	stopped := make(chan error)
	go func() { stopped <- rt.Shutdown(t.Context()) }()
	wantErr(t, <-outsider, gmp.ErrClosed)
	hold.open()
	if wantErr(t, <-stopped, nil); steps.Load() != 5 {
		t.Errorf("%d steps ran, want 5", steps.Load())
	}
}

func readOverLoopback() error {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	defer listener.Close()
	gmp.Go(func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			conn.Write([]byte{1})
		}
	})
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		return err
	}
	defer conn.Close()
	_, err = conn.Read(make([]byte, 1))
	return err
}
