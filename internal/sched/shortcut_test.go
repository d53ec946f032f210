//go:build !modelcheck

package sched

import "testing"

// inShortcut returns a task that has just locked the object by EnterLocked.
func (f *fixture) inShortcut(m *machine) (*Task, *Object) {
	needEngine(f.t, "fast")
	tasks.Set(f.running(m, 1))
	defer tasks.Set(nil)
	m.budget = maxBudget
	on := new(Object)
	return EnterLocked(OpSend, on), on
}

// The ordinary paths lock the processor to read its owner, and the shortcuts never do. So
// clearing the owner, with no interrupt, shows which was taken.

func TestShortcutReadiesWithoutTheProcessorsLock(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	woken := f.parked(m, 2)
	task, on := f.inShortcut(m)
	m.p.owner = nil
	task.UnlockAndReady(on, woken)
	expect(t, "it is in the next slot", task.lane.next == woken, true)
	expectGlobal(t, f.root)
	expect(t, "the shortcut", m.shortcut.Load(), 0)
}

func TestShortcutParksWithoutTheProcessorsLock(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	next := f.parked(m, 2)
	task, on := f.inShortcut(m)
	next.step(eventReady)
	task.lane.putNext(next, 0)
	m.p.owner = nil
	task.UnlockAndPark(on, OpSend)
	expect(t, "the next task is running", m.p.running == next, true)
	expect(t, "the shortcut", m.shortcut.Load(), 0)
}

func TestShortcutGivesWayToTheLockAndToAnInterrupt(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	f.inShortcut(m)
	expect(t, "held when undisturbed", m.holdsByShortcut(), true)
	m.p.mu.spin.Lock()
	expect(t, "held while another has the lock", m.holdsByShortcut(), false)
	m.interrupt.Publish(raised)
	m.p.mu.spin.Unlock()
	expect(t, "held after it has interrupted", m.holdsByShortcut(), false)
}
