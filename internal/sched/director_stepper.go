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
			s.startCallback(x)
		}
	})
}

func (s *Stepper) startCallback(c *Callback) {
	defer c.countArmed(-1)
	switch g := c.Group; {
	case g == s.m.rt.root:
		g.rt.director.Spawned(NewTask{Fn: c.Fn}, DirectorTicket)
	case g.rt.hasStopped():
		s.m.rt.director.Spawned(NewTask{Fn: c.callNatively}, DirectorTicket)
	default:
		g.spawnDirected(NewTask{Fn: c.Fn}, DirectorTicket)
	}
}

func (s *Stepper) expire(by int64, visit func(expirer)) {
	s.m.p.timers.Expire(by, math.MaxInt32, visit)
	s.m.rt.timers.Expire(by, math.MaxInt32, visit)
}

// Reset drops the timers, and ends the runtimes, of a Stepper that has no tasks left.
func (s *Stepper) Reset() {
	s.endRuntimes()
	s.unwinding = false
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
