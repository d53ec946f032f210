package facade

import (
	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

// Go starts f in the caller's group.
func Go(f func()) { goIn(nil, f) }

// GoFrom is a go statement in the package with this import path.
func GoFrom(pkg string, f func()) { goIn(groupFor(pkg), f) }

// GoCall is GoFrom for a function that the translator has written, to make the statement's call. A story leaves that out.
func GoCall(pkg string, call func()) { goIn(groupFor(pkg), call) }

// goIn starts f in g or, if that is nil, in the caller's group.
func goIn(g *gmp.Group, f func()) {
	if g == nil || f == nil || g == gmp.CurrentGroup() || g.Go(f) != nil {
		spawn(sched.Enter(sched.OpSpawn, nil), f)
	}
	jitter()
}

// spawn has no scheduling point. t is the caller, and may be nil.
func spawn(t *sched.Task, f func()) {
	switch {
	case f == nil:
		go f() // to crash
	case t != nil:
		if staged && Worker.OnStage() {
			stageState.stage.NoteSpawn(t)
		}
		t.Spawn(f)
	default:
		noteOutsider("a goroutine was started during initialization")
		if scheduler().Go(f) != nil { // the program has shut it down
			go f()
		}
	}
}
