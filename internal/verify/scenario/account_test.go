package scenario

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// spinUntil is library code: it makes no call to gmp, nor to Go's scheduler.
func spinUntil(stop *atomic.Bool) {
	for !stop.Load() {
	}
}

func stopAtEnd(t *testing.T) *atomic.Bool {
	stop := new(atomic.Bool)
	t.Cleanup(func() { stop.Store(true) })
	return stop
}

func TestComputingAfterAWaitIsBilledAsItGoesAndTheWaitIsNot(t *testing.T) {
	needFast(t)
	rt := newRuntime(t, gmp.Config{Procs: 2})
	worker, sleeper := addGroup(t, rt, gmp.GroupConfig{}), addGroup(t, rt, gmp.GroupConfig{})
	stop, wake, end := stopAtEnd(t), make(chan bool), make(chan bool)
	defer close(end)
	var meter gmp.Meter
	sleeper.Go(func() { <-end })
	worker.Go(func() { meter.Measure(func() { <-wake; spinUntil(stop) }) })
	eventually(t, "both are handed off", func() bool { return rt.Stats().BlockedMachines == 2 })
	before := sleeper.Stats().CPUTime
	close(wake)
	eventually(t, "the worker is billed", func() bool {
		return worker.Stats().CPUTime > 100*time.Millisecond && meter.CPUTime() > 100*time.Millisecond
	})
	if after := sleeper.Stats().CPUTime; after != before {
		t.Errorf("the sleeper's bill went from %v to %v", before, after)
	}
}

func TestMeterCoversChildrenAndNothingElse(t *testing.T) {
	s := newShift(t)
	g := s.hire(gmp.GroupConfig{})
	var job, part gmp.Meter
	cost := func(d time.Duration) func() {
		return func() { s.pass(d); gmp.RunningTime() } // reads the clock, as the monitor would have made it
	}
	wantErr(t, g.Run(t.Context(), func() error {
		s.pass(time.Second)
		gmp.Go(cost(time.Second))
		job.Measure(func() {
			s.pass(1 * time.Millisecond)
			gmp.Go(func() { gmp.Go(cost(2 * time.Millisecond)) })
			gmp.Join(cost(4*time.Millisecond), cost(8*time.Millisecond))
			part.Measure(func() { job.Measure(func() { gmp.Go(cost(16 * time.Millisecond)) }) })
		})
		s.pass(time.Second)
		return nil
	}), nil)
	wantErr(t, g.Wait(t.Context()), nil)
	if job.CPUTime() != 31*time.Millisecond || part.CPUTime() != 16*time.Millisecond {
		t.Errorf("the job has %v and its part %v, want 31ms and 16ms", job.CPUTime(), part.CPUTime())
	}
}

func TestCapHoldsOverTasksThatCannotBeStopped(t *testing.T) {
	const each, length = 50 * time.Millisecond, 20 * time.Second
	for name, startAll := range map[string]func(*worker, func()){
		"jobs": func(w *worker, f func()) { w.start(1000, f) },
		"children": func(w *worker, f func()) {
			w.start(1, func() {
				s := gmp.NewScope(context.Background(), gmp.ScopeConfig{})
				for range 1000 {
					s.Go(func(context.Context) error { f(); return nil })
				}
				s.Wait()
			})
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newShift(t)
			tier, filler := s.hire(gmp.GroupConfig{MaxCPU: 0.1, Weight: 10000}), s.hire(gmp.GroupConfig{})
			capped, beside := tier.hire(gmp.GroupConfig{}), tier.hire(gmp.GroupConfig{})
			s.last(length, func() {
				filler.start(1, func() {
					for int64(s.now()) < s.end.Load() {
						s.pass(time.Millisecond)
						gmp.Checkpoint()
					}
				})
				beside.start(1, func() {
					for beside.work() {
						gmp.Sleep(time.Millisecond)
					}
				})
				startAll(capped, func() {
					if int64(s.now()) < s.end.Load() {
						s.pass(each)
						capped.worked += each
						gmp.RunningTime() // reads the clock, as the monitor would have made it
						gmp.Checkpoint()
					}
				})
			})
			wantNear(t, "the share", ratio(capped.worked+beside.worked, length), 0.1)
			if beside.longestGap > 300*time.Millisecond {
				t.Errorf("a task that had started waited for %v", beside.longestGap)
			}
		})
	}
}

