package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// A machine that has run out of work spins: it keeps its processor and searches again
// and again, for about as long as waking a thread would take. Whoever queues a task
// meanwhile need wake nobody. idle.go has the rules that make this safe.

// spin returns the first task that turns up, or no entry once it is time to sleep.
func (m *machine) spin(now int64) entry {
	rt := m.rt
	if rt.cfg.StealBackoff {
		m.stealBackoff.ranDry(now)
	}
	length := int64(spinFor)
	if m.polled { // the next task is likely a socket's too, and the kernel will wake m for it as soon
		length, m.polled = 0, false
	}
	if rt.overcommitted() {
		length = 0
	}
	giveUp := now + length
	nextYield, pause := now+spinYield, firstPause
	for {
		e := m.searchOnce(now)
		if e.ticket != 0 {
			return e
		}
		if m.p.lane != nil {
			m.p.endTurn(now)
		}
		if m.stealBackoff.waiting { // it has not looked everywhere
			giveUp = now + length
		}
		if now >= giveUp {
			return entry{}
		}
		m.startSpinning()
		if !m.spinning {
			return entry{}
		}
		if pause == firstPause {
			m.p.traceEvent(trace.Event{Kind: trace.Spin, Aux: m.id})
		}
		pause = min(2*pause, spinPause)
		threadIsWanted := m.wokeGuest || rt.procs.Load() > rt.goMaxProcs.Load()
		if threadIsWanted || now >= nextYield {
			atomics.Yield()
			m.wokeGuest, nextYield = false, now+spinYield
		} else {
			atomics.Pause(pause)
		}
		now = m.yieldThread(rt.now())
	}
}

// startSpinning counts m as spinning, unless there is a spinner already for every two
// busy processors. More would only get in each other's way.
func (m *machine) startSpinning() {
	rt := m.rt
	if !m.spinning && 2*rt.spinning.Load() < rt.procs.Load()-rt.idleCount.Load() {
		m.spinning = true
		rt.spinning.Add(1)
	}
}

// stopSpinning is for a machine that is about to run a task. Tasks that were queued while
// it spun woke nobody, so it looks for them now.
func (m *machine) stopSpinning() {
	if m.spinning {
		m.spinning, m.owesWake = false, true
		m.rt.spinning.Add(-1)
	}
	if m.owesWake {
		m.owesWake = false
		m.rt.wakeIfNeeded()
	}
}
