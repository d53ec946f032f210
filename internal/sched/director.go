package sched

import (
	"cmp"
	"context"
	"math"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// This file is all that the scheduler knows of deterministic testing. A Stepper is a
// runtime that decides nothing: its Director says which task takes the next step.
//
// To the tasks, it always looks as if their processor had just been handed off. So,
// with no test on any fast path, every scheduling point is slow, every park returns
// to the base, and every task that becomes runnable goes through inject.

// A Director is asked or told whatever the scheduler would otherwise decide.
// Unless noted, its methods are called by the task that is taking a step.
type Director interface {
	// Point is a scheduling point of t, which may be the director itself.
	Point(t *Task, op Op, on *Object)
	// Spawned and Readied take the place of the run queues. Anyone may call them.
	Spawned(fn func(), by Ticket)
	Readied(t, by Ticket)
	// Choose returns a number from 0 to n-1.
	Choose(n int) int
	// Time converts a reading of the clock.
	Time(reading int64) time.Time
	// WhenDone takes the place of context.AfterFunc.
	WhenDone(ctx context.Context, f func()) (stop func() bool)
	// GaveUp says that an attempt on a lock has failed.
	GaveUp()
	// WokeOutsider says that t has readied a goroutine, or a task of an ordinary runtime.
	WokeOutsider(t Ticket)
	// Panicked is called on the stack that panicked.
	Panicked(Recovered)
	// WaitsNatively says that the task has to wait on a native channel. It parks for good.
	WaitsNatively()
	// Pinned says that the task must switch but is locked to its thread. It must not return.
	Pinned()
}

// DirectorTicket is the ticket of the goroutine that calls Step. Zero is that of anyone
// who is neither it nor one of its tasks.
const DirectorTicket = Ticket(math.MaxUint64)

// Director returns the director of t's runtime, or nil. t may be nil or a guest.
func (t *Task) Director() Director {
	if t == nil || t.rt == nil {
		return nil
	}
	return t.rt.director
}

// GiveUp notes that t's attempt on a lock has failed. t may be nil.
func (t *Task) GiveUp() {
	if d := t.Director(); d != nil {
		d.GaveUp()
	}
}

// WhenDone is context.AfterFunc for a function that never waits. t may be nil or a guest.
func (t *Task) WhenDone(ctx context.Context, f func()) (stop func() bool) {
	if d := t.Director(); d != nil {
		return d.WhenDone(ctx, f)
	}
	return context.AfterFunc(ctx, f)
}

// A Stepper has one processor and one machine, whose base is the goroutine that made
// it. Unless noted, only that goroutine calls its methods.
type Stepper struct {
	m    *machine
	self Task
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
	s := &Stepper{m, Task{m: m, rt: rt, lane: p.lane, group: rt.root, runIn: rt.root, ticket: DirectorTicket}}
	tasks.Set(&s.self)
	return s
}

// StepperTraceInfo describes a Stepper, for whoever writes a trace of one.
func StepperTraceInfo() trace.Info { return traceInfo(stepperPolicy, 1) }

// Step resumes t or, if that is nil, starts fn, as the task with the given ID. It
// returns the task once that has parked, and why, or nil once it has ended.
func (s *Stepper) Step(id int, t *Task, fn func()) (parked *Task, why Op) {
	m := s.m
	m.budget = 0
	m.run(entry{fn: fn, task: t, ticket: Ticket(id) << originBits})
	m.p.mu.Lock()
	t, m.p.running = m.p.running, nil
	m.p.mu.Unlock()
	if t.ticket == 0 {
		return nil, OpNone
	}
	return t, t.waitsOn
}

// Unwind makes t, which is parked, call Goexit in its next step.
func (s *Stepper) Unwind(t *Task) {
	t.timer.Remove()
	t.Spares = spare.Set{} // its waiters are still queued
	t.stack.Doom()
}

// HasDeadline reports whether t, which is parked, will be woken by the clock.
func (t *Task) HasDeadline() bool { return t.timer.Pending() }

// NextTimer returns when the earliest timer is due, or timers.Never.
func (s *Stepper) NextTimer() int64 { return s.m.rt.earliestTimer() }

// FireTimers tells the director of the tasks that the timers due by now wake or start.
func (s *Stepper) FireTimers(now int64) {
	d := s.m.rt.director
	s.expire(now, func(x expirer) {
		switch x := x.(type) {
		case *Task:
			if x.claim() {
				d.Readied(x.ticket, DirectorTicket)
			}
		case *Callback:
			d.Spawned(x.Fn, DirectorTicket)
		}
	})
}

func (s *Stepper) expire(by int64, visit func(expirer)) {
	s.m.p.timers.Expire(by, math.MaxInt32, visit)
	s.m.rt.timers.Expire(by, math.MaxInt32, visit)
}

// Reset drops the timers of a Stepper that has no tasks left.
func (s *Stepper) Reset() {
	s.expire(timers.Never, func(expirer) {})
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
	pulse := Pulse{Steps: p.lane.counts.Switches, task: p.running}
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
