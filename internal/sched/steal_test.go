//go:build !modelcheck

package sched

import "testing"

func TestThiefRunsTheOldestAndQueuesTheRestOfItsShare(t *testing.T) {
	for name, c := range map[string]struct {
		amount       StealAmount
		queued, want int
	}{
		"half of one": {StealHalfDown, 1, 1}, "half down": {StealHalfDown, 7, 3},
		"half up": {StealHalfUp, 7, 4}, "one": {StealOne, 7, 1},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 2, withQueueSize(8), func(cfg *Config) { cfg.StealAmount = c.amount })
			victim, thief, ids := f.busyMachine(), f.busyMachine(), upTo(c.queued)
			queueLocally(victim.p.lane, ids...)
			expect(t, "the task to run", idOf(thief.steal()), 1)
			expectQueue(t, thief.p.lane, ids[1:c.want]...)
			expectQueue(t, victim.p.lane, ids[c.want:]...)
			expect(t, "the counts", thief.p.lane.counts, Counts{Steals: 1, Stolen: uint64(c.want)})
			expect(t, "a wake is owed", thief.owesWake, true)
		})
	}
}

func TestThiefFindsTheOnlyVictimWhereverItStarts(t *testing.T) {
	f := newFixture(t, 8)
	thief := f.busyMachine()
	for _, p := range f.processors()[1:] {
		queueChildren(p.laneOf(f.root), p.index)
		expect(t, "the task stolen", idOf(thief.steal()), p.index)
	}
}

func TestStealLeavesNextSlotsAndOtherGroupsAlone(t *testing.T) {
	f := newFixture(t, 2)
	victim, thief := f.withNext(1), f.busyMachine()
	queueLocally(victim.p.laneOf(f.root.newChild("", Limits{Weight: 1})), 2)
	expect(t, "the task stolen", idOf(thief.steal()), 0)
}

func TestStolenTaskBeginsASlice(t *testing.T) {
	f := newFixture(t, 2)
	victim, thief := f.busyMachine(), f.busyMachine()
	queueLocally(victim.p.lane, 1)
	thief.p.charge(f.pass(millisecond), nil)
	thief.steal()
	expect(t, "the start of the slice", thief.p.slice, f.now())
}
