//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

// sleepWithoutWaiting is m.sleep for a machine that has already been told to end, so that it
// cannot block. It returns what sleep does. Whatever is sent later stays in m.wake.
func (m *machine) sleepWithoutWaiting() *processor {
	m.wake = make(chan *processor, 2)
	m.wake <- nil
	m.p.endTurn(m.rt.now())
	return m.sleep()
}

func TestQueuingATaskWakesAMachine(t *testing.T) {
	for name, queue := range map[string]func(*fixture, *Task){
		"from outside":       func(f *fixture, _ *Task) { f.root.Start(nil, doNothing, false) },
		"from a task":        func(f *fixture, task *Task) { f.root.Start(task, doNothing, false) },
		"a child":            func(_ *fixture, task *Task) { task.Spawn(doNothing) },
		"woken from outside": func(f *fixture, task *Task) { readyFromOutside(f.parked(task.m, 2)) },
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, 3)
			task := f.running(f.busyMachine(), 1)
			queue(f, task)
			expect(t, "machines woken", f.woken(), 1)
			queue(f, task)
			expect(t, "machines woken while that one spins", f.woken(), 1)
		})
	}
}

func TestNoMachineIsWokenForAGroupAtItsLimit(t *testing.T) {
	f := newFixture(t, 2)
	g := f.backloggedGroup(Limits{Weight: 1, MaxProcs: 1})
	f.pickGroup(nil)
	g.Start(nil, doNothing, false)
	f.wakeIfNeeded()
	expect(t, "machines woken", f.woken(), 0)
}

func TestMachineLooksAgainBeforeItSleeps(t *testing.T) {
	for queued, want := range []int{0, 1} {
		f := newFixture(t, 1)
		f.startWatch() // by some other machine
		m := f.busyMachine()
		for range queued {
			f.root.Start(nil, doNothing, false) // no processor is idle, so it wakes nobody
		}
		m.sleepWithoutWaiting()
		expect(t, fmt.Sprintf("processors sent to it for %d tasks", queued), len(m.wake), want)
	}
}

func TestNextSlotIsNotWorkForAnIdleProcessor(t *testing.T) {
	f := newFixture(t, 2)
	l := f.withNext(1).p.lane
	expect(t, "work, with a task in the slot", f.hasWork(), false)
	l.demoteNext()
	expect(t, "work, with it in the queue", f.hasWork(), true)
}
