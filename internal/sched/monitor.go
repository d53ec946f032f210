package sched

import (
	"context"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
)

// The monitor is a goroutine that does what machines cannot do for themselves:
// it retakes the processors of blocked ones, interrupts overdue ones, bills those that read no
// clock, looks after the holders of locks, retires idle machines and ends the runtime.
//
// It ticks while any processor is held. Around a blocked task it also polls, by
// yielding: Go runs it as soon as the next task blocks, so a run of hand-offs
// takes microseconds each and not a tick.
type monitor struct {
	rt      *Runtime
	timer   *time.Timer
	records []record // by processor

	unsure       int64 // the current timeout for tasks of Unknown status
	lastHandoff  int64
	acquisitions uint64
	nextTrim     int64
	retiring     chan struct{} // closed unless stacks are being retired
	stalls       stallLog
	cpu          cpuSampler
	inheritance  inheritance
}

// A record is what the monitor remembers of a processor.
type record struct {
	progress  progress
	since     int64 // when that last changed
	blockedAt int64 // since when every look has found its task blocked, or 0
	polls     int   // how many more times to look without sleeping
	refused   bool  // a hand-off is waiting for the machine limit
	reported  bool  // as a stall
}

// Progress changes whenever a processor switches tasks or reads the clock.
type progress struct {
	task     *Task
	switches uint64
	clock    int64
}

func newMonitor(rt *Runtime) *monitor {
	mon := &monitor{rt: rt, timer: time.NewTimer(0), unsure: unsureTimeout, retiring: make(chan struct{})}
	close(mon.retiring)
	return mon
}

func (rt *Runtime) wakeMonitor() { atomics.TrySend(rt.monitorWake, struct{}{}) }

func (mon *monitor) run() {
	pprof.SetGoroutineLabels(context.Background())
	rt := mon.rt
	stopSummaries := rt.startSummaries()
	mon.cpu.wake(rt, rt.now())
	for {
		stopped := rt.closing.Load() && rt.tryStop()
		if stopped {
			break
		}
		now := rt.now()
		rt.followGOMAXPROCS()
		mon.trim(now)
		if now-mon.lastHandoff > unsureTimeout {
			mon.unsure = unsureTimeout
		}
		if usesChecks() && (rt.idleCount.Load() == 0 || rt.overcommitted()) {
			program.keepPulse()
		}
		mon.cpu.sample(rt, now)
		polling := mon.inspect(now, true)
		mon.preempt(now)
		mon.inheritance.review(rt, now)
		rt.groups.notifyIdle()
		rt.wakeIfNeeded()
		for tick := now + monitorTick; polling && now < tick; polling = mon.inspect(now, false) {
			runtime.Gosched()
			now = rt.now()
		}
		if !polling {
			mon.sleep(now)
		}
	}
	rt.groups.notifyIdle()
	rt.stopStep.Store(int32(AwaitingLogger))
	stopSummaries()
	rt.stopStep.Store(int32(AwaitingMachines))
	<-mon.retiring
	rt.finishStop()
}

// inspect looks at every processor, or at those being polled, and reports
// whether any still is.
func (mon *monitor) inspect(now int64, all bool) (polling bool) {
	for i, p := range mon.rt.processors() {
		if i == len(mon.records) {
			mon.records = append(mon.records, record{})
		}
		r := &mon.records[i]
		if all || r.polls > 0 {
			r.polls = max(r.polls-1, 0)
			mon.inspectOne(p, r, now)
		}
		polling = polling || r.polls > 0
	}
	return polling
}

func (mon *monitor) inspectOne(p *processor, r *record, now int64) {
	p.mu.Lock()
	var seen progress
	if p.running != nil {
		seen = progress{p.running, p.lane.counts.Switches, p.now}
	}
	if seen != r.progress {
		if r.reported {
			p.traceLocked(trace.Event{Kind: trace.Unstall})
		}
		*r = record{progress: seen, since: now, polls: r.polls}
	} else if seen.task != nil && now-r.since >= monitorTick {
		p.flagOverdue()
	}
	p.mu.Unlock()
	if seen.task == nil {
		return
	}
	if mon.rt.cfg.Handoff && mon.rt.heldClock.Load() == nil {
		mon.retake(p, r, now)
	}
	mon.reportStall(p, r, now)
}

// flagOverdue is for a task that has not read the clock for a tick. It has the task do so
// at its next scheduling point, and lets other processors adopt what is queued behind it.
// The caller holds p.mu, and owes a wake.
func (p *processor) flagOverdue() {
	p.owner.interrupt.Publish(raised)
	p.running.endQuota()
	makeChecksDue()
	p.lane.demoteNext()
	p.lane.served.Publish(0)
}

