package sched

import (
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A hand-off takes a processor from a machine that is blocked in a task. It is
// safe at any instant, because all it does to the machine is clear p.owner and
// raise its interrupt, under p.mu: the task finds out at its next scheduling point,
// and whatever it queues before then goes to the global queue.

// A cost says whether a blocked machine counts towards MaxMachines.
type cost uint8

const (
	free        cost = iota // an ordinary Go wait, which occupies no thread
	oneThread               // refused at the limit
	unavoidable             // a thread that is locked to its task
)

// handOff makes p idle if t is running on it, and wakes a machine if there is
// work. It returns false if the machine limit forbids that.
func (rt *Runtime) handOff(p *processor, t *Task, c cost, why trace.Blockage) bool {
	now := rt.now()
	rt.mu.Lock()
	if c == oneThread {
		reserved := rt.reserveThread(now)
		if !reserved {
			rt.mu.Unlock()
			return false
		}
	}
	p.mu.Lock()
	m, taken := p.owner, p.running == t
	var cpu int64
	if taken {
		cpu = p.sample(now)
		p.setOwner(nil)
		p.running = nil
		m.interrupt.Publish(raised)
		p.lane.counts.Handoffs++
		p.traceLocked(trace.Event{Kind: trace.Handoff, Task: t.ticket.ID(), Aux: m.id, Detail: why})
		rt.detached.add(m, detachment{task: t, group: t.group, pinned: c == unavoidable, since: now, gauge: gauge{last: p.gauge.last}})
	}
	p.mu.Unlock()
	if taken {
		d := &m.detachment
		rt.fair.bill(d.group, cpu, now, withProcessor)
		if why == trace.Overran {
			d.follow(engine.Computing, now)
		} else {
			d.deposit = rt.fair.takeDeposit(d.group, now)
			d.capped = d.deposit > 0
		}
	}
	detached := len(rt.detached.machines) + rt.detached.stranded
	rt.mu.Unlock()
	if taken {
		rt.keepClearOfThreadLimit(detached)
		p.endTurn(now)
		rt.mu.Lock()
		rt.putIdleProc(p)
		rt.mu.Unlock()
		rt.wakeIfNeeded()
	}
	return true
}

// Block calls f, which will block. If the caller is a task, it hands off its processor
// first, and gets one back afterwards.
func Block(f func()) {
	t := Enter(OpBlock, nil)
	if t != nil {
		if rt := t.m.rt; rt.cfg.Handoff {
			t.Settle()
			rt.handOff(t.m.p, t, oneThread, trace.Announced)
		}
		defer t.Point(OpBlock)
	}
	f()
}

// reacquire returns when t, whose processor was handed off, has one again: an idle
// one if possible, and otherwise by way of the global queue.
func (t *Task) reacquire() {
	m, g := t.m, t.runIn
	rt := m.rt
	rt.mu.Lock()
	if d := &m.detachment; d.task == t { // it stops computing, and may need the place that it had under MaxProcs
		now := rt.now()
		d.read(now, byItself)
		d.follow(engine.Resting, now)
	}
	p := rt.takeIdleProc(m.p)
	if p != nil {
		admitted := rt.fair.admit(g)
		if admitted {
			rt.detached.remove(m)
		} else {
			rt.putIdleProc(p)
			p = nil
		}
	}
	rt.mu.Unlock()
	t.step(eventReady)
	if p == nil {
		g.inject(t.entry(), cause{kind: trace.Return}, false)
		t.Park(OpBlock)()
		t.Resume()
		return
	}
	t.step(eventPark)
	m.acquire(p, t)
	p.beginTurn(g, rt.now())
	p.mu.Lock()
	p.traceTick()
	m.dispatch(t, t.entry())
	p.mu.Unlock()
	if g.parent != nil {
		rt.wakeIfNeeded() // for what it may have held back
	}
}

// blocking reports whether t, which is running, is waiting or in a system call.
func (t *Task) blocking() bool {
	if atomics.Modelled { // there, Go sees every thread but one as waiting
		return false
	}
	status := t.stack.Status()
	return status == engine.Waiting || status == engine.Syscall
}

// reserveThread reports whether one more machine may block in a system call,
// leaving a thread for each processor, and if so counts it. It needs rt.mu.
func (rt *Runtime) reserveThread(now int64) bool {
	d := &rt.detached
	limit := rt.cfg.MaxMachines - int(rt.procs.Load()) - d.stranded
	if len(d.machines) < limit {
		d.countedAt = 0
		return true
	}
	if d.countedAt == 0 || now-d.countedAt >= monitorTick {
		d.threads, d.countedAt = d.countThreads(), now
	}
	// The portable engine cannot tell an ordinary wait from a system call. It always allows
	// one, or with no threads to spare it could not hand off even those that need none.
	if d.threads >= limit && (engine.Fast() || d.threads > 0) {
		return false
	}
	d.threads++
	return true
}

func (d *detachedSet) countThreads() (n int) {
	if !engine.Fast() { // settle for Go's count for the whole process
		sample := []metrics.Sample{{Name: "/sched/goroutines/not-in-go:goroutines"}}
		metrics.Read(sample)
		return min(len(d.machines), int(sample[0].Value.Uint64()))
	}
	for _, m := range d.machines {
		if status := m.detachment.task.stack.Status(); m.detachment.pinned || status != engine.Waiting && status != engine.Paused {
			n++
		}
	}
	return n
}

// keepClearOfThreadLimit raises Go's fatal limit by this runtime's own, so that
// ours is met first. Programs that block little are left alone.
func (rt *Runtime) keepClearOfThreadLimit(threads int) {
	const many, most = 256, 1<<31 - 1
	if threads >= many {
		rt.raiseThreadLimit.Do(func() {
			threadLimit.Lock()
			defer threadLimit.Unlock()
			old := debug.SetMaxThreads(most) // the only way to read it
			debug.SetMaxThreads(old + min(rt.cfg.MaxMachines, most-old))
		})
	}
}

var threadLimit sync.Mutex
