package stage

import (
	"runtime"

	"github.com/gmp/gmp/internal/sched"
)

// Located is what a stage knows of an actor only while Locate is set.
type Located struct {
	Calls     []uintptr // at its latest scheduling point, or where it waits
	StartedAt []uintptr // the calls that spawned it, or set its timer
	Cases     []any     // of its latest select: see sched.Cases
	Chosen    int       // which of those it took, or -1
}

// MostCalls is the depth at which a stack is cut short.
const MostCalls = 64

func callers() []uintptr {
	var room [MostCalls]uintptr
	calls := make([]uintptr, runtime.Callers(3, room[:]))
	copy(calls, room[:]) // slices.Clone may be a copy that the race detector watches
	return calls
}

// locateStart is called on the stack of by, unless that is nil.
func (s *Stage) locateStart(a, by *Actor) {
	if a.Timer != nil {
		a.StartedAt = s.armedAt[a.Timer]
	} else if by != nil && !a.Starter { // which may take anyone's job
		a.StartedAt = callers()
	}
}

func (s hooks) Arming(c *sched.Callback) {
	if !s.Locate {
		return
	}
	if s.armedAt == nil {
		s.armedAt = map[*sched.Callback][]uintptr{}
	}
	s.armedAt[c] = callers()
}

func (s hooks) Parking() {
	if s.Locate && s.current != nil {
		s.current.Calls = callers()
	}
}

func (s hooks) Selecting(cases sched.Cases) {
	if s.Locate && s.current != nil {
		s.current.Cases, s.current.Chosen = cases.Operands(), -1
	}
}

func (s hooks) Selected(index int) {
	if s.Locate && s.current != nil {
		s.current.Chosen = index
	}
}
