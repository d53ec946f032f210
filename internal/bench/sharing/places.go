//go:build countwrites

package sharing

import (
	"fmt"
	"path"
	"reflect"
	"runtime"
	"slices"
	"strings"
)

// pacers are the functions that run once in so much time, however much work is done in it. A
// write that is not seen to be under one of them is put down to the work.
var pacers = []string{
	"sched.(*monitor).", // each tick
	"sched.(*machine).yieldThread",
	"sched.(*machine).visit",
	"sched.(*processor).cpuTime", // the ledger, at most once in a briefStretch
	"sched.(*processor).endSliceIfOver",
	"sched.(*Task).preempt",
}

// unpacers are what the monitor does for each task that needs it.
var unpacers = []string{"sched.(*monitor).retake", "sched.(*Runtime).handOff", "sched.(*monitor).trim"}

// places remembers the sources of call stacks.
type places map[[8]uintptr]Source

// of fills in Function, Position and Timed.
func (p places) of(callers [8]uintptr) Source {
	s, known := p[callers]
	if known {
		return s
	}
	frames := runtime.CallersFrames(slices.DeleteFunc(slices.Clone(callers[:]), func(pc uintptr) bool { return pc == 0 }))
	for more := true; more; {
		var frame runtime.Frame
		frame, more = frames.Next()
		name := path.Base(frame.Function)
		if s.Function == "" && !isPlumbing(frame) {
			s.Function, s.Position = name, fmt.Sprintf("%s:%d", path.Base(frame.File), frame.Line)
		}
		begins := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		if slices.ContainsFunc(unpacers, begins) {
			break
		}
		if s.Timed = slices.ContainsFunc(pacers, begins); s.Timed {
			break
		}
	}
	p[callers] = s
	return s
}

var counterMethods = reflect.TypeFor[counter]().PkgPath() + ".(*counter)."

// isPlumbing reports whether f says only how a write was made, and not why.
func isPlumbing(f runtime.Frame) bool {
	name := strings.ToLower(f.Function)
	return strings.HasPrefix(f.Function, counterMethods) || strings.HasPrefix(f.Function, atomicsPackage+".") ||
		strings.HasSuffix(name, "/engine.callers") || strings.HasSuffix(name, "/engine.walkframes") ||
		strings.Contains(name, "/sched.") && (strings.Contains(name, "lock).") || strings.HasSuffix(name, ").unlock"))
}
