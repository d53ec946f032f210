package scenario

import (
	"context"
	"errors"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

func TestBadGroupConfigNamesTheField(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	g := addGroup(t, rt, gmp.GroupConfig{Name: "taken", Weight: 7})
	for _, c := range []struct {
		field  string
		config gmp.GroupConfig
	}{
		{"Weight", gmp.GroupConfig{Weight: -1}},
		{"Weight", gmp.GroupConfig{Weight: 1_000_001}},
		{"MaxCPU", gmp.GroupConfig{MaxCPU: -0.5}},
		{"MaxCPU", gmp.GroupConfig{MaxCPU: math.NaN()}},
		{"MaxCPU", gmp.GroupConfig{MaxCPU: math.Inf(1)}},
		{"MaxProcs", gmp.GroupConfig{MaxProcs: -1}},
		{"MaxActive", gmp.GroupConfig{MaxActive: -1}},
		{"MaxQueued", gmp.GroupConfig{MaxQueued: -1}},
		{"Name", gmp.GroupConfig{Name: "root"}},
	} {
		_, made := rt.NewGroup(c.config)
		for _, err := range []error{made, g.SetConfig(c.config)} {
			if err == nil || !strings.Contains(err.Error(), "GroupConfig."+c.field) {
				t.Errorf("%+v: got %v, want an error about %s", c.config, err, c.field)
			}
		}
	}
	if got := g.Config(); got.Name != "taken" || got.Weight != 7 || len(rt.Groups()) != 2 {
		t.Errorf("bad configs left %+v and %d groups", got, len(rt.Groups()))
	}
}

func TestExtremeGroupLimitsStillRunJobs(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	for _, config := range []gmp.GroupConfig{
		{Weight: 1, MaxCPU: math.SmallestNonzeroFloat64},
		{Weight: 1_000_000, MaxCPU: math.MaxFloat64, MaxProcs: math.MaxInt, MaxActive: math.MaxInt, MaxQueued: math.MaxInt},
	} {
		wantErr(t, addGroup(t, rt, config).Run(t.Context(), succeed), nil)
	}
}

func TestGroupNamesAreUniqueWhileOpen(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	first := addGroup(t, rt, gmp.GroupConfig{Name: "group-1"})
	addGroup(t, rt, gmp.GroupConfig{})
	if _, err := rt.NewGroup(gmp.GroupConfig{Name: "group-1"}); err == nil {
		t.Error("a name was used twice")
	}
	wantErr(t, first.Close(), nil)
	addGroup(t, rt, gmp.GroupConfig{Name: "group-1"})
	wantErr(t, first.Close(), nil) // must not take its successor with it
	var names []string
	for _, g := range rt.Groups() {
		names = append(names, g.Config().Name)
	}
	if want := []string{"group-1", "group-2", "root"}; !slices.Equal(names, want) {
		t.Errorf("groups are %v, want %v", names, want)
	}
}

func TestRootGroupTakesOnlyAWeight(t *testing.T) {
	root := newRuntime(t, gmp.Config{Procs: 1}).Root()
	wantErr(t, root.SetConfig(gmp.GroupConfig{Weight: 5}), nil)
	for _, config := range []gmp.GroupConfig{{MaxCPU: 1}, {MaxProcs: 1}, {MaxActive: 1}, {MaxQueued: 1}} {
		if root.SetConfig(config) == nil {
			t.Errorf("the root group took %+v", config)
		}
	}
	if root.Close() == nil || root.Config().Weight != 5 {
		t.Errorf("the root group was closed, or is now %+v", root.Config())
	}
	wantErr(t, root.Run(t.Context(), succeed), nil)
}

func TestRaisedGroupLimitIsUsedAtOnce(t *testing.T) {
	for _, raised := range []int{4, 0} {
		g := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 2})
		hold := newLatch(t)
		for range 3 {
			wantErr(t, g.Go(hold.wait), nil)
		}
		submitted := submitAndPark(t, g, t.Context(), hold.wait)
		wantErr(t, g.SetConfig(gmp.GroupConfig{MaxActive: raised, MaxQueued: 2}), nil)
		wantErr(t, <-submitted, nil)
		hold.awaitArrivals(4)
	}
}

