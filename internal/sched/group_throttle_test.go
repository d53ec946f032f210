//go:build !modelcheck

package sched

import (
	"testing"

	"github.com/gmp/gmp/internal/sched/timers"
)

// halfCapped returns a group with half a processor, which has saved up all that it can
// and then run for the given time. What it has saved lasts for capBurst.
func (f *fixture) halfCapped(ran int64) *Group {
	g := f.backloggedGroup(Limits{Weight: 1, MaxCPU: 0.5})
	f.pickGroup(nil)
	f.fair.leave(g, ran, f.pass(ran))
	return g
}

func TestPauseRepaysTheOverdraftWithinBounds(t *testing.T) {
	for name, c := range map[string]struct{ ran, pause int64 }{
		"within its savings": {capBurst, 0},
		"a little over":      {capBurst + millisecond, millisecond + minPause},
		"far over":           {10 * maxPause, maxPause},
	} {
		f := newFixture(t, 1)
		g := f.halfCapped(c.ran)
		want := f.now() + c.pause
		if c.pause == 0 {
			want = timers.Never
		}
		expect(t, name+": the end of the pause", f.timers.Earliest(), want)
		expect(t, name+": it may be served", f.pickGroup(nil) == g, c.pause == 0)
	}
}

func TestTimerEndsAPause(t *testing.T) {
	f := newFixture(t, 1)
	g := f.halfCapped(capBurst + millisecond)
	m, pause := f.busyMachine(), f.timers.Earliest()-f.now()
	expect(t, "the task found during it", idOf(m.searchOnce(f.pass(pause-1))), 0)
	expect(t, "the task found after it", idOf(m.searchOnce(f.pass(1))), 1)
	expect(t, "the time throttled", g.Stats().Throttled, pause)
}

func TestGroupStillInDebtGetsOneProcessorForOneTurn(t *testing.T) {
	f := newFixture(t, 2)
	g := f.halfCapped(10 * maxPause)
	f.busyMachine().fireTimers(&f.timers, f.pass(maxPause))
	expect(t, "the first is admitted", f.fair.admit(g), true)
	expect(t, "the second is admitted", f.fair.admit(g), false)
	expect(t, "its turn is renewed", f.fair.renew(g, turnLength, f.pass(turnLength)), false)
}

func TestOnlyANewCapCutsAPauseShort(t *testing.T) {
	f := newFixture(t, 1)
	g := f.halfCapped(10 * maxPause)
	g.SetLimits(Limits{Weight: 2, MaxCPU: 0.5})
	expect(t, "served after a new weight", f.pickGroup(nil) == g, false)
	g.SetLimits(Limits{Weight: 2})
	expect(t, "served after a new cap", f.pickGroup(nil) == g, true)
	expect(t, "the timer", f.timers.Earliest(), timers.Never)
}

func TestTimeBorrowedFromTheRootCountsAgainstTheCap(t *testing.T) {
	f := newFixture(t, 1)
	g := f.halfCapped(capBurst)
	f.fair.repay(g, use{ran: millisecond, cpu: millisecond})
	expect(t, "its running time", g.Stats().Ran, millisecond)
	expect(t, "the root's", f.root.Stats().Ran, -millisecond)
	f.pickGroup(nil)
	expect(t, "its turn is renewed", f.fair.renew(g, 1, f.now()), false)
}

func TestGroupThatHasRepaidMayHaveEveryProcessorAgain(t *testing.T) {
	f := newFixture(t, 2)
	g := f.halfCapped(capBurst + millisecond)
	f.busyMachine().fireTimers(&f.timers, f.pass(millisecond+minPause))
	for range 2 {
		expect(t, "admitted", f.fair.admit(g), true)
	}
}
