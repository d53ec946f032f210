package explore

import "slices"

// RandomWalk picks uniformly at every step. It is good at races between steps
// that are close together.
type RandomWalk struct{ seededChoices }

func (RandomWalk) pick(s *Schedule) int { return s.chance(len(s.runnable)) }

// PCT is probabilistic concurrency testing (Burckhardt and others, 2010). Threads
// get random priorities, the highest always runs, and at a few random steps the
// running thread drops to the bottom. It is good at bugs that need one thread to
// fall far behind.
type PCT struct {
	Horizon int // about how many steps a schedule has or, if it is in parts, each of those
	InParts bool
	seededChoices

	drops       []int
	bottom, top int64
}

const maxDrops = 3

func (p *PCT) pick(s *Schedule) int {
	first := s.Steps == 0 || p.top == 0 // it may take over from a Script
	if first {
		p.bottom, p.top = 0, maxPriority
	}
	if t := s.current; t != nil && (slices.Contains(p.drops, s.Steps) || t.Yields) {
		p.bottom--
		t.priority = p.bottom
	}
	if horizon := max(p.Horizon, 1); first || p.InParts && s.Steps%horizon == 0 {
		p.drops = p.drops[:0]
		for range s.chance(maxDrops + 1) {
			p.drops = append(p.drops, s.Steps+1+s.chance(horizon))
		}
	}
	if s.starved() {
		p.top++
		s.runnable[0].priority = p.top
	}
	return s.highest()
}

const maxPriority = 1 << 30

// highest first gives a random priority to each runnable thread that has none.
func (s *Schedule) highest() (best int) {
	for i, t := range s.runnable {
		if t.priority == 0 {
			t.priority = 1 + int64(s.chance(maxPriority))
		}
		if t.priority > s.runnable[best].priority {
			best = i
		}
	}
	return best
}

// POS is partial-order sampling (Yuan, Yang and Gu, 2018). Each pending step has a
// random priority, drawn again only when a step on the same object is taken. So it
// wastes few schedules on reordering steps that do not affect each other.
type POS struct{ seededChoices }

func (POS) pick(s *Schedule) int {
	best := s.highest()
	if s.starved() {
		best = 0
	}
	chosen := s.runnable[best]
	for _, t := range s.runnable {
		if t.Object == chosen.Object {
			t.priority = 0
		}
	}
	return best
}
