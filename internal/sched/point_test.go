//go:build !modelcheck

package sched

import "testing"

// spendBudget passes scheduling points that take perOp each, up to and including a slow one.
// It returns how many were quick.
func (f *fixture) spendBudget(m *machine, perOp int64) (quick int) {
	for f.pass(perOp); !m.countDown(); f.pass(perOp) {
		quick++
	}
	m.enterScheduler(f.now(), nil)
	return quick
}

func TestBudgetAtMostDoublesUpToItsLimit(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	for want := 0; want < 4*maxBudget; want = 2*want + 1 {
		expect(t, "quick points", f.spendBudget(m, 1), min(want, maxBudget))
	}
}

func TestBudgetShrinksAtOnceToFitTheClockInterval(t *testing.T) {
	const perInterval = 10
	f := newFixture(t, 1)
	m := f.busyMachine()
	m.budgetGiven, m.budget = maxBudget, maxBudget
	f.spendBudget(m, clockInterval/perInterval-1)
	expect(t, "quick points", f.spendBudget(m, 2*clockInterval), perInterval)
	expect(t, "quick points among very slow ones", f.spendBudget(m, 1), 0)
}

func TestWorkCountsAsCoarseForAFewClockReads(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	f.spendBudget(m, 2*coarseOp)
	for range coarseMemory {
		expect(t, "coarse", m.coarse > 0, true)
		f.spendBudget(m, 1)
	}
	expect(t, "coarse in the end", m.coarse > 0, false)
}

func TestInterruptMakesOnePointSlowWhateverTheBudget(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	m.budgetGiven, m.budget = maxBudget, maxBudget
	m.p.interrupt()
	expect(t, "quick points before it is heeded", f.spendBudget(m, 1), 0)
	expect(t, "quick points afterwards", f.spendBudget(m, 1), maxBudget)
}

func TestPreemptionWaitsUntilAfterAnUnlock(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	queueLocally(task.lane, 2)
	f.pass(timeSlice)
	task.Point(OpUnlock)
	expectGlobal(t, f.root)
	task.Point(OpLock)
	expectGlobal(t, f.root, 1)
}

func TestBusyProcessorFiresItsOwnTimersOnTime(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	a := setAlarm(&m.p.timers, f.now()+1)
	m.maintain(f.now())
	expect(t, "fired early", a.rung, false)
	m.maintain(f.pass(1))
	expect(t, "fired when due", a.rung, true)
}
