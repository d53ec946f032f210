package main

import (
	"context"
	"slices"
	"testing"
	"time"
)

// serveInTurn queues an order for each tenant at a full gate of one slot, and returns the
// sequence in which they get it if all take as long.
func serveInTurn(t *testing.T, tenants []tenant) (served []tenant) {
	g, holder := newGate(1), tenant{free, "first"}
	g.join(holder)
	waiting := map[chan struct{}]tenant{}
	for _, who := range tenants {
		waiting[g.join(who)] = who
	}
	for i := range tenants {
		g.release(holder.tier, time.Second)
		for granted, who := range waiting {
			select {
			case <-granted:
				holder, served = who, append(served, who)
				delete(waiting, granted)
			default:
			}
		}
		if len(served) != i+1 {
			t.Fatalf("%d releases let in %v", i+1, served)
		}
	}
	return served
}

func TestGateSharesByWeight(t *testing.T) {
	p, f := tenant{paid, "a"}, tenant{free, "a"}
	count := map[tenant]int{}
	for _, who := range serveInTurn(t, slices.Repeat([]tenant{f, p}, 40))[:33] {
		count[who]++
	}
	if count[f] < 2 || count[f] > 4 { // the window may cut a cycle short
		t.Errorf("got %v, want 3 free in 33, give or take one", count)
	}
}

func TestGateServesTenantsInTurn(t *testing.T) {
	a, b := tenant{free, "a"}, tenant{free, "b"}
	if got, want := serveInTurn(t, []tenant{a, a, a, b, b}), []tenant{a, b, a, b, a}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestGateLosesNoSlotToAnOrderThatLeft(t *testing.T) {
	g, who := newGate(1), tenant{free, "a"}
	gone, leave := context.WithCancel(t.Context())
	leave()
	g.run(t.Context(), who, func() {
		g.run(gone, who, func() { t.Error("two ran in one slot") })
	})
	if l := g.lanes[free]; g.idle != 1 || len(l.turns)+len(l.waiters) > 0 {
		t.Errorf("%d slots are idle, and the lane is %+v", g.idle, l)
	}
}
