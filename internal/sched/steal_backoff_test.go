//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

// stealLasts records a steal whose work had so many operations, and has run out.
func (f *fixture) stealLasts(b *stealBackoff, lasted, ops int64) {
	b.took(f.root.allLanes()[0], f.now())
	b.ops = ops
	b.ranDry(f.pass(lasted))
}

func TestStealPaysIfItsWorkIsLongOrCoarse(t *testing.T) {
	for name, c := range map[string]struct {
		lasted, ops int64
		pays        bool
	}{
		"brief and fine":   {stealCost + 10*fineOp - 1, 10, false},
		"brief and coarse": {stealCost + 10*fineOp, 10, true},
		"not quite long":   {worthwhileSteal - 1, 1e6, false},
		"long and fine":    {worthwhileSteal, 1e6, true},
	} {
		var b stealBackoff
		newFixture(t, 1).stealLasts(&b, c.lasted, c.ops)
		expect(t, name, b.avoided() == nil, c.pays)
	}
}

func TestBackoffDoublesToItsLimitAndIsHalvedByAStealThatPays(t *testing.T) {
	f := newFixture(t, 1)
	var b stealBackoff
	for want := minStealBackoff; want <= 4*maxStealBackoff; want *= 2 {
		f.stealLasts(&b, 0, 0)
		expect(t, "the wait", b.until-f.now(), min(want, maxStealBackoff))
	}
	f.stealLasts(&b, worthwhileSteal, 0)
	expect(t, "the wait to double next", b.wait, maxStealBackoff/2)
}

func TestBackoffEndsEarlyOnlyIfTheVictimTurnsCoarse(t *testing.T) {
	f := newFixture(t, 1)
	victim, b := f.busyMachine(), stealBackoff{wait: maxStealBackoff}
	f.stealLasts(&b, 0, 0)
	victim.refillBudget(coarseOp / 2)
	b.update(f.pass(backoffCheck))
	expect(t, "avoided while it is fine", b.avoided(), victim.p.lane)
	victim.refillBudget(2 * coarseOp)
	b.update(f.pass(backoffCheck))
	expect(t, "avoided once it is coarse", b.avoided(), nil)
}

func TestThiefKeepsAwayAfterAStealThatDidNotPay(t *testing.T) {
	for policy, keepsAway := range map[Policy]bool{DefaultPolicy: true, RunNext: false} {
		f := newFixture(t, 2, withPolicy(policy))
		victim, thief := f.busyMachine(), f.busyMachine()
		queueLocally(victim.p.lane, 1, 2, 3)
		steals := func() bool {
			thief.polled = true // so that it looks only once: the clock is held
			return thief.spin(f.now()).ticket != 0
		}
		expect(t, policy.Name+" steals at first", steals(), true)
		expect(t, policy.Name+" steals again at once", steals(), !keepsAway)
		f.pass(minStealBackoff)
		expect(t, policy.Name+" steals after the wait", steals(), true)
	}
}

func TestStealIsJudgedByThePointsThatItsWorkPassed(t *testing.T) {
	for perOp, pays := range map[int64]bool{fineOp / 2: false, 2 * fineOp: true} {
		f := newFixture(t, 1)
		m := f.busyMachine()
		m.budgetGiven, m.budget = maxBudget, maxBudget
		m.stealBackoff.took(m.p.lane, f.now())
		f.spendBudget(m, perOp)
		m.stealBackoff.ranDry(f.now())
		expect(t, fmt.Sprintf("it pays at %d ns a point", perOp), m.stealBackoff.avoided() == nil, pays)
	}
}
