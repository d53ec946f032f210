package sched

import (
	"fmt"
	"runtime/debug"
)

// Recovered is the result of recover. Whoever is given one is still on top of
// the stack that panicked.
type Recovered any

// crash ends the program as an uncaught panic does. iter.Pull would swallow a
// panic on a task's own stack, so it comes from a new goroutine.
func crash(v Recovered) {
	go panic(fmt.Sprintf("%v\n\nin a gmp task, %s", v, debug.Stack()))
	select {}
}

// handlePanic passes a task's panic to its group's handler, if there is one.
func (t *Task) handlePanic() {
	if t.live && t.group.OnPanic != nil {
		if v := recover(); v != nil {
			t.group.OnPanic(v)
		}
	}
}