func TestLoweredGroupLimitDropsNothing(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{MaxActive: 4})
	hold := newLatch(t)
	var later gauge
	for range 4 {
		wantErr(t, g.Go(hold.wait), nil)
	}
	for range 20 {
		wantErr(t, g.Go(func() { linger(&later) }), nil)
	}
	wantErr(t, g.SetConfig(gmp.GroupConfig{MaxActive: 1, MaxQueued: 1}), nil)
	wantErr(t, g.Go(func() {}), gmp.ErrFull)
	hold.open()
	eventually(t, "every job has run", func() bool { return g.Stats().Completed == 24 })
	if peak := later.peak.Load(); peak != 1 {
		t.Errorf("%d jobs ran at once under the new limit", peak)
	}
}

func TestClosedGroupRefusesJobsAndFinishesItsOwn(t *testing.T) {
	g := soleGroup(t, gmp.GroupConfig{Name: "exports", MaxActive: 1, MaxQueued: 1})
	hold, childRan := newLatch(t), make(chan error)
	wantErr(t, g.Go(hold.wait), nil)
	wantErr(t, g.Go(func() {
		gmp.Go(func() { childRan <- g.Run(context.Background(), succeed) })
	}), nil)
	refused := func() { t.Error("a refused job ran") }
	submitted := submitAndPark(t, g, t.Context(), refused)
	wantErr(t, g.Close(), nil)
	for _, err := range []error{
		<-submitted, g.Go(refused), g.Submit(t.Context(), refused),
		g.Run(t.Context(), succeed), g.TryRun(t.Context(), succeed), g.SetConfig(gmp.GroupConfig{}),
	} {
		if !errors.Is(err, gmp.ErrClosed) || !strings.Contains(err.Error(), `"exports"`) {
			t.Errorf("got %v, want ErrClosed with the group's name", err)
		}
	}
	hold.open()
	wantErr(t, <-childRan, nil)
}

func TestGroupsComeAndGoUnderLoad(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	var accepted, ran atomic.Int32
	inParallel(4, func() {
		for range scaled(400) {
			g, err := rt.NewGroup(gmp.GroupConfig{MaxActive: 1})
			if wantErr(t, err, nil); err != nil {
				return
			}
			rt.Go(func() { g.Close() })
			for range 4 {
				if g.Go(func() { gmp.Yield(); gmp.Go(func() { ran.Add(1) }) }) == nil {
					accepted.Add(1)
				}
			}
		}
	})
	wantErr(t, rt.Shutdown(t.Context()), nil)
	if ran.Load() != accepted.Load() || len(rt.Groups()) != 1 {
		t.Errorf("%d of %d jobs ran, and %d groups are left", ran.Load(), accepted.Load(), len(rt.Groups()))
	}
}

func TestGroupIsHarmlessAfterShutdown(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	g := addGroup(t, rt, gmp.GroupConfig{MaxCPU: 1})
	wantErr(t, g.Run(t.Context(), succeed), nil)
	wantErr(t, rt.Shutdown(t.Context()), nil)
	_, err := rt.NewGroup(gmp.GroupConfig{})
	wantErr(t, err, gmp.ErrClosed)
	wantErr(t, g.Go(func() {}), gmp.ErrClosed)
	wantErr(t, g.SetConfig(gmp.GroupConfig{Weight: 3}), nil)
	wantErr(t, g.Close(), nil)
	if done, machines := g.Stats().Completed, rt.Stats().Machines; done != 1 || machines != 0 {
		t.Errorf("%d tasks completed, and %d machines are left", done, machines)
	}
}

func TestGroupStatsCountJobsAndTasks(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	g := addGroup(t, rt, gmp.GroupConfig{MaxActive: 3, MaxQueued: 2})
	hold, unblock := newLatch(t), make(chan struct{})
	var stop atomic.Bool
	wantErr(t, g.Go(func() { gmp.Go(hold.wait); hold.wait() }), nil)
	wantErr(t, g.Go(func() { gmp.Block(func() { <-unblock }) }), nil)
	wantErr(t, g.Go(func() {
		for !stop.Load() {
			gmp.Checkpoint()
		}
	}), nil)
	wantErr(t, g.Go(func() {}), nil)
	wantErr(t, g.Go(func() {}), nil)
	wantErr(t, g.Go(func() {}), gmp.ErrFull)
	eventually(t, "each task is in its state", func() bool {
		s := g.Stats()
		return s.Running == 1 && s.Parked == 2 && s.Blocked == 1 && s.Queued == 0 &&
			s.ActiveJobs == 3 && s.QueuedJobs == 2 && s.RunningTime > 0
	})
	stop.Store(true)
	close(unblock)
	hold.open()
	wantErr(t, rt.Shutdown(t.Context()), nil)
	s := g.Stats()
	if s.Running+s.Parked+s.Blocked+s.Queued+s.ActiveJobs+s.QueuedJobs != 0 || s.Spawned != 6 || s.Completed != 6 ||
		s.Refused != 1 || s.JobDelay.Count() != 5 || s.RunDelay.Count() == 0 || s.ThrottledTime != 0 {
		t.Errorf("at the end: %+v", s)
	}
	if n := rt.Root().Stats().Spawned; n != 0 {
		t.Errorf("the root group was charged %d tasks", n)
	}
}

