package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A task that is locked to its thread cannot switch stacks. So it parks with its
// machine, and the processor moves instead: it is handed off when the task
// parks, and whoever takes the task from a queue lends it theirs.

func (t *Task) parkPinned() engine.Switch {
	m := t.m
	t.handOffPinned()
	m.rt.wakeIfNeeded() // if it had been handed off already, nobody knows of its deadline
	t.stack.Stay()
	t.pinned.Publish(1)
	return func() bool { return atomics.Receive(m.wake) != nil }
}

func (t *Task) handOffPinned() {
	if d := t.rt.director; d != nil {
		d.Pinned()
	}
	t.rt.handOff(t.m.p, t, unavoidable, trace.Pinned)
}

// lendProcessor gives m's processor to the pinned task in e.
func (m *machine) lendProcessor(e entry) {
	t, p, rt := e.task, m.p, m.rt
	to := t.m
	t.pinned.Publish(0)
	rt.mu.Lock()
	rt.detached.remove(to)
	rt.mu.Unlock()
	p.mu.Lock()
	p.traceLocked(trace.Event{Kind: trace.Sleep, Aux: m.id})
	to.own(p, t)
	to.dispatch(t, e)
	p.mu.Unlock()
	m.lost = true
	atomics.Send(to.wake, p)
}

// strand never returns. Go would destroy the thread of a goroutine that ends
// locked to it, but a coroutine may neither end nor switch in that state, and
// unlocking would give others a thread that the task may have altered.
func (t *Task) strand() {
	m := t.m
	rt := m.rt
	t.handOffPinned()
	m.p.mu.Lock()
	t.complete()
	m.p.mu.Unlock()
	rt.mu.Lock()
	rt.detached.remove(m)
	rt.detached.stranded++
	rt.mu.Unlock()
	rt.stacks.live.Add(-1)
	m.end()
	rt.wakeMonitor()
	select {}
}
