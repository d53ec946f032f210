package explore

import "slices"

// Shrink looks for turns with the same result as the given ones, and fewer
// preemptions or, failing that, fewer turns. try runs a Script, and returns the
// turns that were really taken and whether the result was the same. It is called
// at most budget times.
func Shrink(turns []Turn, budget int, try func([]Turn) ([]Turn, bool)) []Turn {
	reserve := budget / 2 // for the edits, which are surer
	improves := func(script []Turn) bool {
		if budget--; budget < 0 {
			return false
		}
		taken, same := try(script)
		fewer := Preemptions(turns) - Preemptions(taken)
		if same && (fewer > 0 || fewer == 0 && len(taken) < len(turns)) {
			turns = slices.Clone(taken)
			return true
		}
		return false
	}
	for improved := true; improved && budget > 0; {
		improved = false
		for keep := 0; keep < len(turns) && !improved; keep += 1 + keep/8 {
			improved = improves(turns[:keep])
		}
		for i := len(turns) - 2; i >= 0 && !improved && Preemptions(turns) > 1 && budget > reserve; i-- {
			improved = slices.ContainsFunc(soleSwitches(turns, i), improves)
		}
		for i := 0; i < len(turns) && budget > 0; i++ {
			for i < len(turns) && slices.ContainsFunc(edits(turns, i), improves) {
				improved = true
			}
		}
	}
	return turns
}

// mostWaits bounds how many of a thread's steps may have been only the ends of waits.
const mostWaits = 12

// soleSwitches returns scripts in which the thread of turn i gets in one turn to where that was preempted. With no other
// thread in its way it may take fewer steps, since it waits less. Joining turns one pair at a time would not find that.
func soleSwitches(turns []Turn, i int) (scripts [][]Turn) {
	if !turns[i].Preempted {
		return nil
	}
	thread, steps, waits := turns[i].Thread, 0, 0
	for _, turn := range turns[:i+1] {
		if turn.Thread == thread {
			if steps += turn.Steps; !turn.Preempted {
				waits++
			}
		}
	}
	before := turns[:slices.IndexFunc(turns, func(t Turn) bool { return t.Thread == thread })]
	for saved := range min(waits+1, mostWaits, steps) {
		scripts = append(scripts, slices.Concat(before, []Turn{{Thread: thread, Steps: steps - saved}, {Thread: turns[i+1].Thread, Steps: 1}}))
	}
	return scripts
}

// edits returns the ways to join turn i to the same thread's next turn, or to do
// without it.
func edits(turns []Turn, i int) [][]Turn {
	without := func(i int) []Turn { return slices.Delete(slices.Clone(turns), i, i+1) }
	next := slices.IndexFunc(turns[i+1:], func(t Turn) bool { return t.Thread == turns[i].Thread })
	if next < 0 {
		longer := slices.Clone(turns)
		longer[i].Steps += slice
		return [][]Turn{without(i), longer}
	}
	j := i + 1 + next
	sooner, later := without(j), without(i)
	sooner[i].Steps += turns[j].Steps
	later[j-1].Steps += turns[i].Steps
	return [][]Turn{sooner, later}
}
