package sched

import "github.com/gmp/gmp/internal/sched/engine"

// Enter is the scheduling point that precedes every operation. It returns the
// calling task, holding a processor, or nil for an ordinary goroutine.
//
// Nearly always it only counts down. Whoever wants a word with the task, to
// take its processor or because it is overdue, raises the alarm above the count.
func Enter(op Op, on *Object) *Task {
	t := tasks.Fast(engine.Self())
	if t == nil || t.m.burn() {
		return enterSlowly(t, op, on)
	}
	return t
}

func enterSlowly(t *Task, op Op, on *Object) *Task {
	if t == nil {
		if engine.Fast() {
			return nil
		}
		if t = tasks.Get(); t == nil || !t.m.burn() {
			return t
		}
	}
	t.attend(op, on)
	return t
}

// Point is Enter for a caller that knows which task it is.
func (t *Task) Point(op Op) {
	if t.m.burn() {
		t.attend(op, nil)
	}
}

func (m *machine) burn() (slow bool) {
	fuel := m.fuel - 1
	m.fuel = fuel
	return fuel < m.alarm.Load()
}

// attend is the slow path of a scheduling point.
func (t *Task) attend(op Op, on *Object) {
	m := t.m
	if d := m.rt.director; d != nil {
		d.Point(t, op, on)
		return
	}
	p, now := m.p, m.rt.now()
	elapsed, ok := m.hold(now)
	if !ok {
		t.regain()
		return
	}
	t.credit(elapsed)
	sliceOver, _ := m.tend(now)
	m.stopSpinning()
	if sliceOver || p.turn.over || p.surplus() || t.lane.group != t.group {
		switch {
		case t.noYield:
			t.overdue = true
		case op.releases():
			m.forgetPace() // so the next point is slow too
		default:
			t.giveWay(sliceOver)
			return
		}
	}
	p.mu.Lock()
	p.running = t
	p.mu.Unlock()
}

// hold enters the scheduler: it puts m's processor beyond the reach of a
// hand-off, unless that has already happened. It charges the time since the last
// clock read, which it returns.
func (m *machine) hold(now int64) (elapsed int64, ok bool) {
	p := m.p
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owner != m {
		return 0, false
	}
	p.running = nil
	m.silenceAlarm()
	elapsed = p.charge(now)
	if l := p.lane; l != nil {
		l.attended.Publish(1)
		m.unannounced = p.demoteStaleNext() || m.unannounced
		m.setPace(elapsed)
	}
	return elapsed, true
}

// setPace chooses how many operations to allow before the next clock read, from
// how long the last ones took. It grows cautiously, since a stride that is too
// long makes everything late.
func (m *machine) setPace(elapsed int64) {
	ops := int64(max(m.stride-m.fuel, 1))
	m.patience.ops += ops
	perOp := elapsed/ops + 1
	if m.coarse = max(m.coarse-1, 0); perOp > coarseOp {
		m.coarse = coarseMemory
	} else {
		m.p.pulse.Publish(m.p.pulse.Load() + 1)
	}
	m.stride = int32(min(clockInterval/perOp, 2*int64(m.stride)+1, maxStride))
	m.fuel = m.stride
}

// forgetPace is for when m turns to work of unknown grain.
func (m *machine) forgetPace() { m.stride, m.fuel = 0, 0 }

// tend does what is due on a busy processor, and reports whether the running
// task has used up its slice while others wait. m is in the scheduler.
func (m *machine) tend(now int64) (sliceOver bool, after int64) {
	p := m.p
	now = m.yieldThread(now)
	m.fireTimers(&p.timers, now)
	if now >= p.nextVisit {
		m.visit(now)
	}
	if now-p.turn.renewed >= turnLength {
		p.renewTurn(now)
	}
	if sliceOver = p.sliceIsOver(now); sliceOver {
		m.unannounced = true
	}
	return sliceOver, now
}
