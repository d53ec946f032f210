package gmptest_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// always checks what must hold in every schedule.
func always(t *testing.T, f func(*gmptest.T)) {
	t.Helper()
	t.Parallel()
	gmptest.Explore(t, f, gmptest.Schedules(scaled(500)))
}

// settle returns when every other task has blocked.
func settle() { gmp.Sleep(time.Second) }

// occupy gives g a job that lasts until release is called.
func occupy(t testing.TB, g *gmp.Group) (release func()) {
	t.Helper()
	gate := gmp.NewChan[int](0)
	check(t, g.Go(func() { gate.Recv() }))
	return gate.Close
}

func TestChildrenAndTimersKeepTheirGroup(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g := newGroup(t, gmp.GroupConfig{})
		var wg gmp.WaitGroup
		inGroup := func() { equal(t, "CurrentGroup", gmp.CurrentGroup(), g) }
		check(t, g.Run(t.Context(), func() error {
			wg.Go(inGroup)
			gmp.Join(inGroup, inGroup)
			wg.Add(1)
			gmp.AfterFunc(time.Hour, func() { inGroup(); wg.Done() })
			return nil
		}))
		check(t, g.Close())
		wg.Wait()
		equal(t, "Spawned", g.Stats().Spawned, 4)
	})
}

func TestCallsOfForOverlapInAJob(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		inside := 0
		newGroup(t, gmp.GroupConfig{}).Run(t.Context(), func() error {
			gmp.For(0, 3, func(int) {
				inside++
				gmp.Checkpoint()
				equal(t, "the number of calls", inside, 1)
				inside--
			})
			return nil
		})
	}).want("failed", "the number of calls is 2")
}

func TestLimitsOnProcessorsRestrictNoSchedule(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		rt := newRuntime(t, gmp.Config{Procs: 1})
		g := subgroup(t, rt.Root(), gmp.GroupConfig{Weight: 1, MaxCPU: 1e-6, MaxProcs: 1, Preempt: true})
		g.Run(t.Context(), func() error { gmp.NoYield(func() { overdraft(t, false) }); return nil })
	}).want("failed", "the balance is -100")
}

func TestAdmissionCountsAndRefuses(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g := newGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
		release := occupy(t, g)
		check(t, g.Go(func() {}))
		wantError(t, g.Go(func() {}), gmp.ErrFull)
		wantError(t, g.TryRun(t.Context(), nothing), gmp.ErrFull)
		ctx, cancel := t.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		wantError(t, g.Submit(ctx, func() {}), context.DeadlineExceeded)
		s := g.Stats()
		equal(t, "active, queued, parked, refused", [4]int{s.ActiveJobs, s.QueuedJobs, s.Parked, int(s.Refused)}, [4]int{1, 1, 1, 2})

		gmp.Go(release)
		check(t, g.Submit(t.Context(), func() {}))
		check(t, g.Wait(t.Context()))
		s = g.Stats()
		equal(t, "spawned, completed, started", [3]uint64{s.Spawned, s.Completed, s.JobDelay.Count()}, [3]uint64{3, 3, 3})
	})
}

func TestStatsTellRunningFromQueuedAndParked(t *testing.T) {
	always(t, func(t *gmptest.T) {
		rt := newRuntime(t, gmp.Config{Procs: 3})
		outer := subgroup(t, rt.Root(), gmp.GroupConfig{Name: "outer"})
		defer occupy(t, subgroup(t, outer, gmp.GroupConfig{Name: "inner"}))()
		settle()
		check(t, outer.Run(t.Context(), func() error {
			spin := true
			defer func() { spin = false }()
			gmp.Go(func() {
				for spin {
					gmp.Yield()
				}
			})
			s, all := outer.Stats(), rt.Stats()
			equal(t, "the group's tasks", [3]int{s.Running, s.Queued, s.Parked}, [3]int{1, 1, 1})
			equal(t, "the runtime's", [4]int{all.Running, all.Queued, all.Parked, all.Procs}, [4]int{1, 1, 1, 3})
			var dump strings.Builder
			check(t, rt.Dump(&dump))
			if want := `task 2 in group "outer/inner": parked on chan receive`; !strings.Contains(dump.String(), want) {
				t.Errorf("want %#q in:\n%s", want, &dump)
			}
			return nil
		}))
	})
}

