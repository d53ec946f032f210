//go:build !modelcheck

package sched

import "testing"

func TestSearchTriesItsOwnQueueThenTheGlobalOneThenOthers(t *testing.T) {
	f := newFixture(t, 2)
	m, other := f.busyMachine(), f.busyMachine()
	queueLocally(other.p.lane, 3)
	queueGlobally(f.root, 2)
	queueLocally(m.p.lane, 1)
	for _, want := range []int{1, 2, 3, 0} {
		expect(t, "the task found", idOf(m.searchOnce(f.now())), want)
	}
}

func TestVisitTakesFromTheGlobalQueueOnceAnInterval(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	m.visit(f.now())
	queueLocally(m.p.lane, 1)
	queueGlobally(f.root, 2)
	m.maintain(f.pass(visitInterval - 1))
	expectQueue(t, m.p.lane, 1)
	m.maintain(f.pass(1))
	expectQueue(t, m.p.lane, 1, 2)
}

func TestVisitFiresTheRuntimesTimers(t *testing.T) {
	f := newFixture(t, 1)
	due, later := setAlarm(&f.timers, f.now()), setAlarm(&f.timers, f.now()+1)
	f.busyMachine().visit(f.now())
	expect(t, "the one that is due has fired", due.rung, true)
	expect(t, "the later one has fired", later.rung, false)
}

func TestVisitFiresAnotherProcessorsTimersOnlyOnceTheyAreLate(t *testing.T) {
	f := newFixture(t, 2)
	m, a := f.busyMachine(), setAlarm(&f.busyMachine().p.timers, f.now())
	m.visit(f.pass(monitorTick - 1))
	expect(t, "fired within a tick", a.rung, false)
	m.visit(f.pass(1))
	expect(t, "fired after a tick", a.rung, true)
}

func TestVisitAdoptsOnlyFromALaneThatNobodyServes(t *testing.T) {
	f := newFixture(t, 2)
	m, other := f.busyMachine(), f.busyMachine()
	queueLocally(other.p.lane, 1, 2, 3, 4)
	m.visit(f.now())
	expectQueue(t, m.p.lane)
	other.giveUpProcessor()
	m.visit(f.now())
	expectQueue(t, m.p.lane, 1, 2)
}

func TestVisitsComeRoundToEveryProcessor(t *testing.T) {
	const visits = 3
	f := newFixture(t, visits*visitWidth, withQueueSize(64))
	m := f.busyMachine()
	others := f.processors()[1:]
	for _, p := range others {
		queueLocally(p.laneOf(f.root), p.index)
	}
	for range visits {
		m.visit(f.now())
	}
	expectQueue(t, m.p.lane, upTo(len(others))...)
}
