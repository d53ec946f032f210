package gmp

import (
	"context"
	"fmt"

	"github.com/gmp/gmp/internal/sched"
)

// A directed runtime is one that a task of gmptest has made. The test's director chooses its
// tasks' steps and keeps its clock; admission is the same code as in any other.

func newDirected(s *sched.Runtime, cfg sched.Config) *Runtime {
	rt := newRuntime(s, cfg)
	s.SetOwner((*directedRuntime)(rt))
	return rt
}

func directedDefault(t *sched.Task) *Runtime {
	s := t.DefaultRuntime()
	if root, made := s.Root().Owner.(*Group); made {
		return root.rt
	}
	cfg, err := Config{}.resolve()
	if err != nil {
		panic(fmt.Errorf("gmp: %w", err))
	}
	s.SetProcs(cfg.Procs)
	return newDirected(s, cfg)
}

// awaitDirected is the wait in Shutdown. If ctx is done already, the caller races the monitor
// of a real runtime, and the schedule says who wins.
func (rt *Runtime) awaitDirected(ctx context.Context, t *sched.Task) {
	if ctx.Err() == nil || t.Choose(2) == 0 {
		rt.stopped.RecvContext(ctx)
	}
}

// directedRuntime keeps these methods out of Runtime's own.
type directedRuntime Runtime

func (rt *directedRuntime) Stopped() {
	rt.cancel(errShutDown)
	rt.stopped.Close()
}

func (rt *directedRuntime) Backlogs(yield func(group string, jobs int) bool) {
	for _, b := range (*Runtime)(rt).backlogs() {
		if !yield(b.Group, b.Jobs) {
			return
		}
	}
}
