package stage

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// On a lasting stage under -race, each actor has a context of the detector's: see package race.

func (s *Stage) hasContexts() bool { return race.HasContexts() && s.Lasting() }

// startContext is for a new actor.
func (s *Stage) startContext(a *Actor) {
	a.context = race.Start(a.Creator().PC + 1)
	body := a.Fn
	a.Fn = func() {
		t := sched.Current()
		t.BeginContext(a.context)
		defer race.AsScheduler()
		body()
	}
}

func (s *Stage) endContext(a *Actor) {
	was := race.Become(a.context)
	if race.Release(&s.everything); a.Bubble != nil {
		race.Release(&a.Bubble.edge)
	}
	race.Leave(was)
	race.End(a.context)
}

func (s *Stage) beforeStep(a *Actor) {
	s.stepper.UseContexts()
	s.orderStep(a)
	race.SetRunning(a.context)
}

func (s *Stage) afterStep(a *Actor) {
	race.SetRunning(0)
	s.orderStep(a)
	s.CheckRaces(a)
}

func (s *Stage) orderStep(a *Actor) {
	if !s.Ordered || a.Aside {
		return
	}
	defer race.Leave(race.Become(a.context))
	race.Acquire(&s.everything)
	race.Release(&s.everything)
}

// UseOwnContext makes that of the calling actor its goroutine's own. It follows sched.Task.HandOver.
//
//gmp:keepcontext
func (s *Stage) UseOwnContext() {
	if s.hasContexts() {
		s.current.context = race.Current()
		sched.Current().BeginContext(s.current.context)
		race.SetRunning(s.current.context)
	}
}

// FollowAll orders the caller, which is the director or an actor, after all that any actor has done.
func (s *Stage) FollowAll() { s.follow(nil) }

// follow is FollowAll for the actors of a bubble, unless that is nil.
func (s *Stage) follow(b *Bubble) {
	if !s.hasContexts() {
		return
	}
	edge := &s.everything
	if b != nil {
		edge = &b.edge
	}
	defer race.Leave(race.AsTask())
	for a := range s.Live {
		if !a.Aside && (b == nil || a.Bubble == b) {
			was := race.Become(a.context)
			race.Release(edge)
			race.Leave(was)
		}
	}
	race.Acquire(edge)
}
