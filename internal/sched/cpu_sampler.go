package sched

import (
	"runtime/metrics"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A cpuSampler is the monitor's part in accounting: once a tick it reads the gauges of the
// long stretches, and estimates what goroutines that are not the runtime's have used.
type cpuSampler struct {
	sampledAt int64
	hand      int // the next detached machine
	foreign   int // busy goroutines at the last tick
	counts    [2]metrics.Sample
}

func (s *cpuSampler) sample(rt *Runtime, now int64) {
	if now-s.sampledAt < monitorTick/2 || rt.heldClock.Load() != nil {
		return
	}
	var ours demand
	s.sampleDetached(rt, now, &ours)
	s.sampleAttached(rt, now, &ours)
	s.estimateForeign(rt, ours, now-s.sampledAt)
	s.sampledAt = now
	rt.ledger.reconcile(now, reconcileInterval)
}

// wake is for when the monitor has slept through a time in which the runtime was idle.
func (s *cpuSampler) wake(rt *Runtime, now int64) {
	s.sampledAt, s.foreign = now, 0
	rt.ledger.skip(now)
}

// A demand is a count of the goroutines that have a thread, and of those that want one.
type demand struct{ running, runnable int }

func (d *demand) add(seen engine.Activity) {
	switch seen {
	case engine.Computing:
		d.running++
	case engine.Displaced, engine.Woken:
		d.runnable++
	}
}

func (s *cpuSampler) sampleAttached(rt *Runtime, now int64, ours *demand) {
	for _, p := range rt.processors() {
		var g *Group
		var cpu int64
		p.mu.Lock()
		if t := p.running; t != nil {
			g, cpu = t.group, p.sample(now)
			ours.add(t.stack.Look().Activity)
		} else if p.owner != nil {
			ours.running++
		}
		seen := p.gauge.last
		p.mu.Unlock()
		if cpu > 0 || g != nil && (seen == engine.Resting || seen == engine.Unsure) {
			g.duty.note(seen)
			rt.fair.bill(g, cpu, now, withProcessor)
		}
	}
}

func (s *cpuSampler) sampleDetached(rt *Runtime, now int64, ours *demand) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	all := rt.detached.machines
	for range min(len(all), sampleWidth) {
		s.hand = (s.hand + 1) % len(all)
		d := &all[s.hand].detachment
		if ran := d.read(now, byOutsider); ran {
			d.group.duty.note(d.gauge.last)
			d.task.endQuota()
			rt.detached.activeAt = now
		}
		d.follow(d.gauge.last, now)
		if d.deposit > 0 && now-d.since >= minPause {
			d.returnDeposit(now)
		}
		ours.add(d.gauge.last)
	}
}

// estimateForeign counts the threads that run other goroutines. The monitor's own, which it
// has just taken, is supposed to be like the rest. Go wakes the monitor together with other
// goroutines, so it is sure of no more than were busy at the last tick too. The rest it has only
// glimpsed, which is enough to keep their time from being put down to doubtful time.
func (s *cpuSampler) estimateForeign(rt *Runtime, ours demand, elapsed int64) {
	if !engine.Fast() { // it cannot tell which are ours
		return
	}
	s.counts[0].Name, s.counts[1].Name = "/sched/goroutines/running:goroutines", "/sched/goroutines/runnable:goroutines"
	metrics.Read(s.counts[:])
	const monitor = 1
	running := max(int(s.counts[0].Value.Uint64())-monitor-ours.running, 0)
	runnable := max(int(s.counts[1].Value.Uint64())-ours.runnable, 0)
	cores := float64(running)
	if others := int(rt.goMaxProcs.Load()) - monitor; others == 0 {
		cores = float64(runnable) / float64(max(runnable+ours.runnable, 1))
	} else if runnable+ours.runnable > 0 {
		cores += float64(running) / float64(others)
	}
	steady := min(cores, float64(s.foreign))
	rt.ledger.foreign.Add(int64(steady * float64(elapsed)))
	rt.ledger.glimpsed.Add(int64((cores - steady) * float64(elapsed)))
	s.foreign = running + runnable
}

// interval returns how long the monitor may sleep for the sake of detached tasks alone: longer
// as they stay quiet. It needs rt.mu. Where only the root group has them there is no limit to
// keep, so in the end it need not wake at all, and Go can detect a deadlock.
func (s *cpuSampler) interval(rt *Runtime, now int64) (wait int64, needed bool) {
	detached, quiet := len(rt.detached.machines), now-rt.detached.activeAt
	needed = detached > int(rt.root.blocked.Load()) || detached > 0 && quiet < retireAfter
	return min(max(quiet/sampleBackoff, monitorTick), maxSampleInterval), needed && rt.heldClock.Load() == nil
}
