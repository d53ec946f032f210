package sched

import "github.com/gmp/gmp/internal/sched/engine"

// The commonest thing that tasks do is lock a channel and then either wake a
// task into the next slot or switch to its successor. Locking the
// processor as well would double the atomic operations, which are most of the
// cost. So for those two steps, the owner holds p.mu by Dekker's protocol, and
// borrows the fence from the channel's lock:
//
//	owner                        anyone else
//	set m.shortcut               lock p.mu.spin (a fence)
//	lock the object (a fence)    wait until the owner's m.shortcut is clear
//	see p.mu.spin free
//
// One fence comes first, so one side sees the other. The owner is the one that
// backs off, to the ordinary path. A hand-off raises the interrupt before it unlocks,
// so a machine that sees the spin lock free and then no interrupt is still the owner.

// EnterLocked is Enter followed by on.Lock. One of the three methods below must
// follow soon, and unlocks.
func EnterLocked(op Op, on *Object) *Task {
	t := tasks.Fast(engine.Self())
	slow := t == nil || t.m.countDown()
	if slow {
		t = enterSlowly(t, op, on)
		on.Lock()
		return t
	}
	m := t.m
	m.shortcut.Publish(1)
	locked := on.TryLock()
	if !locked { // others must not wait for p.mu while we wait for the object
		m.shortcut.Publish(0)
		on.Lock()
	}
	return t
}

func (m *machine) holdsByShortcut() bool {
	return m.shortcut.Load() != 0 && !m.p.mu.spin.Held() && m.interrupt.Load() == 0
}

// Unlock unlocks on. t may be nil.
func (t *Task) Unlock(on *Object) {
	on.Unlock()
	if t != nil {
		t.m.shortcut.Publish(0)
	}
}

// UnlockAndReady unlocks on and readies u, unless that is nil. t may be nil.
func (t *Task) UnlockAndReady(on *Object, u *Task) {
	on.Unlock()
	if t != nil {
		m, l := t.m, t.lane
		if u != nil && u.lane == l && u.runIn == l.nextFor && m.coarse == 0 && m.holdsByShortcut() &&
			l.next == nil && l.sampler.skip() {
			u.step(eventReady)
			l.putNext(u, 0)
			u = nil
		}
		m.shortcut.Publish(0)
	}
	if u != nil {
		t.Ready(u)
	}
}

// UnlockAndPark unlocks on and is then Park. t may be a guest.
func (t *Task) UnlockAndPark(on *Object, why Op) engine.Switch {
	on.Unlock()
	m, l := t.m, t.lane
	if m == nil {
		return t.guest.wait
	}
	if !m.holdsByShortcut() || t.stack.Pinned() {
		m.shortcut.Publish(0)
		return t.Park(why)
	}
	to := l.next
	switch {
	case to != nil && l.nextStamp == 0 && to.stack.Asleep() && to.lane == l && to.m == m:
		// A task that last ran on this machine and lane needs little of dispatch.
		to.step(eventDispatch)
		l.takeNext()
		m.p.running = to
		l.counts.Switches++
	case to == nil && l.fresh.Len() > 0 && len(m.p.stacks) > 0:
		to = m.p.takeStack()
		if to != nil {
			m.dispatch(to, l.pop())
			break
		}
		fallthrough
	default:
		m.shortcut.Publish(0)
		return t.Park(why)
	}
	t.waitsOn, t.parkedAt = why, m.p.now
	t.step(eventPark)
	leave := t.stack.SwitchTo(&to.stack)
	m.shortcut.Publish(0)
	return leave
}
