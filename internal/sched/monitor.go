package sched

import (
	"context"
	"runtime"
	"runtime/pprof"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
)

// The monitor is a goroutine that does what machines cannot do for themselves:
// it hands off the processors of blocked ones, relieves stalled ones, retires
// idle ones and ends the runtime.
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
}

// A record is what the monitor remembers of a processor.
type record struct {
	progress  progress
	since     int64 // when that last changed
	blockedAt int64 // since when every look has found its task blocked, or 0
	polls     int
	refused   bool // a hand-off is waiting for the machine limit
	reported  bool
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

func (rt *Runtime) pokeMonitor() {
	select {
	case rt.poke <- struct{}{}:
	default:
	}
}

func (mon *monitor) run() {
	pprof.SetGoroutineLabels(context.Background())
	rt := mon.rt
	stopSummaries := rt.startSummaries()
	for !rt.closing.Load() || !rt.tryStop() {
		now := rt.now()
		mon.trim(now)
		if now-mon.lastHandoff > unsureTimeout {
			mon.unsure = unsureTimeout
		}
		lowerOverdue()
		polling := mon.inspect(now, true)
		rt.rouse()
		for tick := now + monitorTick; polling && now < tick; polling = mon.inspect(now, false) {
			runtime.Gosched()
			now = rt.now()
		}
		if !polling {
			mon.sleep(now)
		}
	}
	stopSummaries()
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
		*r = record{progress: seen, since: now, polls: r.polls}
	} else if seen.task != nil && now-r.since >= monitorTick {
		p.relieve()
	}
	p.mu.Unlock()
	if seen.task == nil {
		return
	}
	if mon.rt.cfg.Handoff && mon.rt.heldClock.Load() == nil {
		mon.handOffIfBlocked(p, r, now)
	}
	mon.reportStall(p, r, now)
}

// relieve lets other processors have what is queued behind a task that has not
// read the clock for a tick, and has it read the clock as soon as it can. The
// caller holds p.mu, and rouses.
func (p *processor) relieve() {
	p.owner.alarm.Publish(ringing)
	Overdue.Store(true)
	p.lane.demoteNext()
	p.lane.attended.Publish(0)
}

func (mon *monitor) handOffIfBlocked(p *processor, r *record, now int64) {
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
	wanted := mon.rt.hasWork() || p.nextIsFull()
	switch status {
	case engine.Waiting:
		if c = free; wanted {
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
		if moment = unsureTimeout; wanted {
			moment = mon.unsure
		}
	}
	if now-r.blockedAt < moment {
		return
	}
	r.polls = 0
	if r.refused = !mon.rt.handOff(p, t, c, trace.Noticed); !r.refused && wanted {
		r.polls = watchPolls
		mon.unsure, mon.lastHandoff = max(mon.unsure/2, unsureFloor), now
	}
}

func (p *processor) nextIsFull() bool {
	l := p.serving.Load()
	return l != nil && l.nextSeq.Load()%2 != 0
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
	if rt.stacks.wasted.Load() > 0 {
		stacks = rt.stacks.takeSpent()
	}
	if now >= mon.nextTrim {
		mon.nextTrim = now + retireAfter
		rt.threads.Store(int32(runtime.GOMAXPROCS(0)))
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
// waits until one is, or until there is something to retire.
func (mon *monitor) sleep(now int64) {
	rt := mon.rt
	rt.mu.Lock()
	rt.dozing = rt.heldProcs == 0 && rt.acquisitions == mon.acquisitions
	mon.acquisitions = rt.acquisitions
	wait := monitorTick
	if rt.dozing {
		wait = timers.Never
		if rt.hasSurplus() || rt.groups.anyClosed.Load() {
			wait = max(mon.nextTrim-now, retireAfter/10)
		}
	}
	rt.mu.Unlock()
	if wait == timers.Never {
		<-rt.poke // with no timer, so that Go can still detect a deadlock
		return
	}
	mon.timer.Reset(time.Duration(wait))
	select {
	case <-mon.timer.C:
	case <-rt.poke:
		mon.timer.Stop()
	}
}

// hasSurplus reports whether a trim may yet find a machine or a stack to retire.
// Those of parked and blocked tasks do not count. It needs rt.mu.
func (rt *Runtime) hasSurplus() bool {
	keepsStacks := func(p *processor) bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		return len(p.stacks) > 0
	}
	return rt.machines-len(rt.detached.machines) > 1 || rt.stacks.spare.Load() > 0 || rt.stacks.wasted.Load() > 0 ||
		slices.ContainsFunc(rt.processors(), keepsStacks)
}
