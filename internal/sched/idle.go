package sched

import (
	"runtime"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// No task may stay queued while a processor is idle and no machine is looking.
//
// Whoever queues a task does two things:
//
//	Publish: lock a queue and add the task.
//	Check:   if a processor is idle and no machine spins, wake one.
//
// and a machine that stops looking, to sleep or to run a task, does two:
//
//	Withdraw: count its processor idle, or itself not spinning.
//	Recheck:  for each queue, wait until it is unlocked and read its size. If
//	          there is work, do Check.
//
// Locking and Withdraw are both full fences, so one comes first. If the lock
// does, Recheck waits for it and sees the task. If Withdraw does, Check sees it.
// Either may find another machine spinning and do nothing, but then that one has
// yet to Withdraw, and the argument passes to it.
//
// Waking one machine at a time is enough, since each that finds work does
// Recheck and so wakes the next.

// wantsWake is the test in Check.
func (rt *Runtime) wantsWake() bool { return rt.idleCount.Load() > 0 && rt.spinning.Load() == 0 }

// wakeForWork is Check, for a task just queued in g.
func (g *Group) wakeForWork() {
	g.list()
	if g.rt.wantsWake() && !g.limited() {
		g.rt.wake()
	}
}

// wakeIfNeeded is Recheck. Timers and sockets count as work if no idle machine is
// watching them: the one that is woken finds nothing to run, and becomes the watcher.
func (rt *Runtime) wakeIfNeeded() {
	if !rt.wantsWake() {
		return
	}
	if !rt.hasWork() {
		watched := rt.watchWaits()
		if watched {
			return
		}
	}
	rt.wake()
}

// hasWork must not miss a task that moves while it looks, so it reads the global queue
// first. One that is fetched from there meanwhile is then seen in its lane. Whoever moves
// one the other way does Check.
func (g *Group) hasWork() bool {
	g.global.mu.spin.Await()
	if g.global.size.Load() > 0 {
		return true
	}
	for _, l := range g.allLanes() {
		l.p.mu.spin.Await()
		if l.size.Load() > 0 {
			return true
		}
	}
	return false
}

// showsWork is hasWork without the waiting for locks, so it may miss a task. It is for
// those who will look again. It passes over one lane, if given one.
func (g *Group) showsWork(except *lane) bool {
	for _, l := range g.allLanes() {
		if l != except && l.size.Load() > 0 {
			return true
		}
	}
	return g.global.size.Load() > 0
}

// wake sets a machine spinning on an idle processor, unless one already is.
func (rt *Runtime) wake() {
	won := rt.spinning.CompareAndSwap(0, 1) // on behalf of the machine, so that nobody wakes a second
	if !won {
		return
	}
	rt.mu.Lock()
	p := rt.takeIdleProc(nil)
	last := len(rt.idleMachines) - 1
	switch {
	case p == nil:
		rt.spinning.Add(-1) // under mu, so the next to Withdraw will see it
		rt.mu.Unlock()
	case last >= 0:
		m := rt.idleMachines[last]
		rt.idleMachines[last], rt.idleMachines = nil, rt.idleMachines[:last]
		rt.mu.Unlock()
		atomics.Send(m.wake, p)
	case rt.watcher.available():
		rt.watcher.given = p
		rt.mu.Unlock()
		rt.wakeWatcher()
	default:
		m := rt.newMachine()
		rt.mu.Unlock()
		atomics.Go(func() { m.main(p) })
	}
}

// sleep gives up m's processor, if it has one, and waits for another. It returns
// nil when m should end.
func (m *machine) sleep() *processor {
	rt := m.rt
	rt.mu.Lock()
	rt.detached.remove(m)
	sleep := trace.Event{Kind: trace.Sleep, Aux: m.id}
	if p := m.p; !m.lost {
		p.mu.Lock()
		p.setOwner(nil)
		p.traceLocked(sleep)
		p.mu.Unlock()
		rt.putIdleProc(p)
	} else {
		rt.tracer.Load().record(sleep)
	}
	if m.spinning {
		m.spinning = false
		rt.spinning.Add(-1)
	}
	stopped, watching := rt.stopped, false
	if !stopped {
		watching = rt.startWatch()
		if !watching {
			rt.putIdleMachine(m)
		}
	}
	rt.mu.Unlock()
	if stopped {
		return nil
	}
	if rt.closing.Load() || m.lost && rt.groups.watches.any.Load() {
		rt.wakeMonitor() // that may have been the last task
	}
	m.owesWake = false
	rt.wakeIfNeeded()
	if m.wokeGuest && watching { // that goroutine may be queued for this thread, which is about to block in the poller
		m.wokeGuest = false
		runtime.Gosched()
	}
	if watching {
		return m.watch()
	}
	return atomics.Receive(m.wake)
}

// putIdleMachine needs rt.mu.
func (rt *Runtime) putIdleMachine(m *machine) {
	m.idleSince = rt.now()
	rt.idleMachines = append(rt.idleMachines, m)
}
