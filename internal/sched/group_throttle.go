package sched

import "github.com/gmp/gmp/internal/observe/trace"

// A capped group earns an allowance of running time at the rate of its cap, and
// pauses when it has spent it. Pauses are short, because a paused task may hold
// something that others want. A debt that one pause cannot repay is carried over.

// spend needs the fair queue's lock, and a caller that is serving g.
func (g *Group) spend(ran, now int64) {
	s := &g.share
	rate := s.limits.MaxCPU
	earned := rate * float64(max(now-s.earnedAt, 0))
	s.allowance = max(min(s.allowance+earned, rate*float64(capBurst+ran))-float64(ran), -float64(maxDebt))
	s.earnedAt = max(now, s.earnedAt)
	if s.allowance < 0 && s.pausedAt == 0 {
		s.pausedAt = now
		length := min(-s.allowance/rate+float64(minPause), float64(maxPause))
		g.rt.tracer.Load().record(trace.Event{Kind: trace.Throttle, Aux: g.id, Arg: uint64(length)})
		g.rt.timers.Add(&s.pause, now+int64(length))
	}
	g.updateAtLimit()
}

func (g *Group) claim() bool     { return true }
func (g *Group) fire(m *machine) { g.resume(m.rt.now()) }

// resume ends g's pause. The caller owes a wake.
func (g *Group) resume(now int64) {
	f, s := &g.rt.fair, &g.share
	f.mu.Lock()
	defer f.unlock()
	s.pausedFor += now - s.pausedAt
	s.pausedAt = 0
	if s.limits.MaxCPU > 0 {
		s.allowance += s.limits.MaxCPU * float64(max(now-s.earnedAt, 0))
		s.earnedAt = max(now, s.earnedAt)
	}
	g.updateAtLimit()
	if s.servers == 0 {
		f.relist(g)
	}
}

// repay counts against g's cap time that its task ran in the root group. The
// next charge starts the pause.
func (f *fairQueue) repay(g *Group, ran int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	g.share.allowance -= float64(ran)
	g.share.repaid += ran
	g.rt.root.share.repaid -= ran
}

// SetLimits takes effect within a turn, given a scheduling point.
func (g *Group) SetLimits(limits Limits) {
	f, s := &g.rt.fair, &g.share
	f.mu.Lock()
	recapped := limits.MaxCPU != s.limits.MaxCPU
	s.limits = limits
	if recapped {
		s.allowance = 0
		g.capped.Store(limits.MaxCPU > 0)
	}
	g.updateAtLimit()
	wasPaused := recapped && s.pause.Remove()
	f.unlock()
	if wasPaused {
		g.resume(g.rt.now())
	}
	g.rt.wakeIfNeeded()
}
