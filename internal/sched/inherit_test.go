//go:build !modelcheck

package sched

import "testing"

func (s *Standoff) Standoff(into *Standoff) {
	*into = Standoff{append(into.Holders, s.Holders...), append(into.Waiters, s.Waiters...)}
}

func TestWeightIsLentWhileAHolderCouldRunAndSomeoneWaits(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	heavy, tier := f.root.newChild("", Limits{Weight: 500}), f.root.newChild("", Limits{Weight: 1})
	tenant := tier.newChild("", Limits{Weight: 1})
	holder, waiter := f.parked(m, 2), f.parked(m, 3)
	holder.group, waiter.group = tenant, heavy
	lock := &Standoff{[]*Task{holder}, []*Task{waiter}}
	waiter.WatchLock(lock)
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
	lock.Waiters = nil
	expect(t, "the weights with no waiter", weights(), [...]int{1, 1})
	expect(t, "the locks watched", len(in.locks), 0)
}
