package stage

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Program is the actors that stand for one process on a host, and can be killed together.
type Program struct {
	Name   string
	killed bool
}

// GoIn is a go statement of the calling actor, for a task of p.
func (s *Stage) GoIn(p *Program, f func()) {
	t := sched.Enter(sched.OpSpawn, nil)
	s.NoteSpawn(t)
	s.lineage.Program = p
	t.Spawn(f)
	s.lineage.Program = s.current.Program
}

// Join makes the calling actor, which a timer has started, one of p's. It fails if p has been killed.
func (s *Stage) Join(p *Program) (ok bool) {
	s.current.Program, s.lineage.Program = p, p
	return !p.killed
}

// Kill stops p's actors, with no deferred call, and waits until they have. Since programs share package
// variables, one that holds a lock goes on until it has let go, or waits for something else.
func (s *Stage) Kill(p *Program) {
	sched.Enter(sched.OpCheckpoint, nil)
	p.killed = true
	stopped := func() bool {
		return !slices.ContainsFunc(s.slots, func(a *Actor) bool { return a != nil && a.Program == p && a.State != Waiting })
	}
	if !stopped() {
		s.AwaitCondition(sched.OpJoin, timers.Never, stopped)
	}
}

// isDead reports whether a, which could take a step, must not.
func (a *Actor) isDead() bool {
	return a.Program != nil && a.Program.killed && !a.doomed && (a.locks <= 0 || a.State == Woken && !a.Op.Locks())
}

// countLocks comes before a step.
func (a *Actor) countLocks() {
	if a.State == AtPoint && a.Op.Locks() {
		a.locks++
	} else if a.State == AtPoint && (a.Op == sched.OpUnlock || a.Op == sched.OpRUnlock) {
		a.locks--
	}
}
