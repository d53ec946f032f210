package parallel

import (
	"context"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/unwind"
)

type ending = unwind.Ending[gmp.PanicError]

// beat is the aim for the time between two looks at the clock. Measured: a look, with the
// offer of work that may follow it, takes about a hundredth of that.
const beat = int64(25 * time.Microsecond)

// resize returns how many steps should take a beat, if done of them took elapsed.
func resize(done int, elapsed int64) int {
	const growth, most = 4, 1 << 20
	return int(max(min(int64(done)*beat/max(elapsed, 1), growth*int64(done), most), 1))
}

// inTask calls f as a task. If there is no runtime left for that, it calls it with nil.
func inTask(f func(*sched.Task)) {
	ran := false
	gmp.Default().Run(context.Background(), func() error {
		ran = true
		f(sched.Current())
		return nil
	})
	if !ran {
		wrapPanic(func() { f(nil) })
	}
}

// wrapPanic calls f, and makes its panic a *PanicError, as if it had come from another task.
func wrapPanic(f func()) {
	var e ending
	e.Watch(f, func() {})
	e.Resume()
}

// width returns how many tasks can usefully share work with t, counting t. Under a
// director time means nothing, and each task is one more to be interleaved.
func width(t *sched.Task) int {
	const explored = 3
	switch {
	case t == nil:
		return 1
	case t.Director() != nil:
		return explored
	}
	return t.Procs()
}

// mustHave panics in the caller, where the mistake is, and not later in a task.
func mustHave(function bool, call string) {
	if !function {
		panic("parallel: " + call + " of a nil function")
	}
}
