package scenario

import (
	"context"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// A shift is one processor, whose clock moves only by the work that is done on it.
// So shares are measured exactly, however busy the machine is.
type shift struct {
	*timelessRuntime
	t    *testing.T
	end  atomic.Int64
	busy atomic.Int32
}

// A worker is a group, and how much work its tasks have done.
type worker struct {
	*gmp.Group
	shift *shift

	worked, last, longestGap time.Duration
}

const piece = 50 * time.Microsecond

func newShift(t *testing.T) *shift {
	s := &shift{timelessRuntime: newTimelessRuntime(t, gmp.Config{Procs: 1}), t: t}
	s.end.Store(math.MaxInt64)
	return s
}

func (s *shift) hire(config gmp.GroupConfig) *worker {
	return &worker{Group: addGroup(s.t, s.Runtime, config), shift: s}
}

// last lets the tasks that setUp starts work for d, and waits for them to end.
func (s *shift) last(d time.Duration, setUp func()) {
	run(s.t, s.Runtime, func() {
		s.end.Store(int64(s.now() + d))
		setUp()
	})
	eventually(s.t, "the shift has ended", func() bool {
		if int64(s.now()) >= s.end.Load() {
			s.pass(time.Second) // for those that are paused
		}
		return s.busy.Load() == 0
	})
}

func (w *worker) start(tasks int, f func()) {
	for range tasks {
		w.shift.busy.Add(1)
		if err := w.Go(func() { defer w.shift.busy.Add(-1); f() }); err != nil {
			w.shift.t.Error(err)
		}
	}
}

// work does a piece, unless the shift is over.
func (w *worker) work() bool {
	now := w.shift.now()
	if w.shift.pass(piece); int64(now) >= w.shift.end.Load() {
		return false
	}
	if w.last != 0 {
		w.longestGap = max(w.longestGap, now-w.last)
	}
	w.worked, w.last = w.worked+piece, now+piece
	return true
}

func (w *worker) toil() {
	for w.work() {
		gmp.Checkpoint()
	}
}

func wantNear(t *testing.T, what string, got, want float64) {
	t.Helper()
	if math.Abs(got-want) > want/20 {
		t.Errorf("%s is %.3f, want %.3f", what, got, want)
	}
}

func ratio(a, b time.Duration) float64 { return float64(a) / float64(b) }

func TestWeightsShareTheRuntime(t *testing.T) {
	lights := map[string]func(w *worker){
		"one task":  func(w *worker) { w.start(1, w.toil) },
		"100 tasks": func(w *worker) { w.start(100, w.toil) },
		"ping-pong": func(w *worker) {
			c := gmp.NewChan[int](0)
			w.start(1, func() {
				for range c.All() {
				}
			})
			w.start(1, func() {
				defer c.Close()
				for w.work() {
					c.Send(0)
				}
			})
		},
	}
	for name, startLight := range lights {
		for _, weight := range []int{3, 10} {
			t.Run(fmt.Sprint(name, " 1:", weight), func(t *testing.T) {
				s := newShift(t)
				light, heavy := s.hire(gmp.GroupConfig{Weight: 1}), s.hire(gmp.GroupConfig{Weight: weight})
				s.last(time.Second, func() { startLight(light); heavy.start(1, heavy.toil) })
				wantNear(t, "the ratio", ratio(heavy.worked, light.worked), float64(weight))
			})
		}
	}
}

func TestLightestGroupIsNotStarved(t *testing.T) {
	s := newShift(t)
	light, heavy := s.hire(gmp.GroupConfig{Weight: 1}), s.hire(gmp.GroupConfig{Weight: 200})
	s.last(2*time.Second, func() { heavy.start(10, heavy.toil); light.start(1, light.toil) })
	if light.worked < 9*time.Millisecond || light.longestGap > 100*time.Millisecond {
		t.Errorf("it worked for %v, with a gap of %v; want 10ms, in turns", light.worked, light.longestGap)
	}
}

func TestWeightCanChangeWhileRunning(t *testing.T) {
	s := newShift(t)
	a, b := s.hire(gmp.GroupConfig{}), s.hire(gmp.GroupConfig{})
	s.last(time.Second, func() {
		b.start(1, b.toil)
		a.start(1, func() {
			for a.worked < 100*time.Millisecond && a.work() {
				gmp.Checkpoint()
			}
			a.SetConfig(gmp.GroupConfig{Weight: 300})
			a.worked, b.worked = 0, 0
			a.toil()
		})
	})
	wantNear(t, "the ratio", ratio(a.worked, b.worked), 3)
}

func TestGroupThatSleptDoesNotTakeOver(t *testing.T) {
	s := newShift(t)
	sleeper, steady := s.hire(gmp.GroupConfig{}), s.hire(gmp.GroupConfig{})
	s.last(time.Minute+200*time.Millisecond, func() {
		sleeper.start(1, func() { gmp.Sleep(time.Minute); sleeper.toil() })
		steady.start(1, func() {
			for range 60_000 {
				s.pass(time.Millisecond)
				gmp.Checkpoint()
			}
			steady.toil()
		})
	})
	wantNear(t, "the ratio", ratio(sleeper.worked, steady.worked), 1)
	if steady.longestGap > 5*time.Millisecond {
		t.Errorf("the steady group was kept waiting for %v", steady.longestGap)
	}
}

func TestGroupThatOverranIsNotShutOutForLong(t *testing.T) {
	s := newShift(t)
	greedy, other := s.hire(gmp.GroupConfig{}), s.hire(gmp.GroupConfig{})
	s.last(1500*time.Millisecond, func() {
		other.start(1, other.toil)
		greedy.start(1, func() {
			s.pass(time.Second)
			greedy.toil()
		})
	})
	if gap := greedy.longestGap; gap < 50*time.Millisecond || gap > 110*time.Millisecond {
		t.Errorf("it was shut out for %v, want about 100ms", gap)
	}
}

func TestMaxCPUCapsAGroup(t *testing.T) {
	for _, limit := range []float64{0.1, 0.5} {
		s := newShift(t)
		capped, filler := s.hire(gmp.GroupConfig{MaxCPU: limit, Weight: 10000}), s.hire(gmp.GroupConfig{})
		s.last(2*time.Second, func() { capped.start(8, capped.toil); filler.start(1, filler.toil) })
		wantNear(t, "the share", ratio(capped.worked, 2*time.Second), limit)
		if capped.longestGap > 15*time.Millisecond {
			t.Errorf("one pause lasted for %v", capped.longestGap)
		}
		if got, want := capped.Stats().ThrottledTime, 2*time.Second-capped.worked; got < want*9/10 {
			t.Errorf("ThrottledTime is %v, want %v", got, want)
		}
	}
}

// A paused task may hold something that others want.
func TestPauseIsBoundedAndNoneHappensInNoYield(t *testing.T) {
	s := newShift(t)
	capped, filler := s.hire(gmp.GroupConfig{MaxCPU: 0.01, Weight: 10000}), s.hire(gmp.GroupConfig{})
	var inside time.Duration
	s.last(time.Second, func() {
		filler.start(1, filler.toil)
		capped.start(1, func() {
			gmp.NoYield(func() {
				for range 1000 {
					capped.work()
					gmp.Yield()
				}
				gmp.Sleep(time.Millisecond)
				capped.work()
				inside = capped.longestGap
			})
			capped.toil()
		})
	})
	if inside > 5*time.Millisecond {
		t.Errorf("it waited for %v inside NoYield", inside)
	}
	if gap := capped.longestGap; gap < 90*time.Millisecond || gap > 105*time.Millisecond {
		t.Errorf("the longest pause was %v; want the debt repaid in pauses of 100ms", gap)
	}
}

func TestRunningTimeIsCountedByTaskAndGroup(t *testing.T) {
	s := newShift(t)
	a, b := s.hire(gmp.GroupConfig{}), s.hire(gmp.GroupConfig{})
	var own time.Duration
	s.last(time.Hour, func() {
		for w, pieces := range map[*worker]int{a: 1000, b: 3000} {
			w.start(2, func() {
				for range pieces {
					w.work()
					gmp.Checkpoint()
				}
				if w == a {
					own = gmp.RunningTime()
				}
			})
		}
	})
	wantNear(t, "a task's running time", ratio(own, piece), 1000)
	wantNear(t, "a group's running time", ratio(b.Stats().RunningTime, piece), 6000)
	if delays := a.Stats().RunDelay; delays.Count() == 0 || delays.Mean() == 0 {
		t.Errorf("%d waits were recorded, of %v on average", delays.Count(), delays.Mean())
	}
}

// The window lengthens until the noise of a real clock has averaged out.
func TestWeightsHoldAcrossProcessors(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	light, heavy := addGroup(t, rt, gmp.GroupConfig{Weight: 1}), addGroup(t, rt, gmp.GroupConfig{Weight: 3})
	var stop atomic.Bool
	defer stop.Store(true)
	for g, tasks := range map[*gmp.Group]int{light: 50, heavy: 2} {
		for range tasks {
			g.Go(func() {
				for !stop.Load() {
					gmp.Checkpoint()
				}
			})
		}
	}
	eventually(t, "the running times are as 1 to 3", func() bool {
		l, h := light.Stats().RunningTime, heavy.Stats().RunningTime
		return l > 20*time.Millisecond && math.Abs(ratio(h, l)-3) < 0.3
	})
}

func TestMaxProcsNeedsNoCooperation(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 4}).Runtime
	g := addGroup(t, rt, gmp.GroupConfig{MaxProcs: 2})
	var running gauge
	var release atomic.Bool
	defer release.Store(true)
	for range 10 {
		g.Go(func() { running.enter(); busyUntil(t, release.Load); running.leave() })
	}
	eventually(t, "two are running", func() bool { return running.now.Load() >= 2 })
	for range 100 {
		run(t, rt, func() {})
	}
	if peak := running.peak.Load(); peak != 2 {
		t.Errorf("%d ran at once", peak)
	}
	g.SetConfig(gmp.GroupConfig{MaxProcs: 3})
	eventually(t, "a third is running", func() bool { return running.now.Load() == 3 })
}

