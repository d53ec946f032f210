//go:build !modelcheck

package sched

import "testing"

// afterPause returns a machine, and a group with one new task, whose first pause has just ended.
func (f *fixture) afterPause(debt int64) (*machine, *Group) {
	g, m := f.halfCapped(capBurst+2*debt), f.busyMachine()
	m.fireTimers(&f.timers, f.pass(maxPause))
	return m, g
}

func TestIndebtedGroupResumesTasksButStartsNone(t *testing.T) {
	f := newFixture(t, 1)
	m, g := f.afterPause(5 * maxPause)
	g.global.push(f.parked(m, 2).entry())
	expect(t, "the task found", idOf(m.searchOnce(f.now())), 2)
	expect(t, "the task found next", idOf(m.searchOnce(f.now())), 0)
	expectGlobal(t, g, 1)
	expect(t, "there is work for an idle processor", f.hasWork(), false)
	expect(t, "the task found once it has repaid", idOf(m.searchOnce(f.pass(10*maxPause))), 1)
}

func TestDebtLapses(t *testing.T) {
	f := newFixture(t, 1)
	m, _ := f.afterPause(10 * maxArrears)
	expect(t, "the task found before", idOf(m.searchOnce(f.pass(maxArrears-2*maxPause))), 0)
	m.p.endTurn(f.now())
	expect(t, "the task found after", idOf(m.searchOnce(f.pass(maxPause))), 1)
}

func TestMaxProcsIsPaidBackOnlyForTimeWithoutAProcessor(t *testing.T) {
	for how, want := range map[spending]bool{withProcessor: false, withoutProcessor: true} {
		f := newFixture(t, 2)
		g := f.backloggedGroup(Limits{Weight: 1, MaxProcs: 1})
		for range 3 {
			f.fair.bill(g, maxPause, f.now(), how)
		}
		expect(t, "it withholds", g.creditor() == g, want)
	}
}

func TestDepositIsWhatTasksHaveLatelyUsed(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(Limits{Weight: 1, MaxCPU: 1})
	first := f.fair.takeDeposit(g, f.now())
	before := g.ration.allowance
	f.fair.returnDeposit(g, first, first/4, f.now())
	expect(t, "the refund", int64(g.ration.allowance-before), first*3/4)
	expect(t, "the next deposit", f.fair.takeDeposit(g, f.now()), first/4)
	expect(t, "the deposit with no cap", f.fair.takeDeposit(f.root, f.now()), 0)
}

func TestOneLongTaskRaisesTheDepositOnlyToASlice(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(Limits{Weight: 1, MaxCPU: 1})
	f.fair.returnDeposit(g, 0, 10*maxPause, f.now())
	expect(t, "the deposit", f.fair.takeDeposit(g, f.now()), timeSlice)
}
