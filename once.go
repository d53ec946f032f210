package gmp

import (
	"github.com/gmp/gmp/internal/atomics"
	"github.com/gmp/gmp/internal/sched"
)

// A Once is a [sync.Once] whose waits park the task and not its machine.
type Once struct {
	done atomics.Bool
	mu   Mutex
}

// Do calls f if this is the first call, and returns once that first f has ended.
func (o *Once) Do(f func()) {
	mustHave(f != nil, "Once.Do")
	if sched.Enter(sched.OpOnce, &o.mu.object); o.done.Load() {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done.Load() {
		defer o.done.Store(true)
		f()
	}
}