func TestLiftingACapInsideNoYieldLeavesNoDebt(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	g := addGroup(t, rt, gmp.GroupConfig{MaxCPU: 1})
	g.Run(context.Background(), func() (err error) {
		gmp.NoYield(func() {
			gmp.Sleep(time.Millisecond)
			err = g.SetConfig(gmp.GroupConfig{})
		})
		return err
	})
	var arrived atomic.Int32
	for range 2 {
		g.Go(func() { arrived.Add(1); busyUntil(t, func() bool { return arrived.Load() == 2 }) })
	}
	eventually(t, "both have met", func() bool { return arrived.Load() == 2 })
}

func TestShrinkingDuringASearchLeavesNoTurnOpen(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	g := addGroup(t, rt, gmp.GroupConfig{MaxProcs: 1})
	var stop atomic.Bool
	defer stop.Store(true)
	start(t, rt, func() { busyUntil(t, func() bool { gmp.Checkpoint(); return stop.Load() }) })
	var ran atomic.Int32
	for i := range int32(200) {
		rt.SetProcs(2 - int(i%2))
		g.Go(func() { ran.Add(1) })
		busyUntil(t, func() bool { return ran.Load() > i })
		for range i * 7 { // so that the next SetProcs meets each stage of the search
			ran.Load()
		}
	}
}

func TestTenThousandGroupsAllGetATurn(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 8})
	var wg sync.WaitGroup
	groups := make([]*gmp.Group, scaled(10_000))
	for i := range groups {
		groups[i] = addGroup(t, rt, gmp.GroupConfig{Weight: 1 + i%100})
		wg.Add(2)
		groups[i].Go(func() { gmp.Go(wg.Done); gmp.Yield(); wg.Done() })
	}
	wg.Wait()
	for _, g := range groups {
		if s := g.Stats(); s.Spawned != 2 {
			t.Fatalf("%s spawned %d tasks", g.Config().Name, s.Spawned)
		}
	}
}
