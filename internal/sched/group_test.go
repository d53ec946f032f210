//go:build !modelcheck

package sched

import (
	"slices"
	"testing"
)

// finishOne has m find a task and count it as ended, and then find nothing more.
func (f *fixture) finishOne(m *machine) {
	f.t.Helper()
	if m.searchOnce(f.now()).ticket == 0 {
		f.t.Fatal("there is no task")
	}
	m.p.lane.counts.Completed++
	m.p.endTurn(f.now())
}

// keeps reports whether g is still among the groups after the closed ones are removed.
func (f *fixture) keeps(g *Group) bool {
	f.removeClosedGroups()
	return slices.Contains(f.groups.all, g)
}

func TestClosedGroupIsRemovedAfterItsLastTask(t *testing.T) {
	f := newFixture(t, 1)
	m, g, open := f.busyMachine(), f.root.newChild("", Limits{Weight: 1}), f.root.newChild("", Limits{Weight: 1})
	g.Start(nil, doNothing, false)
	g.Close()
	expect(t, "kept while it has a task", f.keeps(g), true)
	f.finishOne(m)
	expect(t, "kept afterwards", f.keeps(g), false)
	expect(t, "its lane is kept", m.p.lanes[g] != nil, false)
	expect(t, "an open group is kept", f.keeps(open), true)
	expect(t, "the runtime's counts", f.Stats().Counts, Counts{Spawned: 1, Completed: 1})
}

func TestClosedGroupIsKeptForATaskThatIsInNoQueue(t *testing.T) {
	f := newFixture(t, 1)
	m, g := f.busyMachine(), f.root.newChild("", Limits{Weight: 1})
	g.Start(nil, doNothing, false)
	m.searchOnce(f.now())
	m.giveUpProcessor() // the task has parked
	g.Close()
	expect(t, "kept", f.keeps(g), true)
	expect(t, "marked as removed", g.removed.Load(), false)
}

func TestTimerRestoresARemovedGroupAndNothingIsCountedTwice(t *testing.T) {
	f := newFixture(t, 1)
	m, g := f.busyMachine(), f.root.newChild("", Limits{Weight: 1})
	g.Start(nil, doNothing, false)
	f.finishOne(m)
	(&Callback{Group: g, Fn: doNothing}).Arm(nil, f.now()+1)
	g.Close()
	expect(t, "kept for a timer", f.keeps(g), false)
	m.fireAllTimers(f.pass(1))
	expect(t, "kept once it has fired", f.keeps(g), true)
	expect(t, "its lanes", len(g.allLanes()), 1)
	f.finishOne(m)
	expect(t, "kept in the end", f.keeps(g), false)
	expect(t, "the runtime's counts", f.Stats().Counts, Counts{Spawned: 2, Completed: 2})
}
