package sched

import "github.com/gmp/gmp/internal/sched/engine"

// Enter is the scheduling point that precedes every operation. It returns the
// calling task, holding a processor, or nil for an ordinary goroutine.
//
// Nearly always it only counts the machine's budget down. When that runs out, about every
// clockInterval, the point is slow: it reads the clock, and may preempt the task. Whoever
// needs that sooner, such as a hand-off, raises the machine's interrupt above any budget.
func Enter(op Op, on *Object) *Task {
	t := tasks.Fast(engine.Self())
	slow := t == nil || t.m.countDown()
	if slow {
		return enterSlowly(t, op, on)
	}
	return t
}

// enterSlowly is Enter for a slow point, and for a caller that the fast engine's
// registry does not know: an ordinary goroutine, or anyone on the portable engine.
func enterSlowly(t *Task, op Op, on *Object) *Task {
	if t == nil {
		if engine.Fast() {
			return nil
		}
		t = tasks.Get()
		slow := t != nil && t.m.countDown()
		if !slow {
			return t
		}
	}
	t.slowPoint(op, on)
	return t
}

// Point is Enter for a caller that knows which task it is.
func (t *Task) Point(op Op) {
	slow := t.m.countDown()
	if slow {
		t.slowPoint(op, nil)
	}
}

// countDown is the whole of most scheduling points.
func (m *machine) countDown() (slow bool) {
	budget := m.budget - 1
	m.budget = budget
	return budget < m.interrupt.Load()
}

// slowPoint gets t a processor if it has lost its own, does what is due there, and
// preempts t if its time is up.
func (t *Task) slowPoint(op Op, on *Object) {
	m := t.m
	if t.procPins > 0 {
		return
	}
	if d := m.rt.director; d != nil {
		d.Point(t, op, on)
		return
	}
	if t.concluding {
		return
	}
	t.endQuota()
	p, now := m.p, m.rt.now()
	used, ok := m.enterScheduler(now, t)
	if !ok {
		t.reacquire()
		return
	}
	t.credit(used)
	sliceOver, _ := m.maintain(now)
	m.stopSpinning()
	if sliceOver || p.turn.over || p.surplus() || t.lane.group != t.group || t.group.favoursOther(t, now) {
		switch {
		case t.noYield:
			t.owesYield = true
		case op.releases():
			m.resetBudget() // let it unlock first; the next point will be slow too
		default:
			t.preempt(sliceOver)
			return
		}
	}
	p.mu.Lock()
	p.running = t
	p.mu.Unlock()
}

// enterScheduler puts m's processor beyond the reach of a hand-off, by clearing
// p.running. It fails if a hand-off has come first. It charges the time since the last
// clock read, which it returns. t is the task that has been running, if any.
func (m *machine) enterScheduler(now int64, t *Task) (used use, ok bool) {
	p := m.p
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owner != m {
		return used, false
	}
	p.running = nil
	m.clearInterrupt()
	used = p.charge(now, t)
	if l := p.lane; l != nil {
		l.served.Publish(1)
		demoted := p.demoteStaleNext()
		m.owesWake = m.owesWake || demoted
		m.refillBudget(used.ran)
	}
	return used, true
}

// refillBudget chooses how many operations to allow before the next clock read, from
// how long the last ones took. It at most doubles the number, since a budget that is
// too large makes timers and preemption late.
func (m *machine) refillBudget(elapsed int64) {
	ops := int64(max(m.budgetGiven-m.budget, 1))
	m.stealBackoff.ops += ops
	perOp := elapsed/ops + 1
	m.coarse = max(m.coarse-1, 0)
	if perOp > coarseOp {
		m.coarse = coarseMemory
	} else {
		m.p.fineReads.Publish(m.p.fineReads.Load() + 1)
	}
	m.budgetGiven = int32(min(clockInterval/perOp, 2*int64(m.budgetGiven)+1, maxBudget))
	m.budget = m.budgetGiven
}

// resetBudget makes the next point slow. It is for when m turns to work whose pace it does not know.
func (m *machine) resetBudget() { m.budgetGiven, m.budget = 0, 0 }

// maintain does what is due on a busy processor. It reports whether the running task has
// used up its slice while others wait, and the time when it is done. m is in the scheduler.
func (m *machine) maintain(now int64) (sliceOver bool, after int64) {
	p := m.p
	now = m.yieldThread(now)
	m.fireTimers(&p.timers, now)
	if now >= p.nextVisit {
		m.visit(now)
	}
	if now-p.turn.renewed >= turnLength {
		p.renewTurn(now)
	}
	sliceOver = p.endSliceIfOver(now)
	if sliceOver {
		m.owesWake = true
	}
	return sliceOver, now
}
