//go:build !modelcheck

package sched

import "testing"

func TestFullLaneSpillsItsOlderHalf(t *testing.T) {
	f := newFixture(t, 1)
	l := f.busyMachine().p.lane
	queueLocally(l, 1, 2, 3, 4)
	expectGlobal(t, f.root)
	queueLocally(l, 5)
	expectGlobal(t, f.root, 1, 2)
	expectQueue(t, l, 3, 4, 5)
	expect(t, "spills", l.counts.Spills, 1)
}

func TestSpillTakesTheQueueBeforeTheOldestChildren(t *testing.T) {
	f := newFixture(t, 1)
	l := f.busyMachine().p.lane
	queueChildren(l, 2, 3, 4)
	queueLocally(l, 1)
	queueChildren(l, 5)
	expectGlobal(t, f.root, 1, 2)
	expectEntries(t, "the children", l.fresh.All, 3, 4, 5)
}

func TestRefillTakesAShareThatFits(t *testing.T) {
	for name, c := range map[string]struct{ procs, capacity, global, want int }{
		"all, if it is alone":  {1, 64, 10, 10},
		"its share and one":    {4, 64, 12, 4},
		"half of its room":     {1, 8, 12, 4},
		"no more than a batch": {1, 8 * globalBatch, 2 * globalBatch, globalBatch},
		"nothing from nothing": {1, 8, 0, 0},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, c.procs, withQueueSize(c.capacity))
			l, ids := f.busyMachine().p.lane, upTo(c.global)
			queueGlobally(f.root, ids...)
			l.refill()
			expectQueue(t, l, ids[:c.want]...)
			expectGlobal(t, f.root, ids[c.want:]...)
		})
	}
}

func TestFullLaneStillTakesFromTheGlobalQueue(t *testing.T) {
	f := newFixture(t, 1)
	l := f.busyMachine().p.lane
	queueLocally(l, 1, 2, 3, 4)
	queueGlobally(f.root, 5, 6)
	for range 2 {
		l.refill()
		expectQueue(t, l, 1, 2, 3, 4, 5)
		expectGlobal(t, f.root, 6)
	}
}

func TestClosingRefusesOnlyNewWorkThatWasNotAccepted(t *testing.T) {
	for name, shut := range map[string]func(*Group){"group": (*Group).Close, "runtime": func(g *Group) { g.rt.Close() }} {
		t.Run(name, func(t *testing.T) {
			g := newFixture(t, 1).root.newChild("", Limits{Weight: 1})
			shut(g)
			expect(t, "a new task", g.inject(entry{fn: doNothing}, cause{}, true), ErrClosed)
			expect(t, "an accepted task", g.inject(entry{fn: doNothing}, cause{}, false), nil)
			expect(t, "an old task", g.inject(numbered(9), cause{}, true), nil)
			expectGlobal(t, g, 1, 9)
		})
	}
}
