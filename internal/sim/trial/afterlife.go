package trial

import (
	"slices"

	"github.com/gmp/gmp/internal/sim/stage"
)

// An afterlife is the steps since the body returned, in periods of Options.Afterlife.
type afterlife struct {
	steps  int
	active map[*stage.Actor]bool // in this period
}

func (l *afterlife) note(a *stage.Actor) {
	if l.steps > 0 {
		l.active[a] = true
	}
}

// mayEnd is asked before each step, once the body has returned. A task that has waited
// for a whole period, with no deadline, may be stuck: only going on will tell.
func (d *director) mayEnd() bool {
	l := &d.afterlife
	if d.AllowLeaks || d.Afterlife == 0 {
		return d.AllowLeaks
	}
	if l.steps++; l.steps%d.Afterlife != 1 {
		return false
	}
	mayBeStuck := func(a *stage.Actor) bool { return a.State == stage.Waiting && !l.active[a] && !a.HasDeadline() }
	if l.steps > 1 && !slices.ContainsFunc(d.stage.Actors(), mayBeStuck) {
		return true
	}
	l.active = map[*stage.Actor]bool{}
	return false
}
