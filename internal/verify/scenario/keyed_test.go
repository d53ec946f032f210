package scenario

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// crowdOut uses enough new keys that any idle one is dropped.
func crowdOut(t *testing.T, tier *gmp.Group) {
	for i := range 5000 {
		tier.Keyed(t.Name() + strconv.Itoa(i))
	}
}

func TestKeysComeAndGoInBoundedNumbers(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	tier := addGroup(t, rt, gmp.GroupConfig{MaxQueued: 16})
	keys := max(scaled(50_000), 5000)
	for i := range keys {
		wantErr(t, tier.Keyed(strconv.Itoa(i)).Submit(t.Context(), func() {}), nil)
	}
	wantErr(t, tier.Wait(t.Context()), nil)
	if n := len(tier.KeyedGroups()); n > 2048 {
		t.Errorf("%d groups are left", n)
	}
	if s := tier.Stats(); s.Completed != uint64(keys) || s.JobDelay.Count() != uint64(keys) || rt.Stats().Completed != uint64(keys) {
		t.Errorf("the tier counts %d tasks and %d jobs, want %d", s.Completed, s.JobDelay.Count(), keys)
	}
}

func TestIdleKeyIsDroppedInTime(t *testing.T) {
	t.Parallel()
	tier := soleGroup(t, gmp.GroupConfig{})
	wantErr(t, tier.Keyed("").Run(t.Context(), succeed), nil)
	eventually(t, "it is dropped", func() bool { return len(tier.KeyedGroups()) == 0 })
}

func TestKeptHandleSharesTheLimitsOfTheKeysPresentGroup(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{PerKey: &gmp.GroupConfig{MaxActive: 1, MaxQueued: 1}})
	old := tier.Keyed("alice")
	crowdOut(t, tier)
	if slices.Contains(tier.KeyedGroups(), old) {
		t.Fatal("it was not dropped")
	}
	gate := newLatch(t)
	wantErr(t, old.Go(func() {
		wantErr(t, old.Run(t.Context(), succeed), nil) // in place, or it would deadlock
		gate.wait()
	}), nil)
	wantErr(t, tier.Keyed("alice").Go(func() {}), nil)
	wantErr(t, old.Go(func() {}), gmp.ErrFull)
	gate.awaitArrivals(1)
	if s := old.Stats(); s.ActiveJobs != 1 || s.QueuedJobs != 1 {
		t.Errorf("the old handle shows %d active and %d queued", s.ActiveJobs, s.QueuedJobs)
	}
}

func TestKeyIsKeptForATaskADebtOrItsOwnConfig(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	tier := addGroup(t, rt.Runtime, gmp.GroupConfig{PerKey: &gmp.GroupConfig{MaxCPU: 0.5}})
	busy, debtor, special := tier.Keyed("busy"), tier.Keyed("debtor"), tier.Keyed("special")
	gate := newLatch(t)
	wantErr(t, busy.Run(t.Context(), func() error { gmp.Go(gate.wait); return nil }), nil)
	gate.awaitArrivals(1)
	wantErr(t, special.SetConfig(gmp.GroupConfig{Weight: 7}), nil)
	wantErr(t, debtor.Run(t.Context(), func() error { rt.pass(time.Second); return nil }), nil)
	run(t, rt.Runtime, func() {}) // its turn has been charged
	crowdOut(t, tier)
	for _, g := range []*gmp.Group{busy, debtor, special} {
		if tier.Keyed(g.Name()) != g {
			t.Errorf("%s was dropped", g.Name())
		}
	}
}

func TestPerKeyChangesReachLiveGroups(t *testing.T) {
	perKey := &gmp.GroupConfig{MaxActive: 1}
	tier := soleGroup(t, gmp.GroupConfig{PerKey: perKey})
	perKey.MaxActive = 9 // the group has its own copy
	usual, special := tier.Keyed("usual"), tier.Keyed("special")
	wantErr(t, special.SetConfig(gmp.GroupConfig{MaxActive: 5}), nil)
	gate := newLatch(t)
	for range 3 {
		wantErr(t, usual.Go(gate.wait), nil)
	}
	gate.awaitArrivals(1)
	wantErr(t, tier.SetConfig(gmp.GroupConfig{PerKey: &gmp.GroupConfig{MaxActive: 2}}), nil)
	gate.awaitArrivals(2)
	if usual.Config().Name != "usual" || special.Config().MaxActive != 5 {
		t.Errorf("got %+v and %+v", usual.Config(), special.Config())
	}
}

func TestKeyedLimitHoldsWhileKeysChurn(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{PerKey: &gmp.GroupConfig{MaxActive: 1}})
	var inside [3]gauge
	var next atomic.Int64
	inParallel(6, func() {
		for i := range scaled(2000) {
			g := tier.Keyed(strconv.Itoa(i % len(inside)))
			for range 8 {
				tier.Keyed("other" + strconv.FormatInt(next.Add(1), 10))
			}
			wantErr(t, g.Run(t.Context(), func() error { linger(&inside[i%len(inside)]); return nil }), nil)
		}
	})
	for i := range inside {
		if peak := inside[i].peak.Load(); peak != 1 {
			t.Errorf("%d jobs of key %d ran at once", peak, i)
		}
	}
}

func TestKeyedMisuseIsNamed(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	if v, _ := panicValue(func() { rt.Root().Keyed("a") }).(string); !strings.Contains(v, "root group") {
		t.Errorf("got %q", v)
	}
	cycle := new(gmp.GroupConfig)
	cycle.PerKey = cycle
	for want, config := range map[string]gmp.GroupConfig{
		"GroupConfig.PerKey.MaxQueueDelay is -1s": {PerKey: &gmp.GroupConfig{MaxQueueDelay: -time.Second}},
		"PerKey is nested":                        *cycle,
	} {
		if _, err := rt.NewGroup(config); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
	tier := addGroup(t, rt, gmp.GroupConfig{})
	tier.Close()
	wantErr(t, tier.Keyed("a").Go(func() {}), gmp.ErrClosed)
}

func TestKeptHandleClosesAndWaitsForTheKeysPresentGroup(t *testing.T) {
	for _, closesParent := range []bool{false, true} {
		tier := soleGroup(t, gmp.GroupConfig{})
		old, gate := tier.Keyed("alice"), newLatch(t)
		crowdOut(t, tier)
		wantErr(t, old.Go(gate.wait), nil)
		if closesParent {
			tier.Close()
		} else {
			old.Close()
		}
		wantErr(t, old.Go(func() {}), gmp.ErrClosed)
		cancelled, cancel := context.WithCancel(t.Context())
		cancel()
		wantErr(t, old.Wait(cancelled), context.Canceled)
		gate.open()
		wantErr(t, old.Wait(t.Context()), nil)
	}
}

func TestKeyIsKeptWhileItHasATimer(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{})
	g := tier.Keyed("alice")
	var timer *gmp.Timer
	wantErr(t, g.Run(t.Context(), func() error { timer = gmp.AfterFunc(time.Hour, func() {}); return nil }), nil)
	if crowdOut(t, tier); !slices.Contains(tier.KeyedGroups(), g) {
		t.Error("it was dropped")
	}
	timer.Stop()
	eventually(t, "it is dropped", func() bool { crowdOut(t, tier); return !slices.Contains(tier.KeyedGroups(), g) })
}
