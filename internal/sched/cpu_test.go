//go:build !modelcheck

package sched

import (
	"math"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

func TestGaugeTellsAWaitFromWork(t *testing.T) {
	needEngine(t, "fast")
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	f.block(task, engine.Waiting)
	task.stops.Store(uint32(task.stack.Look().Stops - 1))
	g := gauge{last: engine.Computing}
	expect(t, "the tick in which it began to wait", g.read(task, 100, byOutsider), reading{50, 50})
	expect(t, "the next", g.read(task, 200, byOutsider), reading{})
	expect(t, "the time until it has woken", g.read(task, 300, byItself), reading{doubtful: 100})
	expect(t, "a stretch in which Go never stopped it", g.read(task, 400, byItself), reading{likely: 100})
}

func TestLedgerPricesAddUpToWhatTheProcessUsed(t *testing.T) {
	const second = 1000 * millisecond
	for name, c := range map[string]struct {
		clocked, foreign, likely, doubtful, used, want int64
	}{
		"more tasks than cores":    {likely: 6, used: 2, want: 2},
		"work between looks":       {clocked: 1, likely: 1, doubtful: 8, used: 4, want: 3},
		"sleep beside a goroutine": {foreign: 1, doubtful: 8, used: 1, want: 0},
		"never more than the time": {likely: 1, doubtful: 1, used: 9, want: 2},
	} {
		var l ledger
		l.init()
		l.reconciling.Store(true) // keeps the real process out of it
		g, r := new(Group), reading{c.likely * second, c.doubtful * second}
		l.clocked.Add(c.clocked * second)
		l.foreign.Add(c.foreign * second)
		l.price(r, g, 0)
		l.setPrices(c.used*second, second)
		expect(t, name, int64(math.Round(float64(l.price(r, g, 0))/float64(second))), c.want)
	}
}

func TestWaitingWithAProcessorCountsAgainstTheShareAlone(t *testing.T) {
	f := newFixture(t, 1)
	g := f.backloggedGroup(Limits{Weight: 1, MaxCPU: 0.001})
	m := f.overrunning(g, monitorTick)
	m.p.gauge = gauge{covered: monitorTick, waited: true}
	m.p.endTurn(f.now())
	expect(t, "its virtual time, CPU time and pause", [...]int64{int64(g.share.vtime), g.Stats().CPU, g.ration.pausedAt}, [...]int64{monitorTick, 0, 0})
}