func TestNoPairOfWeightsShutsAGroupOut(t *testing.T) {
	for _, weight := range []int{1, 100, 1_000_000} {
		s := newShift(t)
		light, heavy := s.hire(gmp.GroupConfig{Weight: 1}), s.hire(gmp.GroupConfig{Weight: weight})
		s.last(2*time.Second, func() {
			heavy.start(1, heavy.toil)
			light.start(1, func() { s.pass(500 * time.Millisecond); light.toil() })
		})
		if light.longestGap > 102*time.Millisecond || light.worked < 3*time.Millisecond {
			t.Errorf("at 1:%d it worked for %v, with a gap of %v", weight, light.worked, light.longestGap)
		}
	}
}

// The clock stands still after the overrun, so the group's pause never ends.
func TestFinishedResultIsNotWithheld(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	overrun := func() error {
		gmp.RunningTime() // so that the next scheduling point reads the clock
		rt.pass(time.Second)
		return errExploded
	}
	capped := func() *gmp.Group { return addGroup(t, rt.Runtime, gmp.GroupConfig{MaxCPU: 0.01}) }
	wantErr(t, capped().Run(t.Context(), overrun), errExploded)
	s := gmp.NewScope(t.Context(), gmp.ScopeConfig{Group: capped()})
	s.Go(func(context.Context) error { return overrun() })
	wantErr(t, s.Wait(), errExploded)
}

func TestPreemptLetsOthersRunAndKeepsMaxProcs(t *testing.T) {
	needFast(t)
	rt := newRuntime(t, gmp.Config{Procs: 1})
	tier := addGroup(t, rt, gmp.GroupConfig{Preempt: true, MaxProcs: 1})
	stop := stopAtEnd(t)
	var running gauge
	for _, key := range []string{"a", "b", "c"} {
		tier.Keyed(key).Go(func() { running.enter(); spinUntil(stop); running.leave() })
	}
	eventually(t, "one is running", func() bool { return running.now.Load() == 1 })
	for range 20 {
		run(t, rt, func() { gmp.Sleep(time.Millisecond) })
	}
	eventually(t, "it is billed", func() bool { return tier.Stats().CPUTime > 50*time.Millisecond })
	stop.Store(true)
	wantErr(t, tier.Wait(t.Context()), nil)
	if s := tier.Stats(); running.peak.Load() != 1 || s.Completed != 3 {
		t.Errorf("%d ran at once, and %d in all", running.peak.Load(), s.Completed)
	}
}

func TestPreemptedJobsThatWaitForEachOtherAllStart(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	g := addGroup(t, rt, gmp.GroupConfig{Preempt: true})
	all := stopAtEnd(t)
	var arrived atomic.Int32
	for range 4 {
		g.Go(func() {
			if arrived.Add(1) == 4 {
				all.Store(true)
			}
			spinUntil(all)
		})
	}
	eventually(t, "all have met", all.Load)
}

type onePermit struct{ *gmp.Semaphore }

func (p onePermit) Lock()   { p.Acquire(context.Background(), 1) }
func (p onePermit) Unlock() { p.Release(1) }

