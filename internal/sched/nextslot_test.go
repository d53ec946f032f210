//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

func TestWokenTaskDisplacesTheNextOneToTheQueue(t *testing.T) {
	f := newFixture(t, 2)
	m := f.withNext(1)
	woken := f.parked(m, 2)
	f.running(m, 3).Ready(woken)
	expect(t, "the next slot", m.p.lane.next, woken)
	expectQueue(t, m.p.lane, 1)
	expect(t, "machines woken", f.woken(), 1)
}

func TestFillingTheNextSlotWakesAThiefOnlyIfWorkIsCoarse(t *testing.T) {
	for perOp, want := range map[int64]int{coarseOp / 2: 0, 2 * coarseOp: 1} {
		f := newFixture(t, 2)
		m := f.busyMachine()
		m.refillBudget(perOp)
		f.running(m, 1).Ready(f.parked(m, 2))
		expect(t, fmt.Sprintf("machines woken at %d ns an operation", perOp), f.woken(), want)
	}
}

func TestSpinnerStealsANextSlotAfterItsGrace(t *testing.T) {
	f := newFixture(t, 2)
	victim, thief := f.withNext(1), f.busyMachine()
	expect(t, "at first sight", idOf(thief.searchOnce(f.now())), 0)
	expect(t, "within the grace", idOf(thief.searchOnce(f.pass(nextSlotGrace-1))), 0)
	expect(t, "after it", idOf(thief.searchOnce(f.pass(1))), 1)
	expect(t, "the victim's slot", victim.p.lane.next, nil)
}

func TestGraceBeginsAgainWhenTheSlotIsRefilled(t *testing.T) {
	f := newFixture(t, 2)
	l, thief := f.withNext(1).p.lane, f.busyMachine()
	thief.searchOnce(f.now())
	l.putNext(l.takeNext().task, 0)
	expect(t, "after the first grace", idOf(thief.searchOnce(f.pass(nextSlotGrace))), 0)
	expect(t, "after the second", idOf(thief.searchOnce(f.pass(nextSlotGrace))), 1)
}

func TestClockReadDemotesATaskThatWasNextAtTheLastOne(t *testing.T) {
	f := newFixture(t, 1)
	m := f.withNext(1)
	l := m.p.lane
	m.enterScheduler(f.now(), nil)
	l.putNext(l.takeNext().task, 0) // it has run, and been woken again
	m.enterScheduler(f.now(), nil)
	expectQueue(t, l)
	m.enterScheduler(f.now(), nil)
	expectQueue(t, l, 1)
	expect(t, "a wake is owed", m.owesWake, true)
}
