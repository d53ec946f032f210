package facade

import (
	"fmt"
	"runtime"
	"strings"
	"unsafe"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// Go notices two writes to a map only if they overlap. A step is an operation and then plain code, so
// nothing orders a write before what others do until its task takes the next step. If one of them
// writes to the map meanwhile, and the clock has not jumped, the two could have overlapped.

type mapWrite struct {
	m     address
	by    *stage.Actor
	steps int // of that actor
	jumps int // see trial.Process.Jumps
	run   *trial.Run
}

// mapWrites has the latest to some maps, by a hash of the address.
var mapWrites [64]mapWrite

// Wrote follows a statement of the user's that has written to m.
//
//go:norace
func Wrote[M any](m M) {
	if !race.Enabled && Worker != nil { // the detector says more
		noteMapWrite(*(*address)(unsafe.Pointer(&m)))
	}
}

func noteMapWrite(m address) {
	s := currentStage()
	if s == nil || m == nil || *(*int)(m) == 0 || importsGmp != "" { // that is its length. Deleting from an empty map is no write
		return
	}
	a, last := s.Current(), &mapWrites[uintptr(m)>>4%uintptr(len(mapWrites))]
	if last.m == m && last.by != a && last.by.Steps == last.steps && last.run == Worker.Run() && a.Bubble == nil && !Worker.InRealTime() &&
		Worker.Jumps() == last.jumps && !mayHoldNativeLock() {
		Worker.Crash(fmt.Sprintf("fatal error: concurrent map writes, by task %d at %s and by task %d in its latest step", a.ID, trial.Site(trial.Callers()), last.by.ID))
	}
	*last = mapWrite{m, a, a.Steps, Worker.Jumps(), Worker.Run()}
}

// orderMapWrites is for a caller who lets others follow it with no step of its own.
func orderMapWrites() {
	if Worker != nil && Worker.OnStage() {
		stageState.stage.Current().Steps++
	}
}

// mayHoldNativeLock reports whether the caller has been called by a native package that has locks, which are no steps.
func mayHoldNativeLock() bool {
	for frames, more := runtime.CallersFrames(trial.Callers()), true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		if pkg := packageOf(frame.Function); pkg == "sync" || pkg == "context" || pkg == "log" || strings.HasPrefix(pkg, "log/") {
			return true
		}
	}
	return false
}
