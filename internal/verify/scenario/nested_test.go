package scenario

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func addChild(t testing.TB, parent *gmp.Group, config gmp.GroupConfig) *gmp.Group {
	t.Helper()
	g, err := parent.NewGroup(config)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

func (w *worker) hire(config gmp.GroupConfig) *worker {
	return &worker{Group: addChild(w.shift.t, w.Group, config), shift: w.shift}
}

func TestWeightsDivideTheParentsShare(t *testing.T) {
	s := newShift(t)
	paid, free := s.hire(gmp.GroupConfig{Weight: 10}), s.hire(gmp.GroupConfig{Weight: 1})
	small, large := paid.hire(gmp.GroupConfig{Weight: 100}), paid.hire(gmp.GroupConfig{Weight: 300})
	var tenants []*worker
	for range scaled(1000) {
		tenants = append(tenants, free.hire(gmp.GroupConfig{}))
	}
	const length = 5500 * time.Millisecond
	s.last(length, func() {
		for _, w := range append(tenants, paid, small, large) {
			w.start(1, w.toil)
		}
	})
	wantNear(t, "the paid tier's part", ratio(paid.worked+small.worked+large.worked, length), 10.0/11)
	wantNear(t, "its large tenant over its small one", ratio(large.worked, small.worked), 3)
	wantNear(t, "its own tasks over its small tenant", ratio(paid.worked, small.worked), 1)
	if i := slices.IndexFunc(tenants, func(w *worker) bool { return w.worked == 0 }); i >= 0 {
		t.Errorf("free tenant %d had no turn", i)
	}
}

func TestCapCoversTheSubtree(t *testing.T) {
	s := newShift(t)
	tier, filler := s.hire(gmp.GroupConfig{MaxCPU: 0.2, Weight: 10000}), s.hire(gmp.GroupConfig{})
	a, b := tier.hire(gmp.GroupConfig{}), tier.hire(gmp.GroupConfig{})
	var billed float64 // as the shift goes on: after it the clock jumps, on the bill of whoever is running
	s.last(2*time.Second, func() {
		a.start(4, a.toil)
		b.start(1, b.toil)
		filler.start(1, func() {
			for filler.worked < time.Second && filler.work() {
				gmp.Checkpoint()
			}
			billed = ratio(tier.Stats().CPUTime, a.worked+b.worked)
			filler.toil()
		})
	})
	wantNear(t, "one tenant's share", ratio(a.worked, 2*time.Second), 0.1)
	wantNear(t, "the other's", ratio(b.worked, 2*time.Second), 0.1)
	wantNear(t, "the tier's CPU time", billed, 1)
}

func TestMaxActiveCoversTheSubtreeAndPlacesGoByWeight(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{MaxActive: 1})
	noisy, quiet := addChild(t, tier, gmp.GroupConfig{Weight: 1}), addChild(t, tier, gmp.GroupConfig{Weight: 3})
	gate := newLatch(t)
	wantErr(t, tier.Go(gate.wait), nil)
	var order strings.Builder
	for range 40 {
		wantErr(t, noisy.Go(func() { order.WriteString("n") }), nil)
	}
	for range 40 {
		wantErr(t, quiet.Go(func() { order.WriteString("q") }), nil)
	}
	if s := tier.Stats(); s.ActiveJobs != 1 || s.QueuedJobs != 80 {
		t.Errorf("the tier has %d active and %d queued, want 1 and 80", s.ActiveJobs, s.QueuedJobs)
	}
	gate.open()
	wantErr(t, tier.Wait(t.Context()), nil)
	if got := strings.Count(order.String()[:40], "q"); got < 29 || got > 31 {
		t.Errorf("the order was %s, want 3 to 1", &order)
	}
}

func TestMaxQueuedCoversTheSubtree(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueued: 2})
	a, b := addChild(t, tier, gmp.GroupConfig{}), addChild(t, tier, gmp.GroupConfig{})
	gate := newLatch(t)
	for range 3 {
		wantErr(t, a.Go(gate.wait), nil)
	}
	wantErr(t, b.Go(func() {}), gmp.ErrFull)
	if tier.Stats().Refused != 1 || b.Stats().Refused != 1 || a.Stats().Refused != 0 {
		t.Error("the refusal is not counted in b and the tier alone")
	}
	refused := submitAndPark(t, b, t.Context(), func() { t.Error("a refused job ran") })
	admitted := submitAndPark(t, a, t.Context(), func() {})
	wantErr(t, b.Close(), nil)
	wantErr(t, <-refused, gmp.ErrClosed)
	gate.open()
	wantErr(t, <-admitted, nil)
}