func TestQueueDelayIsInVirtualTime(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g, start := newGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Hour}), t.Now()
		defer occupy(t, g)()
		wantError(t, g.Run(t.Context(), nothing), gmp.ErrFull)
		equal(t, "the wait", t.Now().Sub(start).Round(time.Second), time.Hour)
		equal(t, "Shed", g.Stats().Shed, 1)
	})
}

func TestRaisedLimitStartsAQueuedJob(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g := newGroup(t, gmp.GroupConfig{MaxActive: 1})
		check(t, g.Go(occupy(t, g)))
		check(t, g.SetConfig(gmp.GroupConfig{MaxActive: 2}))
		check(t, g.Wait(t.Context()))
	})
}

func TestWaitOutlastsTheChildrenOfJobs(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g, ended := newGroup(t, gmp.GroupConfig{}), false
		check(t, g.Keyed("key").Go(func() { gmp.Go(func() { gmp.Sleep(time.Hour); ended = true }) }))
		check(t, g.Close())
		wantError(t, g.Go(func() {}), gmp.ErrClosed)
		check(t, g.Wait(t.Context()))
		equal(t, "ended", ended, true)
	})
}

func TestCancelledScopeWithdrawsItsJobs(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g := newGroup(t, gmp.GroupConfig{MaxActive: 1})
		ctx, cancel := context.WithCancel(t.Context())
		scope, ran := gmp.NewScope(ctx, gmp.ScopeConfig{Group: g}), 0
		for range 3 {
			scope.Go(func(context.Context) error { ran++; equal(t, "CurrentGroup", gmp.CurrentGroup(), g); return nil })
		}
		check(t, g.Go(func() { ran += 10 })) // a withdrawal may be what gives it its place
		cancel()
		scope.Wait()
		check(t, g.Wait(t.Context()))
		equal(t, "what ran or was dropped", ran+scope.Dropped(), 13)
	})
}

func TestPanicsGoToTheNearestHandler(t *testing.T) {
	always(t, func(t *gmptest.T) {
		var byRuntime, byGroup any
		rt := newRuntime(t, gmp.Config{PanicHandler: func(p *gmp.PanicError) { byRuntime = p.Value }})
		g := subgroup(t, rt.Root(), gmp.GroupConfig{MaxActive: 1, PanicHandler: func(p *gmp.PanicError) { gmp.Yield(); byGroup = p.Value }})
		check(t, rt.Go(func() { panic("root") }))
		check(t, g.Keyed("key").Go(func() { panic("job") }))
		check(t, g.Run(t.Context(), nothing))
		check(t, rt.Shutdown(t.Context()))
		equal(t, "what was handled", [2]any{byRuntime, byGroup}, [2]any{"root", "job"})
	})
}

func TestHandlerIsNotGivenThePanicsOfUnwinding(t *testing.T) {
	t.Parallel()
	handled := 0
	gmptest.Explore(t, func(t *gmptest.T) {
		g := newGroup(t, gmp.GroupConfig{PanicHandler: func(*gmp.PanicError) { handled++ }})
		check(t, g.Go(func() {
			defer func() { panic("only if it is ended midway") }()
			gmp.Select()
		}))
		settle()
	}, gmptest.AllowLeaks(), gmptest.Schedules(10))
	equal(t, "the number handled", handled, 0)
}

func TestIdleKeysAreDroppedInVirtualTime(t *testing.T) {
	always(t, func(t *gmptest.T) {
		tenants := newGroup(t, gmp.GroupConfig{})
		idle := tenants.Keyed("idle")
		check(t, idle.Keyed("nested").Run(t.Context(), nothing))
		defer occupy(t, tenants.Keyed("busy"))()
		settle()
		equal(t, "the number of keys", len(tenants.KeyedGroups()), 2)
		gmp.Sleep(100 * 365 * 24 * time.Hour)
		equal(t, "the number of keys", len(tenants.KeyedGroups()), 1)
		check(t, idle.Run(t.Context(), nothing))
		equal(t, "the key's tasks", idle.Stats().Spawned, 1)
		equal(t, "all tasks", tenants.Stats().Spawned, 3)
	})
}

