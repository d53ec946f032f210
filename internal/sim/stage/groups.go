package stage

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gmp/gmp/internal/sched"
)

// What a stage does for the runtimes that its actors make, and for their groups.

func (s hooks) GroupPoint(t *sched.Task, op sched.Op, g *sched.Group) {
	var on *sched.Object
	if g != nil {
		on = g.Object
	}
	s.point(t, op, on, g)
}

// monitor follows a step of by, which is then the cause of any Wait or Shutdown returning.
func (s *Stage) monitor(by *Actor) {
	before := len(s.arrived)
	s.stepper.Monitor()
	slices.SortFunc(s.arrived[before:], func(a, b *Actor) int { return cmp.Compare(a.ID, b.ID) })
	for _, a := range s.arrived[before:] {
		a.Cause = by.ID
	}
}

// GroupName returns the name of a's group, or "" if that is a root group.
func (a *Actor) GroupName() string {
	if g := a.Group; g != nil && g != g.Runtime().Root() {
		return g.Name
	}
	return ""
}

func (s hooks) Tasks(g *sched.Group) (live []sched.TaskInfo) {
	for a := range s.Live {
		if a.Group != g {
			continue
		}
		info := sched.TaskInfo{ID: uint64(a.Serial), Name: a.Name, Group: g.Name, State: sched.Queued}
		if a == s.current {
			info.State = sched.Running
		} else if a.State == Waiting {
			info.State, info.WaitsOn = sched.Parked, a.Op
		}
		live = append(live, info)
	}
	return live
}

// Backlogs yields the groups that have jobs waiting for a place under MaxActive, and how many.
func (s *Stage) Backlogs() iter.Seq2[string, int] { return s.stepper.Backlogs() }
