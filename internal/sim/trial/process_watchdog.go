package trial

import (
	"fmt"
	"time"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A step that is in a system call or in C may be at work, so it gets longer than one in an ordinary Go wait.
const (
	watchInterval = 50 * time.Millisecond
	longestWait   = int(2 * time.Second / watchInterval)
	longestCall   = int(10 * time.Second / watchInterval)
)

// Watch returns once a task has kept the stage waiting for too long, with why, or with
// nothing if one has jammed it. Meanwhile it calls each now and then. It is for another goroutine.
func (p *Process) Watch(each func()) (problem string) {
	var steps uint64
	var waits, calls int
	for ; ; each() {
		// A timer's channel is filled by time.Now, in which the race detector would see a read of the program's time.Local.
		time.Sleep(watchInterval)
		select {
		case <-p.stage.Jammed():
			return ""
		default:
		}
		pulse := p.stage.Pulse()
		switch {
		case pulse.Steps != steps || pulse.Actor == 0:
			steps, waits, calls = pulse.Steps, 0, 0
		case pulse.Status == engine.Waiting, pulse.Status == engine.Unknown && isWaiting(stackOf(pulse.Goroutine())):
			waits++
		case pulse.Status == engine.Syscall, pulse.Status == engine.Unknown && isInSystemCall(stackOf(pulse.Goroutine())):
			calls++
		}
		if waits > longestWait {
			return fmt.Sprintf("a task is blocked in code that is not translated\n\n%s", stackOf(pulse.Goroutine()))
		} else if calls > longestCall {
			return fmt.Sprintf("a task is blocked in a system call, or in C\n\n%s", stackOf(pulse.Goroutine()))
		}
	}
}
