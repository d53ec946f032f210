package sched

import (
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A detachedSet is the machines whose processors were handed off and that are
// still in their tasks. It is guarded by rt.mu.
type detachedSet struct {
	machines  []*machine
	stranded  int           // threads lost to tasks that ended locked to them
	computing atomics.Int32 // tasks; anyone reads it
	addedAt   atomics.Int64 // of the latest; anyone reads it
	activeAt  int64         // when one was last known to have run

	threads   int // at least as many as occupy threads, as of countedAt
	countedAt int64
}

// A detachment is a machine's record in the detachedSet.
type detachment struct {
	place  int // 1 + its index, or 0
	task   *Task
	group  *Group
	pinned bool
	since  int64

	gauge     gauge
	used      int64 // CPU time
	deposit   int64 // see takeDeposit
	capped    bool  // it paid one
	busyAt    int64 // when it was last seen computing
	computing bool
	loose     bool
}

func (s *detachedSet) add(m *machine, d detachment) {
	s.machines = append(s.machines, m)
	d.place, s.activeAt = len(s.machines), d.since
	s.addedAt.Store(d.since)
	m.detachment = d
	d.group.blocked.Add(1)
}

// remove closes m's account, if it is detached. The caller owes a wake.
func (s *detachedSet) remove(m *machine) {
	d := &m.detachment
	if d.place == 0 {
		return
	}
	now := m.rt.now()
	d.read(now, byItself)
	d.follow(engine.Resting, now)
	if d.capped {
		d.returnDeposit(now)
	}
	end := len(s.machines) - 1
	last := s.machines[end]
	s.machines[d.place-1], last.detachment.place = last, d.place
	s.machines[end], s.machines = nil, s.machines[:end]
	d.group.blocked.Add(-1)
	*d = detachment{}
}

func (d *detachment) returnDeposit(now int64) {
	d.group.rt.fair.returnDeposit(d.group, d.deposit, d.used, now)
	d.deposit = 0
}

// read bills the task up to now, and reports whether it had run.
func (d *detachment) read(now int64, who reader) (ran bool) {
	rt := d.group.rt
	if rt.heldClock.Load() != nil {
		return false
	}
	r := d.gauge.read(d.task, now-d.since, who)
	paid := max(d.used, d.deposit)
	d.used += d.task.bill(d.group, r, now)
	rt.fair.bill(d.group, max(d.used-paid, 0), now, withoutProcessor)
	return r != reading{}
}

// follow keeps up with whether the task is computing. One that was, and has gone into a system
// call or the collector, is likely to be back soon. The caller owes a wake.
func (d *detachment) follow(seen engine.Activity, now int64) {
	if seen.Busy() {
		d.busyAt = now
	}
	computing := seen.Busy() || d.computing && seen != engine.Resting && now-d.busyAt < unsureBusy
	if computing == d.computing {
		return
	}
	rt := d.group.rt
	if d.computing = computing; computing {
		rt.detached.computing.Add(1)
		if d.loose = d.group.preempts(); d.loose {
			rt.fair.loosen(d.group, now)
		}
		return
	}
	rt.detached.computing.Add(-1)
	if d.loose {
		d.loose = false
		rt.fair.tighten(d.group)
	}
}

// overcommitted reports whether tasks are computing without processors. A machine that gave up
// its thread, even for a moment, could then wait behind them for 10 ms each.
func (rt *Runtime) overcommitted() bool { return rt.detached.computing.Load() > 0 }
