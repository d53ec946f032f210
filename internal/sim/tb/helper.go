package tb

import (
	"runtime"
	"slices"
	"sync"

	"github.com/gmp/gmp/internal/sim/trial"
)

func (c *Common) Helper() { MarkHelper(c) }

// MarkHelper is the body of a Helper method: it marks the caller of its caller.
func MarkHelper(c *Common) {
	var calls [1]uintptr
	runtime.Callers(3, calls[:])
	name, top := functionAt(calls[0]), c.topLevel()
	top.mu.Lock()
	defer top.mu.Unlock()
	if !slices.Contains(top.helpers, name) {
		top.helpers = append(top.helpers, name)
	}
}

// functionNames saves Helper from looking up its caller each time.
var functionNames sync.Map

func functionAt(call uintptr) string {
	if name, known := functionNames.Load(call); known {
		return name.(string)
	}
	frame, _ := runtime.CallersFrames([]uintptr{call}).Next()
	functionNames.Store(call, frame.Function)
	return frame.Function
}

// Site returns the file and line of the nearest caller that is the user's, and no helper.
func Site(c *Common) string {
	top := c.topLevel()
	top.mu.Lock()
	helpers := top.helpers // it is only ever appended to
	top.mu.Unlock()
	return trial.Site(trial.Callers(), helpers...)
}

func (c *Common) topLevel() *Common {
	for c.parent != nil {
		c = c.parent
	}
	return c
}