func TestGroupPanicHandlerReplacesTheRuntimes(t *testing.T) {
	byRuntime, byGroup := make(chan *gmp.PanicError, 1), make(chan *gmp.PanicError, 1)
	rt := newRuntime(t, gmp.Config{Procs: 2, PanicHandler: func(p *gmp.PanicError) { byRuntime <- p }})
	own := addGroup(t, rt, gmp.GroupConfig{PanicHandler: func(p *gmp.PanicError) { byGroup <- p }})
	plain := addGroup(t, rt, gmp.GroupConfig{})
	wantErr(t, own.SetConfig(gmp.GroupConfig{Weight: 2}), nil)
	wantErr(t, own.SetConfig(own.Config()), nil)
	if plain.SetConfig(gmp.GroupConfig{PanicHandler: own.Config().PanicHandler}) == nil {
		t.Error("SetConfig took a handler that it cannot install")
	}
	wantErr(t, own.Go(func() { gmp.Go(explodeInJob) }), nil)
	wantExplosion(t, <-byGroup)
	wantErr(t, plain.Go(explodeInJob), nil)
	wantExplosion(t, <-byRuntime)
}

func TestTimerKeepsItsGroupAndHandlerAfterCloseAndShutdown(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 2})
	var handled atomic.Int32
	g := addGroup(t, rt.Runtime, gmp.GroupConfig{PanicHandler: func(*gmp.PanicError) { handled.Add(1) }})
	var timer *gmp.Timer
	var home *sched.Group
	g.Run(t.Context(), func() error {
		home = sched.Current().Group()
		timer = gmp.AfterFunc(math.MaxInt64, explodeInJob)
		return nil
	})
	g.Close()
	for round := range int32(3) {
		eventually(t, "the group is removed", func() bool {
			rt.pass(time.Second)
			g.Close() // which wakes the monitor
			return home.Removed()
		})
		timer.Reset(0)
		eventually(t, "the panic is handled", func() bool { return handled.Load() == round+1 })
	}
	eventually(t, "the last task has ended", func() bool { return g.Stats().Completed == 4 })
	if s := rt.Stats(); s.Spawned != 4 || s.Completed != 4 || rt.Root().Stats().Spawned != 0 {
		t.Errorf("the runtime counts %d tasks spawned and %d completed, want the group's 4", s.Spawned, s.Completed)
	}
	eventually(t, "the runtime has shut down", func() bool {
		rt.pass(time.Second)
		return rt.Shutdown(cancelledContext()) == nil
	})
	timer.Reset(0)
	eventually(t, "the panic on a goroutine is handled", func() bool { return handled.Load() == 4 })
}

func TestClosedGroupsAreRemovedWithoutStoppingTheWorld(t *testing.T) {
	const groups = 2000
	rt := newTimelessRuntime(t, gmp.Config{Procs: 2})
	var last *sched.Group
	for i := range groups {
		g := addGroup(t, rt.Runtime, gmp.GroupConfig{})
		if i == groups-1 {
			g.Run(t.Context(), func() error { last = sched.Current().Group(); return nil })
		}
	}
	for _, g := range rt.Groups() {
		g.Close()
	}
	before := rt.Stats().GlobalLocks
	rt.pass(time.Hour)
	rt.Go(func() {}) // which wakes the monitor
	eventually(t, "they are removed", last.Removed)
	if locks := rt.Stats().GlobalLocks - before; locks >= groups {
		t.Errorf("removing %d groups took the runtime's lock %d times", groups, locks)
	}
}
