package facade

import (
	"github.com/gmp/gmp/internal/sched"
)

// Go is the go statement.
func Go(f func()) {
	spawn(sched.Enter(sched.OpSpawn, nil), f)
	jitter()
}

// spawn has no scheduling point. t is the caller, and may be nil.
func spawn(t *sched.Task, f func()) {
	switch {
	case f == nil:
		go f() // to crash
	case t != nil:
		t.Spawn(f)
	default:
		noteOutsider("a goroutine was started during initialization")
		exitOn(scheduler().Go(f))
	}
}
