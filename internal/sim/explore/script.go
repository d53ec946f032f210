package explore

import "slices"

// A Script follows given turns as far as they can be followed, and is then fair:
// a thread runs until it blocks, yields or has had a slice, and the one that has
// waited longest goes next. The empty Script is the fair schedule.
type Script struct {
	Turns []Turn
	// Choices, if not nil, takes the place of the seed. Zeros follow it.
	Choices []int
	// Then, if not nil, picks in place of fairness.
	Then Strategy

	turn, taken, chosen int
}

func (c *Script) pick(s *Schedule) int {
	for ; c.turn < len(c.Turns); c.turn, c.taken = c.turn+1, 0 {
		turn := c.Turns[c.turn]
		i := slices.IndexFunc(s.runnable, func(t *Thread) bool { return t.ID == turn.Thread })
		if i >= 0 && c.taken < turn.Steps {
			c.taken++
			return i
		}
	}
	if c.Then != nil {
		return s.sample(c.Then)
	}
	return s.fairPick()
}

func (c *Script) choose(s *Schedule, n int) int {
	if c.Choices == nil {
		return seededChoices{}.choose(s, n)
	}
	if c.chosen++; c.chosen > len(c.Choices) {
		return 0
	}
	return c.Choices[c.chosen-1] % n
}
