package facade

import (
	"os"
	"runtime"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// RuntimeLockOSThread is runtime.LockOSThread.
func RuntimeLockOSThread() {
	runtime.LockOSThread()
	if !mainStarted.Load() && sched.Current() == nil {
		mainLocked.Store(true)
	}
}

// ProcPin stands for f, which is Go's procPin if n is 1, and its procUnpin if n is -1.
func ProcPin(n int8, f func()) func() {
	return func() {
		sched.Current().CountProcPins(n)
		f()
	}
}

// ProcPinWithResult is ProcPin for a function that is declared with a result.
func ProcPinWithResult[R any](n int8, f func() R) func() R {
	return func() R {
		sched.Current().CountProcPins(n)
		return f()
	}
}

// RuntimeGosched is runtime.Gosched.
func RuntimeGosched() { gmp.Yield() }

// RuntimeGOMAXPROCS is runtime.GOMAXPROCS.
func RuntimeGOMAXPROCS(n int) int {
	if n > 0 && !staged && os.Getenv("GMPMAXPROCS") == "" {
		exitOn(scheduler().SetProcs(min(n, sched.MaxProcs)))
	}
	return runtime.GOMAXPROCS(n)
}

// RuntimeNumGoroutine is runtime.NumGoroutine, for those that translated code has started.
func RuntimeNumGoroutine() int {
	if s := stage.Of(sched.Enter(sched.OpCheckpoint, nil)); s != nil {
		return s.Goroutines()
	}
	stats := scheduler().Stats()
	n := int(stats.Spawned - stats.Completed)
	if !mainStarted.Load() || mainLocked.Load() {
		n++
	}
	return n
}

// RuntimeStack is runtime.Stack.
func RuntimeStack(buf []byte, all bool) int {
	if !Worker.OnStage() {
		return runtime.Stack(buf, all)
	}
	if all {
		sched.Enter(sched.OpYield, nil)
	}
	return copy(buf, stageState.stage.Dump(all))
}
