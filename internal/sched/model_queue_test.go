//go:build modelcheck

package sched

import (
	"fmt"
	"testing"

	"github.com/gmp/gmp/internal/sched/runq"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// A worker is a machine in the middle of a turn, driven by a thread of the scenario.
// Its tasks are only functions, which it calls itself.
type worker struct {
	*Task
	stole bool
}

func (r *Rig) worker() *worker {
	rt := r.rt
	m := rt.busyMachine()
	m.budget = maxBudget
	l := m.p.lane
	nearWrap(&l.queue)
	nearWrap(&l.fresh)
	return &worker{Task: &Task{m: m, lane: l, rt: rt, group: rt.root}}
}

// nearWrap leaves an empty ring's indices two short of overflow.
func nearWrap(ring *runq.Ring[entry]) {
	for range 2 {
		ring.PushOldest(entry{})
		ring.PopNewest()
	}
}

func (w *worker) push(fn func()) { w.m.enqueue(w.group, entry{fn: fn}, cause{}) }

func (w *worker) run(e entry) bool {
	if e.ticket == 0 {
		return false
	}
	e.fn()
	w.lane.counts.Completed++
	return true
}

func (w *worker) drain() {
	for w.run(w.m.p.pop()) {
	}
}

func (w *worker) steal() { w.stole = w.run(w.m.steal()) }

// leave runs what is left, and gives up the processor.
func (w *worker) leave() {
	if size, n := w.lane.size.Load(), w.lane.len(); int(size) != n || n > w.lane.capacity {
		modelcheck.Failf("a queue of %d tasks shows %d", n, size)
	}
	w.drain()
	w.m.giveUpProcessor()
}

func TestModelLocalQueue(t *testing.T) {
	// race returns how many thieves got something.
	race := func(owner, a, b *worker, work func()) string {
		modelcheck.Race(work, a.steal, b.steal)
		for _, w := range []*worker{owner, a, b} {
			w.leave()
		}
		if a.stole && b.stole {
			return "both"
		} else if a.stole || b.stole {
			return "one"
		}
		return "neither"
	}
	task := func(r *Rig) func() { return r.Task(fmt.Sprint(len(r.tasks)), func() {}) }

	Model(t, "push, spill and pop", 3, func(r *Rig) string {
		owner, a, b := r.worker(), r.worker(), r.worker()
		for range 3 {
			owner.push(task(r))
		}
		return race(owner, a, b, func() {
			for range 3 {
				owner.push(task(r))
			}
			owner.drain()
		})
	}, "neither", "one", "both")

	Model(t, "spawn and take back", 3, func(r *Rig) string {
		owner, a, b := r.worker(), r.worker(), r.worker()
		owner.push(task(r))
		owner.Spawn(task(r))
		return race(owner, a, b, func() {
			older, newer := task(r), task(r)
			first, second := owner.Spawn(older), owner.Spawn(newer)
			if owner.TakeBack(second) {
				newer()
			}
			if owner.TakeBack(first) {
				older()
			}
			owner.drain()
		})
	}, "neither", "one", "both")
}
