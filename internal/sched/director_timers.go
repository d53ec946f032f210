package sched

import (
	"math"

	"github.com/gmp/gmp/internal/sched/timers"
)

// A TimerSet keeps some of a Stepper's timers apart, so that they can have a clock of their
// own, or be dropped together. Nil stands for the Stepper's own.
type TimerSet struct{ heap timers.Heap[expirer] }

// UseTimers says where the steps from now on set their timers.
func (s *Stepper) UseTimers(set *TimerSet) {
	p := s.m.p
	if p.arming = &p.timers; set != nil {
		p.arming = &set.heap
	}
}

// NextTimer returns when the earliest timer of a set is due, or timers.Never.
func (s *Stepper) NextTimer(set *TimerSet) int64 {
	if set == nil {
		return s.m.rt.earliestTimer()
	}
	return set.heap.Earliest()
}

// KeepTimers makes those of a set the Stepper's own.
func (s *Stepper) KeepTimers(set *TimerSet) { set.heap.MoveTo(&s.m.p.timers) }

// FireTimers tells the director of the tasks that the timers of a set wake or start by now.
func (s *Stepper) FireTimers(set *TimerSet, now int64) {
	if set != nil {
		set.heap.Expire(now, math.MaxInt32, s.fire)
		return
	}
	s.m.p.timers.Expire(now, math.MaxInt32, s.fire)
	s.m.rt.timers.Expire(now, math.MaxInt32, s.fire)
}

func (s *Stepper) fire(x expirer, _ int64) {
	switch x := x.(type) {
	case *Task:
		if x.claim() {
			s.m.rt.director.Readied(x.ticket, DirectorTicket)
		}
	case *Callback:
		s.startCallback(x)
	}
}

func (s *Stepper) startCallback(c *Callback) {
	defer c.countArmed(-1)
	switch g := c.Group; {
	case g == s.m.rt.root:
		g.rt.director.Spawned(NewTask{Fn: c.Fn, Timer: c}, DirectorTicket)
	case g.rt.hasStopped():
		s.m.rt.director.Spawned(NewTask{Fn: c.callNatively, Timer: c}, DirectorTicket)
	default:
		g.spawnDirected(NewTask{Fn: c.Fn, Timer: c}, DirectorTicket)
	}
}
