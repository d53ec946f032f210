package sched

import (
	"runtime"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// The body of an iter.Pull is an ordinary goroutine. While it runs, the task that called
// next, its puller, sleeps in Go and keeps its processor. The monitor cannot tell from the
// puller whether the body computes or waits, so a body that waits must speak for itself.

// IsPulled reports whether its caller is the very function that a task has passed to
// iter.Pull. Then only that function's next yield can wake the puller. One that it is
// wrapped in could have passed the real yield to another goroutine.
func IsPulled() bool {
	if Current() != nil || tasks.Puller() == nil {
		return false
	}
	pc, _, _, _ := runtime.Caller(2)
	return strings.HasPrefix(runtime.FuncForPC(pc).Name(), "iter.Pull[")
}

// EnterAsPuller is Enter for a caller that IsPulled, and that will wait in its puller's name,
// as fast as a task does. It returns nil if there is no puller that it can stand in for.
func EnterAsPuller(op Op) *Task {
	t := tasks.Puller()
	if t == nil || t.rt.kind != engine.Coroutine || t.rt.director != nil {
		return nil
	}
	t.Point(op)
	return t
}

// handOffPuller is for a guest that is about to block. Like any hand-off, it is safe even
// if the puller has woken meanwhile.
func handOffPuller() {
	t := tasks.Puller()
	if t == nil || !t.rt.cfg.Handoff {
		return
	}
	for _, p := range t.rt.processors() {
		p.mu.Lock()
		found := p.running == t
		p.mu.Unlock()
		if found {
			t.rt.handOff(p, t, free, trace.Announced)
			return
		}
	}
}