func TestStepsCountAsCPUTime(t *testing.T) {
	always(t, func(t *gmptest.T) {
		g, start := newGroup(t, gmp.GroupConfig{}), t.Now()
		var meter gmp.Meter
		check(t, g.Run(t.Context(), func() error {
			meter.Measure(func() {
				together(func() {
					for meter.CPUTime() < 10*time.Microsecond {
						gmp.Checkpoint()
					}
				})
				gmp.Sleep(time.Hour)
			})
			return nil
		}))
		if cpu, busy := g.Stats().CPUTime, t.Now().Sub(start)-time.Hour; cpu < meter.CPUTime() || cpu > busy+time.Millisecond {
			t.Errorf("the group used %v, the meter says %v, and %v passed outside the sleep", cpu, meter.CPUTime(), busy)
		}
	})
}

// Partial-order sampling tells which steps affect each other by their objects.
func TestStepsOnOneTreeTouchOneObject(t *testing.T) {
	t.Parallel()
	gmptest.Explore(t, func(t *gmptest.T) {
		s := stage.Current()
		touched := func(operation func()) *sched.Object { operation(); return s.Current().Object }
		top, other := newGroup(t, gmp.GroupConfig{}), newGroup(t, gmp.GroupConfig{})
		var key *gmp.Group
		tree := touched(func() { key = top.Keyed("key") })
		equal(t, "the object of Stats", touched(func() { key.Stats() }), tree)
		equal(t, "that of Go", touched(func() { key.Go(func() { equal(t, "that of the job", s.Current().Object, tree) }) }), tree)
		equal(t, "that of the starter", s.Actors()[1].Object, tree)
		if o := touched(func() { other.Close() }); o == nil || o == tree {
			t.Error("another tree has no object of its own")
		}
	}, gmptest.Schedules(10))
}

func TestTraceSaysWhichGroupATaskRunsFor(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "bug.trace")
	explore(t, buggy(twoFullGroups), gmptest.Trace(name)).want("deadlock")
	file, err := os.Open(name)
	check(t, err)
	defer file.Close()
	got, err := trace.Read(file)
	check(t, err)
	groups := map[uint64]string{}
	for e := range got.Events {
		if e.Kind == trace.Run {
			groups[e.Task] = got.Name(trace.GroupName, e.Arg)
		}
	}
	equal(t, "each task's group", fmt.Sprint(groups), "map[1:root 2:root 3:root 4:orders 5:stock]")
}

// Close and Wait each wake several tasks at once, from what the scheduler keeps in maps.
func TestSameSeedGivesTheSameStepsWithGroups(t *testing.T) {
	t.Parallel()
	notes := func() string {
		var text strings.Builder
		gmptest.Explore(quiet{t}, func(t *gmptest.T) {
			top := newGroup(t, gmp.GroupConfig{})
			check(t, top.Go(func() { gmp.Go(func() { gmp.Sleep(time.Hour) }) }))
			for i := range 5 {
				g := subgroup(t, top, gmp.GroupConfig{MaxActive: 1, MaxQueued: 1})
				defer occupy(t, g)()
				check(t, g.Go(func() {}))
				gmp.Go(func() {
					fmt.Fprintln(&text, i, g.Submit(context.Background(), func() {}))
					fmt.Fprintln(&text, i, top.Wait(context.Background()))
				})
			}
			settle()
			check(t, top.Close())
		}, gmptest.Schedules(4))
		return text.String()
	}
	want := notes()
	for range 10 {
		if got := notes(); got != want {
			t.Fatalf("got:\n%s\nbut at first:\n%s", got, want)
		}
	}
}
