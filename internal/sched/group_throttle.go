package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A capped group earns an allowance of CPU time at the rate of its cap, and pauses when it
// has spent it. Pauses are short, because a paused task may hold something that others want.
// A debt that one pause cannot repay is carried over; see group_withhold.go.
//
// MaxProcs is a cap as well, of that many cores, since a task can compute without a processor.

// A ration is a group's standing under its cap. The fair queue's lock guards it.
type ration struct {
	allowance  float64
	earnedAt   int64
	indebtedAt int64 // 0 unless the group is indebted
	pausedAt   int64 // 0 unless it is paused
	pausedFor  int64 // in all
	pause      timers.Timer[expirer]
	deposit    int64 // the CPU time that its tasks have lately used after a hand-off, or 0 if none has been
}

// rate returns the cap, in cores, or 0 for none.
func (l *Limits) rate() float64 {
	if procs := float64(l.MaxProcs); procs > 0 && (l.MaxCPU == 0 || procs < l.MaxCPU) {
		return procs
	}
	return l.MaxCPU
}

// A spending is how CPU time was used.
type spending uint8

const (
	withProcessor spending = iota // and so within MaxProcs, however it is counted up
	withoutProcessor
)

func (g *Group) paused() bool { return g.ration.pausedAt != 0 }

// anyPaused reports whether g or an ancestor is.
func (f *fairQueue) anyPaused(g *Group) bool {
	if !g.limited() {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	for a := range g.lineage {
		if a.paused() {
			return true
		}
	}
	return false
}

// earn brings the allowance up to date. Time that is about to be spent has earned its part too.
func (g *Group) earn(now, spending int64) {
	r, rate := &g.ration, g.limits.Load().rate()
	r.allowance = min(r.allowance+rate*float64(max(now-r.earnedAt, 0)), rate*float64(capBurst+spending))
	r.earnedAt = max(now, r.earnedAt)
}

func (g *Group) spend(cpu, now int64, how spending) {
	r, limits := &g.ration, g.limits.Load()
	rate := limits.rate()
	if rate == 0 {
		return
	}
	g.earn(now, max(cpu, 0))
	due := float64(cpu)
	if how == withProcessor && rate != limits.MaxCPU {
		due = min(due, max(r.allowance, 0))
	}
	r.allowance -= due
	g.reviewDebt(now)
	if r.allowance < 0 && cpu > 0 && (limits.MaxCPU > 0 || g.unyielding.Load() == 0) {
		g.pauseFor(g.timeToRepay(), now)
	}
	g.updateAtLimit()
}

func (g *Group) timeToRepay() int64 {
	return int64(min(-g.ration.allowance/g.limits.Load().rate()+float64(minPause), float64(maxPause)))
}

// pauseFor must be followed by refile, unless g is being served.
func (g *Group) pauseFor(length, now int64) {
	if r := &g.ration; !g.paused() {
		r.pausedAt = now
		g.rt.tracer.Load().record(trace.Event{Kind: trace.Throttle, Aux: g.id, Arg: uint64(length)})
		g.rt.timers.Add(&r.pause, now+length)
	}
}

func (g *Group) claim() bool     { return true }
func (g *Group) fire(m *machine) { g.resume(m.rt.now()) }

// resume ends g's pause. The caller owes a wake.
func (g *Group) resume(now int64) {
	f, r := &g.rt.fair, &g.ration
	f.mu.Lock()
	defer f.unlock()
	r.pausedFor += now - r.pausedAt
	r.pausedAt = 0
	g.earn(now, 0)
	g.reviewDebt(now)
	f.refile(g)
}

// repay counts against g's caps the time that its task ran in the root group. The
// next charge starts the pause.
func (f *fairQueue) repay(g *Group, borrowed use) {
	root := g.rt.root
	g.cpu.Add(borrowed.cpu)
	root.cpu.Add(-borrowed.cpu)
	f.mu.Lock()
	defer f.mu.Unlock()
	for a := range g.lineage {
		if a.limits.Load().MaxCPU > 0 {
			a.ration.allowance -= float64(borrowed.cpu)
		}
	}
	g.repaid += borrowed.ran
	root.repaid -= borrowed.ran
}

// A task that has been handed off may go on to compute, and in one turn a group can start
// hundreds before the first is billed. So under a cap each pays a deposit, of what such tasks
// have lately used, up to a slice. What it does not use is refunded when it returns, or has
// waited for long.

// nearestCap returns g or the ancestor that has one, or nil.
func (g *Group) nearestCap() *Group {
	for a := range g.lineage {
		if a.limits.Load().rate() > 0 {
			return a
		}
	}
	return nil
}

func (f *fairQueue) takeDeposit(g *Group, now int64) (deposit int64) {
	capped := g.nearestCap()
	if capped == nil {
		return 0
	}
	f.mu.Lock()
	defer f.unlock()
	if deposit = capped.ration.deposit; deposit == 0 {
		deposit = firstDeposit
	}
	f.charge(g, deposit, now, withoutProcessor)
	f.refile(g)
	return deposit
}

// returnDeposit is for a task that has used the given CPU time in all.
func (f *fairQueue) returnDeposit(g *Group, deposit, used, now int64) {
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, min(used-deposit, 0), now, withoutProcessor)
	f.refile(g)
	if capped := g.nearestCap(); capped != nil {
		r := &capped.ration
		if r.deposit == 0 {
			r.deposit = min(used, timeSlice)
		}
		r.deposit = min(max(r.deposit+(used-r.deposit)/depositMemory, 1), timeSlice)
	}
}
