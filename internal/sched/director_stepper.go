package sched

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Stepper has one processor and one machine, whose base is the goroutine that made
// it. Unless noted, only that goroutine calls its methods.
type Stepper struct {
	m     *machine
	self  Task
	steps uint64 // under the processor's lock
	last  *Task  // the stack that took the latest

	// The Stepper's tasks use these too.
	runtimes  []*Runtime // that they have made since Reset
	dflt      *Runtime   // see DefaultRuntime
	unwinding bool
}

const stepperPolicy = "explored"

// NewStepper returns a runtime whose time is clock, and whose tasks carry the given
// profiler labels. With ownGoroutines it is slower, but no task is ever Pinned.
func NewStepper(d Director, clock *atomic.Int64, labels context.Context, ownGoroutines bool) *Stepper {
	rt := newRuntime(Config{Policy: Policy{Name: stepperPolicy, LocalQueues: true}, Procs: 1, QueueSize: 1})
	if ownGoroutines {
		rt.kind = engine.Goroutine
	}
	rt.director, rt.root.labels, rt.root.OnPanic = d, labels, d.Panicked
	rt.HoldClock(clock)
	p := newProcessor(rt, 0)
	rt.allProcs.Store(&[]*processor{p})
	p.lane = p.laneOf(rt.root)
	m := rt.newMachine()
	m.p = p
	m.interrupt.Publish(raised)
	m.base.Adopt(rt.kind)
	s := &Stepper{m: m, self: Task{m: m, rt: rt, lane: p.lane, group: rt.root, runIn: rt.root, ticket: DirectorTicket}}
	rt.directed.stepper = s
	tasks.Set(&s.self)
	return s
}

// StepperTraceInfo describes a Stepper, for whoever writes a trace of one.
func StepperTraceInfo() trace.Info { return traceInfo(stepperPolicy, 1) }

// Step resumes t or, if that is nil, starts n, as the task with the given ID. It
// returns the task once that has parked, and why, or nil once it has ended.
func (s *Stepper) Step(id int, t *Task, n NewTask) (parked *Task, why Op) {
	m, p := s.m, s.m.p
	g, e := cmp.Or(n.Group, m.rt.root), entry{task: t, ticket: Ticket(id) << originBits}
	if t == nil {
		e.fn = n.body()
		g.labels = m.rt.root.labels
	}
	m.budget = 0
	p.mu.Lock()
	s.steps++
	p.lane = p.laneOf(g) // which gives the task its group, and counts it there
	p.mu.Unlock()
	m.run(e)
	p.mu.Lock()
	t, p.running = p.running, nil
	p.mu.Unlock()
	s.last = t
	if t.ticket == 0 {
		return nil, OpNone
	}
	return t, t.waitsOn
}

// body makes the task's end a step of its own, if anyone could see it in a group's counts:
// a task that has told others that it is done has not ended yet.
func (n NewTask) body() func() {
	if n.Group == nil || n.Group.Owner == nil {
		return n.Fn
	}
	return func() {
		n.Fn()
		n.Group.Interleave(Current(), OpEnd)
	}
}

// Charge counts d as the running time, and the CPU time, of the latest step.
func (s *Stepper) Charge(d int64) {
	t, p := s.last, s.m.p
	t.ran += d
	t.meter.Load().add(d)
	p.mu.Lock()
	defer p.mu.Unlock()
	t.lane.counts.Ran += d
	t.lane.counts.CPU += d
}

// Unwind makes t, which is parked, call Goexit in its next step.
func (s *Stepper) Unwind(t *Task) {
	s.unwinding = true
	t.timer.Remove()
	t.Spares = spare.Set{} // its waiters are still queued
	t.stack.Doom()
}

// HasDeadline reports whether t, which is parked, will be woken by the clock.
func (t *Task) HasDeadline() bool { return t.timer.Pending() }

// UseContexts comes before the first step. See director_race.go.
func (s *Stepper) UseContexts() { s.m.rt.directed.contexts = true }

// Unwound follows the last step of the tasks that were given to Unwind.
func (s *Stepper) Unwound() { s.unwinding = false }

// HandOver makes the caller, an ordinary goroutine, go on as t, whose own goroutine must wait for ever.
func (t *Task) HandOver() {
	t.stack.TakeOver()
	tasks.Set(t)
}

// StepAside parks t, the caller, which goes on as an ordinary goroutine. The result waits
// for t's next step, in which the caller is t again. t has a director.
func (t *Task) StepAside() (rejoin func()) {
	tasks.Set(nil)
	t.m.p.mu.Lock()
	t.waitsOn = OpBlock
	resumed := t.stack.Delegate(t.toBase())
	return func() {
		resumed()
		tasks.Set(t)
		t.Resume()
	}
}

// Goroutine returns the number of t's goroutine in stack traces, or 0 on the portable engine.
func (t *Task) Goroutine() uint64 { return t.stack.GoroutineID() }

// Callers fills pcs with the return addresses at the top of the stack of t, the caller.
func (t *Task) Callers(pcs *[8]uintptr) { t.stack.Callers(pcs) }

// Reset drops the timers, and ends the runtimes, of a Stepper that has no tasks left.
func (s *Stepper) Reset() {
	s.endRuntimes()
	s.m.p.timers.Expire(timers.Never, math.MaxInt32, func(expirer, int64) {})
	s.m.rt.timers.Expire(timers.Never, math.MaxInt32, func(expirer, int64) {})
	s.RetireStacks()
}

// RetireStacks ends the stacks that cannot be used again, once there are enough of them.
func (s *Stepper) RetireStacks() {
	if rt := s.m.rt; rt.stacks.spentCount.Load() >= retireBatch {
		rt.retireStacks(rt.stacks.takeSpent())
	}
}

// Close ends the stacks of a Stepper that has no tasks left.
func (s *Stepper) Close() {
	tasks.Set(nil)
	rt := s.m.rt
	if pl := rt.poller.Load(); pl != nil {
		pl.Close()
	}
	rt.retireAllStacks()
}

// A Pulse is a glance at a Stepper.
type Pulse struct {
	Steps  uint64
	Actor  int // the ID of the task that is taking a step, or 0
	Status engine.Status
	task   *Task
}

// Pulse may be called by anyone.
func (s *Stepper) Pulse() Pulse {
	p := s.m.p
	p.mu.Lock()
	defer p.mu.Unlock()
	pulse := Pulse{Steps: s.steps, task: p.running}
	if t := p.running; t != nil {
		pulse.Actor, pulse.Status = int(t.ticket.ID()), t.stack.Status()
	}
	return pulse
}

// Goroutine returns the number of the task's goroutine in stack traces.
func (p Pulse) Goroutine() uint64 {
	for t, id := range tasks.All {
		if t == p.task {
			return cmp.Or(id, t.stack.GoroutineID())
		}
	}
	return 0
}
