//go:build !modelcheck

package sched

import "testing"

func TestOnlyTheNewestChildCanBeTakenBack(t *testing.T) {
	f := newFixture(t, 1)
	parent := f.running(f.busyMachine(), 9)
	older, newer := parent.Spawn(doNothing), parent.Spawn(doNothing)
	expect(t, "the older, first", parent.TakeBack(older), false)
	expect(t, "the newer", parent.TakeBack(newer), true)
	expect(t, "the older, next", parent.TakeBack(older), true)
	expect(t, "the group has tasks", f.root.hasTasks(), false)
}

func TestStolenChildCannotBeTakenBack(t *testing.T) {
	f := newFixture(t, 2)
	parent, thief := f.running(f.busyMachine(), 9), f.busyMachine()
	child := parent.Spawn(doNothing)
	thief.steal()
	expect(t, "taken back", parent.TakeBack(child), false)
}
