package trial

import (
	"slices"

	"github.com/gmp/gmp/internal/sim/stage"
)

// A drain counts the steps since the body returned, in periods of Options.DrainSteps.
type drain struct {
	steps  int
	active map[*stage.Actor]bool // in this period
}

func (dr *drain) note(a *stage.Actor) {
	if dr.steps > 0 {
		dr.active[a] = true
	}
}

// mayEnd is asked before each step, once the body has returned. A task that has waited
// for a whole period, with no deadline, may be stuck: only going on will tell.
func (d *director) mayEnd() bool {
	dr := &d.drain
	if d.AllowLeaks || d.DrainSteps == 0 {
		return d.AllowLeaks
	}
	dr.steps++
	if dr.steps%d.DrainSteps != 1 {
		return false
	}
	mayBeStuck := func(a *stage.Actor) bool { return a.State == stage.Waiting && !dr.active[a] && !a.HasDeadline() }
	if dr.steps > 1 && !slices.ContainsFunc(d.stage.Actors(), mayBeStuck) {
		return true
	}
	dr.active = map[*stage.Actor]bool{}
	return false
}