// The holder is one of 50 busy tasks in a light group, so it needs both the weight and the favour.
func TestHolderRunsAtItsWaitersWeight(t *testing.T) {
	holding := func(l sync.Locker) func(func()) { return func(f func()) { l.Lock(); defer l.Unlock(); f() } }
	mutex, outer, inner := holding(new(gmp.Mutex)), holding(new(gmp.Mutex)), holding(new(gmp.Mutex))
	rw, semaphore, once := new(gmp.RWMutex), holding(onePermit{gmp.NewSemaphore(1)}), new(gmp.Once)
	for name, c := range map[string]struct{ holder, between, waiter func(func()) }{
		"Mutex":     {mutex, nil, mutex},
		"RWMutex":   {holding(rw.RLocker()), nil, holding(rw)},
		"Semaphore": {semaphore, nil, semaphore},
		"Once":      {once.Do, nil, once.Do},
		"a chain":   {inner, func(f func()) { outer(func() { f(); inner(func() {}) }) }, outer},
	} {
		t.Run(name, func(t *testing.T) {
			rt := newRuntime(t, gmp.Config{Procs: 1})
			heavy, light := addGroup(t, rt, gmp.GroupConfig{Weight: 1000}), addGroup(t, rt, gmp.GroupConfig{Weight: 1})
			stop := stopAtEnd(t)
			var held, bystanders, rival atomic.Int64
			count := func(n *atomic.Int64) func() {
				return func() {
					for !stop.Load() {
						n.Add(1)
						gmp.Checkpoint()
					}
				}
			}
			light.Go(func() { c.holder(count(&held)) })
			eventually(t, "it is held", func() bool { return held.Load() > 0 })
			if c.between != nil {
				var linked atomic.Bool
				light.Go(func() { c.between(func() { linked.Store(true) }) })
				eventually(t, "the other is held", linked.Load)
			}
			for range 50 {
				light.Go(count(&bystanders))
			}
			heavy.Go(func() { gmp.Go(count(&rival)); c.waiter(func() {}) })
			eventually(t, "the heavy group is busy", func() bool { return rival.Load() > 0 })
			held.Store(0)
			bystanders.Store(0)
			rival.Store(0)
			eventually(t, "the holder has had about as much as the heavy group", func() bool {
				h, r := float64(held.Load()), float64(rival.Load())
				return h > float64(scaled(1e6)) && math.Abs(h/r-1) < 0.5 && float64(bystanders.Load()) < h
			})
		})
	}
}

func TestMemberCountsTowardsTheMeterOfWhoeverAddedIt(t *testing.T) {
	s := newShift(t)
	var first, second gmp.Meter
	run(t, s.Runtime, func() {
		scope := gmp.NewScope(t.Context(), gmp.ScopeConfig{Limit: 1})
		cost := func(d time.Duration) func() {
			return func() { scope.Go(func(context.Context) error { s.pass(d); return nil }) }
		}
		first.Measure(cost(time.Millisecond))
		second.Measure(cost(2 * time.Millisecond))
		scope.Wait()
	})
	if first.CPUTime() != time.Millisecond || second.CPUTime() != 2*time.Millisecond {
		t.Errorf("got %v and %v, want 1ms and 2ms", first.CPUTime(), second.CPUTime())
	}
}

func TestLockMayBeOverwrittenOnceItHasNoWaiter(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{})
	var mu gmp.Mutex
	var rw gmp.RWMutex
	for range 20 {
		for _, l := range []sync.Locker{&mu, &rw} {
			l.Lock()
			g.Go(func() { l.Lock(); defer l.Unlock() })
			eventually(t, "it waits", func() bool { return g.Stats().Parked == 1 })
			l.Unlock()
			wantErr(t, g.Wait(t.Context()), nil)
		}
		mu, rw = gmp.Mutex{}, gmp.RWMutex{} // the race detector is the judge
	}
}

func TestChildOfNoYieldIsNotWithheld(t *testing.T) {
	s := newShift(t)
	g := s.hire(gmp.GroupConfig{MaxCPU: 0.01})
	var childRan atomic.Bool
	began := s.now()
	g.Go(func() {
		s.pass(100 * time.Millisecond)
		gmp.RunningTime()
		gmp.NoYield(func() {
			var child gmp.WaitGroup
			child.Go(func() { childRan.Store(true) })
			child.Wait()
		})
	})
	eventually(t, "the child has run", func() bool {
		if s.now()-began < 5*time.Second { // half of what it takes to repay
			s.pass(20 * time.Millisecond)
		}
		return childRan.Load()
	})
}
