package gmp

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A Runtime runs tasks on a set of processors. Its methods may be called from any
// goroutine or task.
type Runtime struct {
	sched       *sched.Runtime
	root        *Group
	maxMachines int
	ctx         context.Context
	cancel      context.CancelCauseFunc
	stopped     Chan[struct{}] // closed only if it is directed
}

// New starts a runtime. It uses no CPU until it has work. Within gmptest.Explore, the
// runtime is part of the schedule, and ends with it.
func New(config Config) (*Runtime, error) {
	cfg, err := config.resolve()
	if err != nil {
		return nil, fmt.Errorf("gmp: %w", err)
	}
	if _, err := engine.Choose(); err != nil {
		return nil, fmt.Errorf("gmp: %w", err)
	}
	if t := sched.Current(); t.Director() != nil {
		return newDirected(t.NewRuntime(cfg), cfg), nil
	}
	traceFile, err := createTraceFile()
	if err != nil {
		return nil, fmt.Errorf("gmp: %w", err)
	}
	s := sched.New(cfg)
	if traceFile != nil {
		s.TraceToFile(traceFile)
	}
	return newRuntime(s, cfg), nil
}

func newRuntime(s *sched.Runtime, cfg sched.Config) *Runtime {
	rt := &Runtime{sched: s, maxMachines: cfg.MaxMachines}
	rt.root = newRoot(rt)
	rt.ctx, rt.cancel = context.WithCancelCause(context.WithValue(context.Background(), sched.ContextKey{}, s))
	return rt
}

// Default returns the runtime that [Go] and [Join] use from an ordinary
// goroutine. It is made on first use, and panics if the environment is invalid.
// Within gmptest.Explore, each schedule has its own.
func Default() *Runtime {
	if t := sched.Current(); t.Director() != nil {
		return directedDefault(t)
	}
	return defaultRuntime()
}

var defaultRuntime = sync.OnceValue(func() *Runtime {
	rt, err := New(Config{})
	if err != nil {
		panic(err)
	}
	return rt
})

// Engine returns how this process switches tasks: "fast" or "portable". The
// portable engine is used if $GMPENGINE asks for it, with the build tag purego,
// on architectures other than amd64 and arm64, and if a start-up check of Go's
// internals fails.
func Engine() string { return engine.Name() }

// Go starts f as a task in the root group. It returns [ErrClosed] once Shutdown
// has begun, unless the caller is one of the runtime's tasks.
func (rt *Runtime) Go(f func()) error { return rt.root.Go(f) }

// Run calls f as a task in the root group, as [Group.Run] does.
func (rt *Runtime) Run(ctx context.Context, f func() error) error { return rt.root.Run(ctx, f) }

// SetProcs changes how many tasks may run at once. A task on a processor that is
// no longer wanted gives it up at its next scheduling point.
func (rt *Runtime) SetProcs(n int) error {
	if err := checkProcs("Procs", n, rt.maxMachines); err != nil {
		return fmt.Errorf("gmp: %w", err)
	}
	t := sched.Current()
	rt.sched.Interleave(t, sched.OpConfigure)
	if rt.sched.Closing() && !rt.owns(t) {
		return errShutDown
	}
	rt.sched.SetProcs(n)
	return nil
}

// Context returns a context that is done once Shutdown has begun, with the cause
// [ErrClosed]. Long-running tasks watch it to learn when to return.
func (rt *Runtime) Context() context.Context { return rt.ctx }

// Shutdown refuses further work from outside the runtime, and waits until every
// task has ended. Tasks may still start others meanwhile. Timers that no task is
// waiting on do not delay it.
//
// ctx bounds only the wait: if it ends first, the error wraps ctx.Err and says
// what is left, and the tasks go on. Called from one of the runtime's own tasks,
// Shutdown begins the drain and returns an error.
func (rt *Runtime) Shutdown(ctx context.Context) error {
	t := sched.Current()
	rt.sched.Interleave(t, sched.OpShutdown)
	done := rt.sched.Close()
	rt.cancel(errShutDown)
	if rt.owns(t) {
		return errors.New("gmp: Shutdown has begun, but cannot wait for the task that called it")
	}
	if rt.sched.Directs(t) {
		rt.awaitDirected(ctx, t)
	} else {
		Block(func() {
			select {
			case <-done:
			case <-ctx.Done():
			}
		})
	}
	select {
	case <-done:
		return nil
	default:
	}
	return fmt.Errorf("gmp: Shutdown: %s: %w", rt.whatIsLeft(), ctx.Err())
}

func (rt *Runtime) whatIsLeft() string {
	switch rt.sched.StopStep() {
	case sched.AwaitingLogger:
		return "every task has ended, but the logger has not returned from a summary"
	case sched.AwaitingMachines:
		return "every task has ended, but the machines have yet to stop"
	case sched.AwaitingTrace:
		return "every task has ended, but the trace's writer has not returned"
	}
	s := rt.Stats()
	return fmt.Sprintf("%d tasks left (%d running, %d queued, %d parked, %d blocked)",
		s.Spawned-s.Completed, s.Running, s.Queued, s.Parked, s.BlockedMachines)
}

func (rt *Runtime) owns(t *sched.Task) bool { return rt.sched.Owns(t) }
