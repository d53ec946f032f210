package explore

import "slices"

// Shrink looks for turns with the same result as the given ones, and fewer
// preemptions or, failing that, fewer turns. try runs a Script, and returns the
// turns that were really taken and whether the result was the same. It is called
// at most budget times.
func Shrink(turns []Turn, budget int, try func([]Turn) ([]Turn, bool)) []Turn {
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
		for i := 0; i < len(turns) && budget > 0; i++ {
			for i < len(turns) && slices.ContainsFunc(edits(turns, i), improves) {
				improved = true
			}
		}
	}
	return turns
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
