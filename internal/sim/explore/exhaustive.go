package explore

// Exhaustive visits, depth first, every schedule with at most Bound preemptions,
// and every outcome of every choice. The same value serves for all of them, with a
// call of Advance between one and the next.
//
// So that waiting loops end, a thread that yields lets the others go first, and
// picking it out of turn costs a preemption.
type Exhaustive struct {
	Bound int
	// Unsteady is set if a schedule did not offer the decisions that it had before.
	Unsteady bool

	path    []decision
	depth   int
	spent   int
	options []option
}

type decision struct {
	taken, of int
	choice    bool // and not a pick
}

type option struct{ index, cost int }

func (e *Exhaustive) decide(n int, choice bool) int {
	if e.depth == len(e.path) {
		e.path = append(e.path, decision{of: n, choice: choice})
	}
	d := e.path[e.depth]
	e.depth++
	e.Unsteady = e.Unsteady || d.of != n || d.choice != choice
	return d.taken % n
}

func (e *Exhaustive) choose(_ *Schedule, n int) int { return e.decide(n, true) }

func (e *Exhaustive) pick(s *Schedule) int {
	if len(s.runnable) == 1 || s.starved() {
		return 0
	}
	first, incumbent := s.fairPick(), s.incumbent()
	e.options = append(e.options[:0], option{index: first})
	for i, t := range s.runnable {
		cost := 0
		if incumbent >= 0 || t == s.current || t.Yields && i > 0 {
			cost = 1
		}
		if i != first && e.spent+cost <= e.Bound {
			e.options = append(e.options, option{i, cost})
		}
	}
	if len(e.options) == 1 {
		return first
	}
	o := e.options[e.decide(len(e.options), false)]
	e.spent += o.cost
	return o.index
}

// Choices returns those of the latest schedule, for a Script.
func (e *Exhaustive) Choices() []int {
	choices := []int{}
	for _, d := range e.path {
		if d.choice {
			choices = append(choices, d.taken)
		}
	}
	return choices
}

// Advance moves on to the next schedule, and reports whether there is one.
func (e *Exhaustive) Advance() bool {
	e.Unsteady = e.Unsteady || e.depth < len(e.path)
	e.path, e.depth, e.spent = e.path[:e.depth], 0, 0
	for last := len(e.path) - 1; last >= 0; last-- {
		if d := &e.path[last]; d.taken+1 < d.of {
			d.taken++
			e.path = e.path[:last+1]
			return true
		}
	}
	return false
}
