package sched

import (
	"runtime"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// retireMachines ends the machines that have been idle since the given time.
func (rt *Runtime) retireMachines(idleSince int64) {
	rt.mu.Lock()
	n := 0
	for n < len(rt.idleMachines) && rt.idleMachines[n].idleSince <= idleSince {
		n++
	}
	old := rt.idleMachines[:n]
	rt.idleMachines = slices.Clone(rt.idleMachines[n:])
	rt.mu.Unlock()
	for _, m := range old {
		atomics.Send(m.wake, nil)
	}
}

// unwantedStacks removes from the pool the stacks that have not been needed
// since the last call. Those of idle processors then join the pool.
func (rt *Runtime) unwantedStacks() []*Task {
	s := &rt.stacks
	s.mu.Lock()
	unwanted := s.idle[:s.unused]
	s.idle = slices.Clone(s.idle[s.unused:])
	s.unlock()
	for _, p := range rt.processors() {
		p.mu.Lock()
		if p.owner == nil && len(p.stacks) > 0 {
			p.shedStacks(len(p.stacks))
		}
		p.mu.Unlock()
	}
	s.mu.Lock()
	s.unused = len(s.idle)
	s.unlock()
	return unwanted
}

func (s *stackPool) takeSpent() []*Task {
	s.mu.Lock()
	defer s.unlock()
	spent := s.spent
	s.spent = nil
	return spent
}

// retireAllStacks is for a runtime that has no tasks.
func (rt *Runtime) retireAllStacks() {
	stacks := rt.unwantedStacks() // and this leaves all the rest in the pool, unused
	rt.retireStacks(slices.Concat(stacks, rt.unwantedStacks(), rt.stacks.takeSpent()))
}

// retireStacks ends the goroutines of stacks that are in no pool. Only one call
// may be under way.
func (rt *Runtime) retireStacks(stacks []*Task) {
	for len(stacks) > 0 {
		var r engine.Retirement
		var later []*Task
		n := min(len(stacks), retireBatch)
		rt.stopTheWorld(func() {
			for _, t := range stacks[:n] {
				if !r.Add(&t.stack) { // it or its bystander is in the middle of a switch
					later = append(later, t)
				}
			}
		})
		r.Run()
		rt.stacks.live.Add(int64(len(later) - n))
		clear(stacks[:n])
		stacks = append(stacks[n:], later...)
		runtime.Gosched()
	}
}
