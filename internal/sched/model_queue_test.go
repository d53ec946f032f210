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

func (r *Rig) anyTask() func() { return r.Task(fmt.Sprint(len(r.tasks)), func() {}) }

func (w *worker) push(fn func()) { w.m.enqueue(w.group, entry{fn: fn}, cause{}) }

func (w *worker) run(e entry) bool {
	if e.ticket == 0 {
		return false
	}
	if e.task != nil {
		e.fn = e.task.fn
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

	Model(t, "push, spill and pop", 3, func(r *Rig) string {
		owner, a, b := r.worker(), r.worker(), r.worker()
		for range 3 {
			owner.push(r.anyTask())
		}
		return race(owner, a, b, func() {
			for range 3 {
				owner.push(r.anyTask())
			}
			owner.drain()
		})
	}, "neither", "one", "both")

	Model(t, "spawn and take back", 3, func(r *Rig) string {
		owner, a, b := r.worker(), r.worker(), r.worker()
		owner.push(r.anyTask())
		owner.Spawn(r.anyTask())
		return race(owner, a, b, func() {
			older, newer := r.anyTask(), r.anyTask()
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

// favoured returns a task that has started, and that the root group favours.
func (r *Rig) favoured() *Task {
	t := &Task{fn: r.Task("holder", func() {}), ticket: 1 << originBits}
	r.rt.root.global.spawned++
	r.rt.root.favoured.Store(&[]*Task{t})
	return t
}

func TestModelFavourAgainstSteal(t *testing.T) {
	// race returns whether the holder was taken out of turn.
	race := func(owner, taker, thief *worker, work, steal func()) string {
		outcome := "missed"
		modelcheck.Race(work, steal, func() {
			if taker.run(taker.m.takeFavoured(taker.group)) {
				outcome = "taken"
			}
		})
		for _, w := range []*worker{owner, taker, thief} {
			w.leave()
		}
		if n := owner.group.global.started; n != 0 {
			modelcheck.Failf("an empty global queue counts %d started tasks", n)
		}
		return outcome
	}

	Model(t, "in a queue that spills", 3, func(r *Rig) string {
		owner, taker, thief := r.worker(), r.worker(), r.worker()
		owner.push(r.anyTask())
		owner.m.enqueue(owner.group, r.favoured().entry(), cause{})
		owner.push(r.anyTask())
		owner.push(r.anyTask())
		return race(owner, taker, thief, func() {
			owner.push(r.anyTask())
			owner.run(owner.m.p.pop())
		}, thief.steal)
	}, "taken", "missed")

	Model(t, "in the next slot", 3, func(r *Rig) string {
		owner, taker, thief := r.worker(), r.worker(), r.worker()
		owner.lane.putNext(r.favoured(), 0)
		now := r.rt.now()
		thief.m.p.endTurn(now)
		thief.m.stealNext(now) // the first look only finds the candidate
		return race(owner, taker, thief, owner.drain, func() {
			thief.run(thief.m.stealNext(now + nextSlotGrace))
			if thief.m.p.lane == nil {
				thief.m.p.beginTurn(thief.group, now)
			}
		})
	}, "taken", "missed")
}
