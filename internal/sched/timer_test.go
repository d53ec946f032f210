//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
)

func TestTimersFireInBatchesEarliestFirst(t *testing.T) {
	f := newFixture(t, 1)
	m, last := f.busyMachine(), setAlarm(&f.timers, f.now())
	for range timerBatch {
		setAlarm(&f.timers, f.now()-1)
	}
	m.fireTimers(&f.timers, f.now())
	expect(t, "the last is in the first batch", last.rung, false)
	m.fireTimers(&f.timers, f.now())
	expect(t, "the last is in the second", last.rung, true)
	expect(t, "a wake is owed", m.owesWake, true)
}

func TestIdleMachineFiresItsOwnTimersThenTheRuntimesThenAnyones(t *testing.T) {
	f := newFixture(t, 2)
	other, m := f.busyMachine(), f.busyMachine()
	alarms := []*alarm{setAlarm(&m.p.timers, f.now()), setAlarm(&f.timers, f.now()), setAlarm(&other.p.timers, f.now())}
	for round := range alarms {
		m.fireAllTimers(f.now())
		for i, a := range alarms {
			expect(t, fmt.Sprintf("timer %d has fired in round %d", i, round), a.rung, i <= round)
		}
	}
}

func TestDeadlineReadiesATaskUnlessSomethingElseHasClaimedIt(t *testing.T) {
	const received Outcome = 1
	f := newFixture(t, 1)
	m := f.busyMachine()
	late, served := f.parked(m, 1), f.parked(m, 2)
	for _, task := range []*Task{late, served} {
		task.Open()
		task.SetDeadline(f.now())
	}
	served.Claim(received)
	m.fireAllTimers(f.now())
	expectQueue(t, m.p.lane, 1)
	expect(t, "the outcomes", [...]Outcome{late.Outcome(), served.Outcome()}, [...]Outcome{timedOut, received})
}

func TestClearedDeadlineLeavesNoTimer(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	task.SetDeadline(f.now() + 1)
	expect(t, "the earliest timer", f.earliestTimer(), f.now()+1)
	task.ClearDeadline()
	expect(t, "the earliest timer afterwards", f.earliestTimer(), timers.Never)
}

func TestCallbackIsPendingUntilItStartsItsTask(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	task, c := f.running(m, 9), Callback{Group: f.root, Fn: doNothing}
	c.Arm(task, f.now())
	expect(t, "it is on its maker's processor", m.p.timers.Earliest(), f.now())
	expect(t, "pending at first", c.Disarm(), true)
	c.Arm(task, f.now())
	m.fireAllTimers(f.now())
	expect(t, "pending once it has fired", c.Disarm(), false)
	expectQueue(t, m.p.lane, 1)
}

func TestCallbacksOfAStoppedRuntimePassToPackageTime(t *testing.T) {
	f := newFixture(t, 1)
	when := realNow() + int64(time.Hour)
	earlier, later := Callback{Group: f.root}, Callback{Group: f.root}
	earlier.Arm(nil, when)
	f.closeTimers()
	later.Arm(nil, when)
	expect(t, "the runtime's earliest timer", f.earliestTimer(), timers.Never)
	expect(t, "the one armed earlier is pending", earlier.Disarm(), true)
	expect(t, "the one armed later is pending", later.Disarm(), true)
}
