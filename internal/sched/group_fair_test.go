//go:build !modelcheck

package sched

import (
	"fmt"
	"math/rand/v2"
	"sync/atomic"
	"testing"
)

// takeTurns gives out n turns, one after another, and counts each group's.
func (f *fixture) takeTurns(n int) map[*Group]int {
	turns := map[*Group]int{}
	for range n {
		g := f.pickGroup(nil)
		turns[g]++
		f.fair.leave(g, turnLength, f.pass(turnLength))
	}
	return turns
}

func TestTurnsAreSharedByWeight(t *testing.T) {
	f := newFixture(t, 1)
	queueGlobally(f.root, 1)
	light, heavy := f.backloggedGroup(Limits{Weight: DefaultWeight / 2}), f.backloggedGroup(Limits{Weight: 5 * DefaultWeight})
	turns := f.takeTurns(130)
	expect(t, "the turns of light, root and heavy", [...]int{turns[light], turns[f.root], turns[heavy]}, [...]int{10, 20, 100})
}

func TestIdleGroupSavesUpOnlyMaxCredit(t *testing.T) {
	f := newFixture(t, 1)
	steady := f.backloggedGroup(Limits{Weight: 1})
	f.takeTurns(1000)
	late := f.backloggedGroup(Limits{Weight: 1})
	expect(t, "its lead", int64(steady.share.vtime-late.share.vtime), maxCredit+turnLength)
}

func TestSmallChargesCountAgainstALargeVirtualTime(t *testing.T) {
	const large, charges = 1 << 60, 1024 // adding 1 to it changes nothing
	f := newFixture(t, 1)
	f.fair.top.floor = large
	g := f.root.newChild("", Limits{Weight: 1})
	g.share.vtime = large
	for range charges {
		f.fair.charge(g, 1, f.now(), withProcessor)
	}
	expect(t, "the growth", g.share.vtime-large, charges)
}

func TestMaxProcsBoundsAGroupsServers(t *testing.T) {
	f := newFixture(t, 4)
	g := f.backloggedGroup(Limits{Weight: 1, MaxProcs: 2})
	for i, want := range []bool{true, true, false} {
		expect(t, fmt.Sprint("server ", i, " is given it"), f.pickGroup(nil) == g, want)
	}
	expect(t, "one is admitted out of turn", f.fair.admit(g), false)
	f.fair.leave(g, 0, f.now())
	expect(t, "one is admitted when another has left", f.fair.admit(g), true)
}

func TestLoweringMaxProcsEndsOnlyTheSurplusTurns(t *testing.T) {
	f := newFixture(t, 2)
	g := f.backloggedGroup(Limits{Weight: 1})
	f.pickGroup(nil)
	f.pickGroup(nil)
	g.SetLimits(Limits{Weight: 1, MaxProcs: 1})
	expect(t, "the first is renewed", f.fair.renew(g, 0, f.now()), false)
	f.fair.leave(g, 0, f.now())
	expect(t, "the second is renewed", f.fair.renew(g, 0, f.now()), true)
}

func TestTurnIsRenewedUntilARivalHasHadLess(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(Limits{Weight: 1})
	f.pickGroup(nil)
	f.backloggedGroup(Limits{Weight: 1})
	expect(t, "renewed when level", f.fair.renew(g, 0, f.now()), true)
	expect(t, "renewed when ahead", f.fair.renew(g, 1, f.now()), false)
}

func TestGroupWithoutWorkLeavesTheFairQueue(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(Limits{Weight: 1})
	m := f.busyMachine()
	expect(t, "the task found", idOf(m.searchOnce(f.now())), 1)
	m.giveUpProcessor()
	expect(t, "listed", g.listed.Load(), false)
	expect(t, "active groups", f.fair.active.Load(), 0)
}

func TestMachineThatRunsDryStealsOnlyIfNoGroupIsWaiting(t *testing.T) {
	f := newFixture(t, 2)
	m, other := f.busyMachine(), f.busyMachine()
	queueLocally(other.p.lane, 2, 3)
	expect(t, "the task found with none waiting", idOf(m.searchOnce(f.now())), 2)
	f.backloggedGroup(Limits{Weight: DefaultWeight})
	expect(t, "the task found with one waiting", idOf(m.searchOnce(f.pass(turnLength))), 1)
}

func TestGroupThatOverranIsForgivenAfterMaxShutOut(t *testing.T) {
	f := newFixture(t, 1)
	greedy := f.backloggedGroup(Limits{Weight: 1})
	f.pickGroup(nil)
	f.backloggedGroup(Limits{Weight: 1})
	f.fair.leave(greedy, 10*maxShutOut, f.now())
	expect(t, "its turns while it repays", f.takeTurns(int((maxShutOut - agingGap) / turnLength))[greedy], 0)
	f.takeTurns(int(agingGap / turnLength))
	expect(t, "its turns of the next ten", f.takeTurns(10)[greedy], 5)
}

// partOfHeavy runs jobs that overrun in light groups, beside a heavy one that cooperates.
func (f *fixture) partOfHeavy(lights int, limits Limits) float64 {
	const overrun, length = 20 * millisecond, 60_000 * millisecond
	heavy := f.backloggedGroup(Limits{Weight: MaxWeight})
	for range lights {
		f.backloggedGroup(limits)
	}
	var had int64
	for spent := int64(0); spent < length; {
		g, cpu := f.pickGroup(nil), int64(overrun)
		if g == heavy {
			cpu = turnLength
			had += cpu
		}
		f.fair.leave(g, cpu, f.pass(cpu))
		spent += cpu
	}
	return float64(had) / float64(length)
}

func TestForgivenessCannotShutAHeavyGroupOut(t *testing.T) {
	if part := newFixture(t, 1).partOfHeavy(100, Limits{Weight: 1}); part < 0.3 {
		t.Errorf("beside 100 light groups it had %.2f", part)
	}
	if part := newFixture(t, 1).partOfHeavy(1, Limits{Weight: 1, Preempt: true}); part < 0.98 || part > 0.995 {
		t.Errorf("beside one with Preempt, whose wait should double, it had %.3f", part)
	}
}

func TestShareHeapKeepsItsOrderAndPlaces(t *testing.T) {
	var h shareHeap
	random := rand.New(rand.NewPCG(1, 2))
	for step := range 5000 {
		switch i := random.IntN(len(h) + 1); {
		case i == len(h) || step%3 == 0 && len(h) < 200:
			h.push(&share{vtime: random.Float64()})
		case step%3 == 1:
			h.settle(i, rankedShare{random.Float64(), h[i].share})
		case step%2 == 0:
			h.remove(i)
		}
		for i, r := range h {
			if r.share.place != i || r.vtime < h[max(i-1, 0)/heapArity].vtime {
				t.Fatalf("entry %d is out of place after step %d", i, step)
			}
		}
	}
}

func BenchmarkPick(b *testing.B) {
	for _, groups := range []int{10, 10_000} {
		b.Run(fmt.Sprint(groups), func(b *testing.B) {
			var clock atomic.Int64
			clock.Store(1)
			rt := newRiggedRuntime(rigConfig(1), &clock)
			tier := rt.root.newChild("", Limits{Weight: 1})
			for range groups {
				g := tier.newChild("", Limits{Weight: 1})
				queueGlobally(g, 1)
				g.list()
			}
			random := rand.NewPCG(1, 2)
			for b.Loop() {
				rt.fair.leave(rt.pickGroup(nil), turnLength+int64(random.Uint64()%uint64(clockInterval)), 1)
			}
		})
	}
}
