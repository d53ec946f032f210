package sched

import (
	"cmp"
	"iter"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// A runtime that a Stepper's task makes is directed. It has groups, and can be closed, but has
// no processors, machines or monitor: its tasks take their steps on the Stepper's stacks and
// processor, so a task's rt is the Stepper's, and only its group's rt is the directed one.
//
// Tasks of the Stepper's own root group stand for ordinary goroutines, as the function of a
// test does. Their children are therefore the default runtime's.

// directed is the part of a Runtime that is used only if it has a director.
type directed struct {
	stepper  *Stepper
	owner    RuntimeOwner       // nil for the Stepper's own, and a default that nobody has asked for
	contexts bool               // see director_race.go
	expired  atomics.NativeBool // the run that made it is over
}

// A RuntimeOwner is what stands for a directed runtime in package gmp. The director calls it.
type RuntimeOwner interface {
	// Stopped is called once, and must not wait.
	Stopped()
	// Backlogs yields the groups that have jobs waiting for a place, and how many.
	Backlogs(yield func(group string, jobs int) bool)
}

// NewRuntime returns a directed runtime, which lasts until Reset. t, the caller, has a
// director. SetOwner must follow.
func (t *Task) NewRuntime(cfg Config) *Runtime {
	s := t.rt.directed.stepper
	if cfg.OnPanic == nil {
		cfg.OnPanic = t.rt.director.Panicked
	}
	rt := newRuntime(cfg)
	rt.director, rt.directed.stepper = t.rt.director, s
	rt.HoldClock(t.rt.heldClock.Load())
	rt.SetProcs(cfg.Procs)
	s.runtimes = append(s.runtimes, rt)
	return rt
}

// DefaultRuntime returns the directed runtime that takes the place of the process's default
// one. t, the caller, has a director.
func (t *Task) DefaultRuntime() *Runtime {
	s := t.rt.directed.stepper
	if s.dflt == nil {
		s.dflt = t.NewRuntime(Config{})
	}
	return s.dflt
}

// SetOwner is for a directed runtime.
func (rt *Runtime) SetOwner(o RuntimeOwner) { rt.directed.owner = o }

// Directs reports whether rt is directed, and t is a task of the same director. t may be nil.
func (rt *Runtime) Directs(t *Task) bool { return rt.director != nil && t.Director() == rt.director }

// host returns the runtime whose machines run rt's tasks, and keep its timers.
func (rt *Runtime) host() *Runtime {
	if s := rt.directed.stepper; s != nil {
		return s.m.rt
	}
	return rt
}

// unwinding reports whether rt's director is ending tasks midway, so that any panic is its doing.
func (rt *Runtime) unwinding() bool { return rt.Directs(Current()) && rt.directed.stepper.unwinding }

func (rt *Runtime) hasStopped() bool {
	select {
	case <-rt.done:
		return true
	default:
		return false
	}
}

// Monitor does, between steps, what the monitors of the directed runtimes would. The order in
// which it readies tasks is not repeatable.
func (s *Stepper) Monitor() {
	for _, rt := range s.runtimes {
		if rt.directed.owner == nil || rt.hasStopped() {
			continue
		}
		rt.groups.notifyIdle()
		rt.removeClosedGroups()
		if rt.closing.Load() && rt.tryStop() {
			rt.stopDirected()
		}
	}
}

func (rt *Runtime) stopDirected() {
	if tr := rt.tracer.Load(); tr != nil {
		tr.Stop()
	}
	close(rt.done)
	rt.directed.owner.Stopped()
}

// Backlogs is that of every directed runtime's owner.
func (s *Stepper) Backlogs() iter.Seq2[string, int] {
	return func(yield func(string, int) bool) {
		for _, rt := range s.runtimes {
			if o := rt.directed.owner; o != nil {
				for group, jobs := range o.Backlogs {
					if !yield(group, jobs) {
						return
					}
				}
			}
		}
	}
}

// endRuntimes keeps a default runtime that nobody has asked for: most runs need no other,
// and making one would add a quarter to the cost of a short run.
func (s *Stepper) endRuntimes() {
	s.runtimes = slices.DeleteFunc(s.runtimes, func(rt *Runtime) bool {
		if rt.directed.owner == nil {
			rt.root.forgetCounts()
			return false
		}
		rt.expire()
		return true
	})
	if len(s.runtimes) == 0 {
		s.dflt = nil
	}
}

// Runtimes returns how many directed runtimes there are.
func (s *Stepper) Runtimes() int { return len(s.runtimes) }

// EndRuntimesAfter ends all but the first n, and the default one. They must have no tasks left.
func (s *Stepper) EndRuntimesAfter(n int) {
	kept := slices.DeleteFunc(s.runtimes[n:], func(rt *Runtime) bool {
		if rt != s.dflt {
			rt.expire()
		}
		return rt != s.dflt
	})
	s.runtimes = s.runtimes[:n+len(kept)]
}

func (rt *Runtime) expire() {
	rt.directed.expired.Store(true)
	rt.closing.Store(true)
	rt.mu.Lock()
	rt.stopped = true
	rt.mu.Unlock()
	if !rt.hasStopped() {
		rt.stopDirected()
	}
	p := rt.directed.stepper.m.p
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, g := range rt.groups.all {
		delete(p.lanes, g)
	}
}

// directedTasks is Tasks for a directed runtime. It has no tracebacks.
func (rt *Runtime) directedTasks() (all []TaskInfo) {
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	for _, g := range rt.groups.all {
		all = append(all, g.directedTasks()...)
	}
	slices.SortFunc(all, func(a, b TaskInfo) int { return cmp.Compare(a.ID, b.ID) })
	return all
}
