package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A task that makes no gmp call cannot be stopped. If its group has Preempt, and it overruns
// its slice while other work waits, its processor is handed off instead, and Go shares the
// cores between it and the machines.
//
// A task of such a group that computes with no processor is loose. It counts as one of the
// group's servers, so MaxProcs holds. And since Go knows nothing of weights, they are kept by
// holding back what would start. While loose tasks and busy processors fill the cores:
//
//   - A share gets a processor only if it has had less than one that is being served.
//   - Tasks that may overrun start some time apart. So a backlog waits in its queue, where it
//     can be shed, and not in Go's, where everything would be late.

func (g *Group) preempts() bool {
	return isWholeProgram() || g.inherits(func(l *Limits) bool { return l.Preempt })
}

// crowded reports whether the cores are full without the given number of processors, which
// the caller holds.
func (rt *Runtime) crowded(held int32) bool {
	loose := rt.fair.loose.Load()
	return loose > 0 && loose >= rt.idleCount.Load()+held
}

// entitled reports whether s may take a core from whoever has it.
func (c *choice) entitled(s *share) bool {
	if !c.crowded || s.forgiven && s.loose == 0 {
		return true
	}
	lv, alone := s.level, true
	for _, other := range lv.served {
		if other != s {
			if s.vtime <= other.vtime {
				return true
			}
			alone = false
		}
	}
	if !s.isOwn() && (lv.own.servers > 0 || s.up == nil && c.rt.servesRoot()) {
		return s.vtime <= lv.own.vtime
	}
	return alone
}

func (rt *Runtime) servesRoot() bool {
	for _, l := range rt.root.allLanes() {
		if l.p.serving.Load() == l {
			return true
		}
	}
	return false
}

func (c *choice) tooSoon(g *Group) bool {
	return c.crowded && g.lengthy && c.rt.now() < c.rt.fair.spacedUntil
}

// loosen counts a task of g as loose.
func (f *fairQueue) loosen(g *Group, now int64) {
	f.mu.Lock()
	defer f.unlock()
	loose, procs := f.loose.Load()+1, g.rt.procs.Load()
	f.loose.Publish(loose)
	f.spacedUntil = now + looseSpacing*int64(max(loose, procs))/int64(procs)
	g.lengthy = true
	for s := range g.path {
		s.loose++
	}
	f.addServer(g)
}

// tighten undoes loosen. The caller owes a wake.
func (f *fairQueue) tighten(g *Group) {
	f.mu.Lock()
	defer f.unlock()
	f.loose.Publish(f.loose.Load() - 1)
	for s := range g.path {
		s.loose--
		s.forgiven = s.forgiven && s.servers > 1
	}
	f.removeServer(g)
}

// retakeOverrun hands off one processor whose task has Preempt and has gone a slice without
// reading the clock. The caller knows that work is waiting.
func (rt *Runtime) retakeOverrun(now int64) {
	for _, p := range rt.processors() {
		if t := p.overrunner(now); t != nil {
			c := free
			if t.stack.Status() == engine.Unknown { // it may be in a system call
				c = oneThread
			}
			rt.handOff(p, t, c, trace.Overran)
			return
		}
	}
}

func (p *processor) overrunner(now int64) *Task {
	if l := p.serving.Load(); l == nil || !l.group.preempts() || !p.rt.cfg.Handoff {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if t := p.running; t != nil && now-p.now >= timeSlice && t.group.preempts() && !t.blocking() {
		return t
	}
	return nil
}

// makeRoom is for whoever has queued a task from outside. While every thread computes, Go may
// not run the monitor for tens of milliseconds, but it is running the caller.
func (rt *Runtime) makeRoom(g *Group) {
	if !rt.preemptive.Load() || rt.idleCount.Load() > 0 || g.limited() {
		return
	}
	now := rt.now()
	if next := rt.nextRoom.Load(); now >= next && rt.nextRoom.CompareAndSwap(next, now+visitInterval) && rt.hasWork() {
		rt.retakeOverrun(now)
	}
}
