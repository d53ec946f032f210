package sched

import (
	"github.com/gmp/gmp/internal/sched/timers"
)

// Close refuses further work from outside. The channel is closed when every task
// has ended, and the machines and stacks with them.
func (rt *Runtime) Close() <-chan struct{} {
	rt.closing.Store(true)
	rt.wakeMonitor()
	return rt.done
}

// A StopStep is what a closing runtime is waiting for.
type StopStep int32

const (
	AwaitingTasks StopStep = iota
	AwaitingLogger
	AwaitingMachines
	AwaitingTrace
)

// StopStep says how far Close has come.
func (rt *Runtime) StopStep() StopStep { return StopStep(rt.stopStep.Load()) }

// Closing reports whether Close has been called.
func (rt *Runtime) Closing() bool { return rt.closing.Load() }

// tryStop stops the runtime if it has no tasks. While rt.mu shows no processor
// held and no machine detached, no task is running, so the counts cannot move;
// and a submission that missed the closing flag has been counted by the time we
// hold its queue's lock.
func (rt *Runtime) tryStop() bool {
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	rt.mu.Lock()
	defer rt.mu.Unlock()
	if rt.heldProcs > 0 || len(rt.detached.machines) > 0 {
		return false
	}
	rt.stopped = !rt.groups.anyHasTasks()
	return rt.stopped
}

func (rt *Runtime) finishStop() {
	rt.closeTimers()
	rt.retireMachines(timers.Never)
	rt.wakeWatcher()
	rt.bases.Wait()
	if pl := rt.poller.Load(); pl != nil {
		pl.Close()
	}
	rt.yielders.Close()
	rt.retireAllStacks()
	if tr := rt.tracer.Load(); tr != nil {
		rt.stopStep.Store(int32(AwaitingTrace))
		tr.Stop()
	}
	close(rt.done)
}
