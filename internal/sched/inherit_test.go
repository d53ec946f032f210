//go:build !modelcheck

package sched

import "testing"

func (s *Standoff) Standoff(into *Standoff) bool {
	*into = Standoff{append(into.Holders, s.Holders...), append(into.Waiters, s.Waiters...)}
	return true
}

func TestWeightIsLentWhileAHolderCouldRunAndSomeoneWaits(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	heavy, tier := f.root.newChild("", Limits{Weight: 500}), f.root.newChild("", Limits{Weight: 1})
	tenant := tier.newChild("", Limits{Weight: 1})
	holder, waiter := f.parked(m, 2), f.parked(m, 3)
	holder.group, waiter.group = tenant, heavy
	var watch LockWatch
	watch.Start(waiter, &Standoff{[]*Task{holder}, []*Task{waiter}})
	var in inheritance
	weights := func() [2]int {
		in.review(f.Runtime, f.now())
		return [...]int{tier.share.effectiveWeight(), tenant.share.effectiveWeight()}
	}
	expect(t, "the weights while the holder sleeps", weights(), [...]int{1, 1})
	queueGlobally(tenant, 1)
	tenant.global.push(holder.entry())
	tenant.list()
	expect(t, "the weights while it is queued", weights(), [...]int{500, MaxWeight})
	expect(t, "the task found", idOf(m.searchOnce(f.now())), 2)
	watch.Stop()
	expect(t, "the weights with no waiter", weights(), [...]int{1, 1})
	expect(t, "the locks watched", len(in.locks), 0)
}

func TestHolderThatHasHadASliceLetsTheRestOfItsGroupHaveOne(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	holder := f.parked(m, 2)
	f.root.favoured.Store(&[]*Task{holder})
	queueLocally(m.p.lane, 1, 3)
	f.root.global.push(holder.entry())
	f.root.endFavour(holder, f.now())
	expect(t, "the task found at once", idOf(m.searchOnce(f.now())), 1)
	m.p.now = f.pass(timeSlice)
	expect(t, "the task found a slice later", idOf(m.searchOnce(f.now())), 2)
}
