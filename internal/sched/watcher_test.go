//go:build !modelcheck

package sched

import "testing"

func TestFirstMachineToSleepWatchesTheTimers(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	setAlarm(&m.p.timers, f.now())
	expect(t, "it wakes by itself, with its processor", m.sleepWithoutWaiting() == m.p, true)
	expect(t, "it is still the watcher", f.watcher.present.Load(), false)
	expect(t, "spinners", f.spinning.Load(), 1)
}

func TestThereIsOnlyOneWatcher(t *testing.T) {
	f := newFixture(t, 1)
	expect(t, "the first becomes it", f.startWatch(), true)
	expect(t, "the second becomes it", f.startWatch(), false)
}

func TestEarlierTimerWakesTheWatcher(t *testing.T) {
	f := newFixture(t, 1)
	deadline := f.now() + millisecond
	setAlarm(&f.timers, deadline)
	f.startWatch()
	(&Callback{Group: f.root}).Arm(nil, deadline+1)
	expect(t, "wake-ups for a later timer", len(f.watcher.wake), 0)
	(&Callback{Group: f.root}).Arm(nil, deadline-1)
	expect(t, "wake-ups for an earlier one", len(f.watcher.wake), 1)
	expect(t, "its deadline", f.watcher.until.Load(), deadline-1)
	expect(t, "other machines woken", f.woken(), 0)
}

func TestTimerThatNobodyWatchesWakesAMachine(t *testing.T) {
	f := newFixture(t, 1)
	(&Callback{Group: f.root}).Arm(nil, f.now()+millisecond)
	expect(t, "machines woken", f.woken(), 1)
}
