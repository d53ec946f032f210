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
	ours := s.sampleAttached(rt, now) + s.sampleDetached(rt, now)
	s.estimateForeign(rt, ours, now-s.sampledAt)
	s.sampledAt = now
	rt.ledger.reconcile(now, reconcileInterval)
}

// wake is for when the monitor has slept through a time in which the runtime was idle.
func (s *cpuSampler) wake(rt *Runtime, now int64) {
	s.sampledAt, s.foreign = now, 0
	rt.ledger.skip(now)
}

// sampleAttached returns how many machines with processors want a core.
func (s *cpuSampler) sampleAttached(rt *Runtime, now int64) (busy int) {
	for _, p := range rt.processors() {
		var g *Group
		var cpu int64
		p.mu.Lock()
		if t := p.running; t != nil {
			g, cpu = t.group, p.sample(now)
		}
		owned, seen := p.owner != nil, p.gauge.last
		p.mu.Unlock()
		if owned && seen != engine.Resting && seen != engine.Unsure {
			busy++
		}
		if cpu > 0 || g != nil && seen == engine.Resting {
			g.duty.note(seen)
			rt.fair.bill(g, cpu, now, withProcessor)
		}
	}
	return busy
}

// sampleDetached returns how many detached tasks want a core.
func (s *cpuSampler) sampleDetached(rt *Runtime, now int64) (busy int) {
	rt.mu.Lock()
	defer rt.mu.Unlock()
	all := rt.detached.machines
	for range min(len(all), sampleWidth) {
		s.hand = (s.hand + 1) % len(all)
		d := &all[s.hand].detachment
		if ran := d.read(now, byOutsider); ran {
			d.group.duty.note(d.gauge.last)
			rt.detached.activeAt = now
		}
		d.follow(d.gauge.last, now)
		if d.gauge.last == engine.Woken {
			busy++
		}
	}
	return busy + int(rt.detached.computing.Load())
}

// estimateForeign believes only in goroutines that were busy at two ticks in a row. Go wakes
// the monitor together with others, so at one it sees too many.
func (s *cpuSampler) estimateForeign(rt *Runtime, ours int, elapsed int64) {
	if !engine.Fast() { // it cannot tell which are ours
		return
	}
	s.counts[0].Name, s.counts[1].Name = "/sched/goroutines/running:goroutines", "/sched/goroutines/runnable:goroutines"
	metrics.Read(s.counts[:])
	const monitor = 1
	foreign := max(int(s.counts[0].Value.Uint64()+s.counts[1].Value.Uint64())-monitor-ours, 0)
	steady := min(foreign, s.foreign)
	if s.foreign = foreign; steady > 0 {
		cores := float64(steady) * min(float64(rt.goMaxProcs.Load())/float64(steady+ours), 1)
		rt.ledger.foreign.Add(int64(cores * float64(elapsed)))
	}
}

// interval returns how long the monitor may sleep for the sake of detached tasks alone: longer
// as they stay quiet. It needs rt.mu. Where only the root group has them there is no limit to
// keep, so in the end it need not wake at all, and Go can detect a deadlock.
func (s *cpuSampler) interval(rt *Runtime, now int64) (wait int64, needed bool) {
	detached, quiet := len(rt.detached.machines), now-rt.detached.activeAt
	needed = detached > int(rt.root.blocked.Load()) || detached > 0 && quiet < retireAfter
	return min(max(quiet/sampleBackoff, monitorTick), maxSampleInterval), needed && rt.heldClock.Load() == nil
}
