//go:build !modelcheck

package sched

import (
	"fmt"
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