// retake hands p off if its task has been blocked for long enough. How long that is depends
// on what it is blocked in, and on whether other tasks want the processor.
func (mon *monitor) retake(p *processor, r *record, now int64) {
	t := r.progress.task
	status := t.stack.Status()
	if status == engine.Running {
		r.blockedAt = 0
		return
	}
	if r.blockedAt == 0 {
		r.blockedAt = now
		if status == engine.Syscall {
			r.polls = watchPolls
		}
	}
	// With nothing waiting, the only gain is that the monitor can sleep.
	moment, c := int64(monitorTick), oneThread
	wanted := mon.rt.hasWork() || p.holdsWorkBack()
	switch status {
	case engine.Waiting:
		c = free
		if wanted {
			moment = 0
		}
	case engine.Syscall:
		if wanted {
			moment = syscallMoment
		} else {
			r.polls = 0
		}
	case engine.Paused:
		moment, c = unsureTimeout, free
	case engine.Unknown:
		moment = unsureTimeout
		if wanted {
			moment = mon.unsure
		}
	}
	if now-r.blockedAt < moment {
		return
	}
	r.polls = 0
	r.refused = !mon.rt.handOff(p, t, c, trace.Noticed)
	if !r.refused && wanted { // the next task may well block too
		r.polls = watchPolls
		mon.unsure, mon.lastHandoff = max(mon.unsure/2, unsureFloor), now
	}
}

// holdsWorkBack reports whether there is work that only a hand-off of p would let run: in its
// next slot, or in a group whose place under MaxProcs it has.
func (p *processor) holdsWorkBack() bool {
	l := p.serving.Load()
	if l == nil {
		return false
	}
	return l.nextSeq.Load()%2 != 0 || l.group.limited() && (l.group.showsWork(nil) || p.rt.fair.contested())
}

// preempt makes room for work that waits behind tasks with Preempt. Timers and sockets count,
// since only a processor can find that they are ready.
func (mon *monitor) preempt(now int64) {
	rt := mon.rt
	if !rt.preemptive.Load() || rt.idleCount.Load() > 0 || rt.heldClock.Load() != nil {
		return
	}
	if rt.hasWork() || rt.earliestTimer() < now+unsureTimeout || rt.hasSockets() {
		rt.retakeOverrun(now)
	}
}

// trim retires what has gone unused. Stacks take a while, so they are retired
// on another goroutine.
func (mon *monitor) trim(now int64) {
	rt := mon.rt
	select {
	case <-mon.retiring:
	default:
		return
	}
	var stacks []*Task
	if rt.stacks.spentCount.Load() > 0 {
		stacks = rt.stacks.takeSpent()
	}
	if now >= mon.nextTrim {
		mon.nextTrim = now + retireAfter
		rt.retireMachines(now - retireAfter)
		rt.removeClosedGroups()
		stacks = append(stacks, rt.unwantedStacks()...)
	}
	if len(stacks) > 0 {
		done := make(chan struct{})
		mon.retiring = done
		go func() {
			defer close(done)
			rt.retireStacks(stacks)
		}()
	}
}

// sleep waits for a tick. If no processor has been held since the last one, it
// waits until one is, or until there is something to retire or to bill.
func (mon *monitor) sleep(now int64) {
	rt := mon.rt
	rt.mu.Lock()
	rt.monitorAsleep = rt.heldProcs == 0 && rt.acquisitions == mon.acquisitions
	mon.acquisitions = rt.acquisitions
	wait, asleep, idle := monitorTick, rt.monitorAsleep, false
	if asleep {
		wait, idle = timers.Never, len(rt.detached.machines) == 0
		if rt.hasSurplus() || rt.groups.anyClosed.Load() {
			wait = max(mon.nextTrim-now, retireAfter/10)
		}
		if interval, needed := mon.cpu.interval(rt, now); needed {
			wait = min(wait, interval)
		}
	}
	rt.mu.Unlock()
	if asleep {
		rt.groups.notifyIdle() // the last task may have ended since the last look
	}
	if idle {
		rt.ledger.reconcile(now, 0)
		defer func() { mon.cpu.wake(rt, rt.now()) }()
	}
	if wait == timers.Never {
		atomics.Receive(rt.monitorWake) // with no timer, so that Go can still detect a deadlock
		return
	}
	atomics.ReceiveWithin(rt.monitorWake, time.Duration(wait), mon.timer)
}

// hasSurplus reports whether a trim may yet find a machine or a stack to retire.
// Those of parked and blocked tasks do not count. It needs rt.mu.
func (rt *Runtime) hasSurplus() bool {
	keepsStacks := func(p *processor) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.stacks) > 0
	}
	return rt.machines-len(rt.detached.machines) > 1 || rt.stacks.idleCount.Load() > 0 || rt.stacks.spentCount.Load() > 0 ||
		slices.ContainsFunc(rt.processors(), keepsStacks)
}