func TestJobThatWaitsForAnotherInItsTreeLendsItsPlace(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{MaxActive: 3, MaxQueued: 1})
	tenant := addChild(t, tier, gmp.GroupConfig{MaxActive: 1})
	var inside gauge
	inParallel(12, func() {
		for range scaled(200) {
			wantErr(t, tier.Run(t.Context(), func() error {
				return tenant.Run(t.Context(), func() error {
					return tier.Run(t.Context(), func() error { linger(&inside); return nil })
				})
			}), nil)
		}
	})
	if peak := inside.peak.Load(); peak != 1 {
		t.Errorf("%d of the tenant's jobs ran at once", peak)
	}
}

func TestCloseCoversTheSubtreeAndAcceptedJobsStillRun(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 2})
	tier := addGroup(t, rt.Runtime, gmp.GroupConfig{Name: "tier", MaxActive: 1})
	tenant := addChild(t, tier, gmp.GroupConfig{Name: "tenant"})
	gate := newLatch(t)
	var ran atomic.Bool
	wantErr(t, tier.Go(gate.wait), nil)
	wantErr(t, tenant.Go(func() { ran.Store(true) }), nil)
	wantErr(t, tier.Close(), nil)
	if err := tenant.Go(func() {}); err == nil || !strings.Contains(err.Error(), `closed: group "tier/tenant"`) {
		t.Errorf("got %v, want a refusal that names the path", err)
	}
	_, err := tier.NewGroup(gmp.GroupConfig{})
	wantErr(t, err, gmp.ErrClosed)
	gate.open()
	eventually(t, "the job has run", func() bool { rt.pass(time.Second); return ran.Load() })
	eventually(t, "both are counted", func() bool { return tier.Stats().Completed == 2 && rt.Stats().Completed == 2 })
}

func TestGroupsKnowTheirNamesAndParents(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	z, a := addGroup(t, rt, gmp.GroupConfig{Name: "z"}), addChild(t, rt.Root(), gmp.GroupConfig{Name: "a"})
	inner := addChild(t, a, gmp.GroupConfig{Name: "z"})
	if _, err := a.NewGroup(gmp.GroupConfig{Name: "z"}); err == nil {
		t.Error("two siblings have one name")
	}
	a.Keyed("key")
	if got, want := rt.Groups(), []*gmp.Group{a, inner, rt.Root(), z}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	if inner.Name() != "z" || inner.Parent() != a || a.Parent() != nil || gmp.CurrentGroup() != nil {
		t.Error("wrong name, parent or current group")
	}
	for _, g := range rt.Groups() {
		wantErr(t, g.Run(t.Context(), func() (err error) {
			gmp.Join(func() {}, func() {
				if got := gmp.CurrentGroup(); got != g {
					err = fmt.Errorf("the current group is %v, want %s", got, g.Name())
				}
			})
			return err
		}), nil)
	}
}

func TestPanicHandlerIsInherited(t *testing.T) {
	handled := make(chan *gmp.PanicError)
	tier := soleGroup(t, gmp.GroupConfig{PanicHandler: func(p *gmp.PanicError) { handled <- p }})
	wantErr(t, tier.Keyed("a").Go(explodeInJob), nil)
	wantExplosion(t, <-handled)
}

func TestWaitOutlastsJobsChildrenAndDescendants(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{})
	wantErr(t, tier.Wait(t.Context()), nil)
	for name, wait := range map[string]func(*latch){
		"parked":  (*latch).wait,
		"blocked": func(l *latch) { done := make(chan bool); go func() { l.wait(); close(done) }(); <-done },
	} {
		gate := newLatch(t)
		var ended atomic.Bool
		wantErr(t, tier.Keyed(name).Go(func() { gmp.Go(func() { wait(gate); ended.Store(true) }) }), nil)
		gate.awaitArrivals(1)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		wantErr(t, tier.Wait(cancelled), context.Canceled)
		result := callAndPark(t, func() error { return tier.Wait(t.Context()) })
		gate.open()
		if wantErr(t, <-result, nil); !ended.Load() {
			t.Errorf("Wait returned before the %s child had ended", name)
		}
	}
	if tier.Keyed("a").Run(t.Context(), func() error { return tier.Wait(t.Context()) }) == nil {
		t.Error("a task waited for itself")
	}
}

func TestScopeInAJobBorrowsOnePlaceAtATime(t *testing.T) {
	for _, limit := range []int{0, 5} {
		tier := soleGroup(t, gmp.GroupConfig{MaxActive: 1, PerKey: &gmp.GroupConfig{MaxQueued: 1}})
		tenant := tier.Keyed("a")
		var inside gauge
		wantErr(t, tier.Run(t.Context(), func() error {
			wantErr(t, tenant.Go(func() {}), nil) // fills the queue, and waits for this job's place
			wantErr(t, tenant.Run(t.Context(), succeed), nil)
			_, err := gmp.Map(t.Context(), gmp.ScopeConfig{Group: tenant, Limit: limit}, make([]int, 300),
				func(context.Context, int) (int, error) { linger(&inside); return 0, nil })
			return err
		}), nil)
		if peak := inside.peak.Load(); peak != 1 {
			t.Errorf("%d ran at once", peak)
		}
	}
}
