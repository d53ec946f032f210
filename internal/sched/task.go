package sched

import (
	"context"
	"runtime/debug"
	"runtime/pprof"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Task is a stack and the task that has started on it. When that task ends,
// the next one starts on the same stack, so a *Task names a task only while it
// lives. A guest (guest.go) is a Task too, so that waiting has one form.
//
// Its fields are grouped by who may touch them. Those that a switch uses come first,
// to share a cache line.
type Task struct {
	// Where it is. Whoever dispatches it writes these, under that processor's lock. The
	// task reads them freely, and so does whoever has won the right to ready it.
	m      *machine // where it runs or last ran; nil for a guest
	lane   *lane    // what it was last taken from
	runIn  *Group   // where it is queued: its group, unless NoYield has changed that
	ticket Ticket   // zero between tasks

	// Spares holds waiters and the like from one wait to the next. Only the task uses it.
	Spares spare.Set
	stack  engine.Stack // has rules of its own

	// What it is. rt and guest are fixed; the others are written by the dispatch that starts it.
	rt    *Runtime
	guest *guest
	fn    func() // until it starts
	group *Group

	// Its present wait. Anyone may touch these: they are atomic, or under the heap's lock.
	outcome atomics.Word // see Claim
	pinned  atomics.Word // 1 while it is parked on its own thread
	state   atomic.Int32 // only for the checks in invariants.go
	timer   timers.Timer[expirer]
	arbiter *arbiter // made by its first mixed select

	// What the monitor touches while it runs.
	meter atomic.Pointer[Metering]
	stops atomic.Uint32 // see noteStops
	quota atomic.Pointer[Quota]

	// For dumps and traces. The task writes these under its processor's lock, and others
	// read them under that.
	parkedAt int64
	name     *taskName
	waitsOn  Op

	// The task's own. Nobody else touches these, but for dispatch, which clears the times
	// of a new task, and those who find it in a queue, who read preemptedAfter.
	live           bool // it has started and not finished
	noYield        bool
	owesYield      bool // it would have been preempted, but for noYield
	concluding     bool // see Conclude
	procPins       int8 // see CountProcPins
	InHook         bool // a translated program's hook is calling code that has checks, which must not call it again
	ran            int64
	borrowed       use    // what NoYield has yet to charge to its group
	ranAtSlice     int64  // ran, when it last went to the back of the queue
	preemptedAfter int64  // ran, while it is queued by preemption, and otherwise 0
	labels         *Group // whose profiler labels the stack carries
	raceContexts
	// Cleanup, if set, is closed when the task ends or the guest is released.
	Cleanup interface{ Close(*Task) }
}

var tasks engine.Registry[Task]

// Current returns the calling task, or nil for an ordinary goroutine.
func Current() *Task { return tasks.Get() }

// Group returns the group that t belongs to. A guest has none.
func (t *Task) Group() *Group { return t.group }

// Serve is the body of a stack: it runs one task after another. It returns when the
// stack is woken with no task, which only a retirement does.
func (t *Task) Serve() {
	t.takeContext()
	t.stack.Arrive()
	tasks.Set(t)
	t.noteStops(t.stack.Look())
	defer t.exitStack()
	defer t.handlePanic()
	for t.fn != nil {
		fn := t.fn
		t.fn, t.live = nil, true
		if t.labels != t.group || t.stack.Altered() {
			t.resetStack()
		}
		var leave engine.Switch
		if t.group.parent != nil && t.group.creditor() != nil {
			leave = t.withhold(fn)
		} else {
			fn()
			leave = t.finish(true)
		}
		if leave != nil {
			leave()
			t.stack.Arrive()
		}
	}
}

// resetStack undoes what the previous task did to the goroutine.
func (t *Task) resetStack() {
	t.labels = t.group
	pprof.SetGoroutineLabels(t.group.labels)
	debug.SetPanicOnFault(false)
	t.stack.Settle()
}

// exitStack is the last thing that a stack does. If the task is still live, it has
// panicked or called Goexit. A Goexit cannot be cancelled and a coroutine must
// not end unbidden, so the stack sleeps here until it is retired.
func (t *Task) exitStack() {
	if t.live {
		v := recover()
		if d := t.rt.director; v != nil && d != nil { // from a panic handler
			d.Panicked(v)
		} else if v != nil {
			crash(v)
		}
		leave := t.finish(false)
		if leave != nil {
			leave()
			t.stack.Arrive()
		}
	}
	t.dropContext()
	if t.rt.director != nil { // who counts the goroutines that have its labels and are outside Serve
		pprof.SetGoroutineLabels(context.Background())
	}
	tasks.Set(nil)
}

// finish ends t's task. It returns the switch to make, or nil if there is none:
// either t.fn is the next task, or the goroutine is to end.
func (t *Task) finish(reusable bool) engine.Switch {
	t.cleanUp()
	t.live = false
	if t.stack.Pinned() {
		t.strand()
	}
	t.step(eventFinish)
	m := t.m
	p := m.p
	p.mu.Lock()
	t.complete()
	if m.rt.kind != engine.Coroutine {
		t.exit()
		return nil
	}
	if !reusable {
		m.rt.stacks.discard(t)
		return t.toBase()
	}
	var e entry
	slow := m.countDown()
	if !slow { // so p is still ours, and the clock can wait
		e = p.lane.pop()
	}
	if e.fn != nil { // a new task can start on this very stack
		m.dispatch(t, e)
		p.mu.Unlock()
		return nil
	}
	p.keepStack(t)
	return t.switchTo(e)
}

// exit lets the goroutine end, where stacks are not reused. It releases p.mu.
func (t *Task) exit() {
	m := t.m
	m.leaveTask(t)
	m.p.mu.Unlock()
	m.rt.stacks.live.Add(-1)
	t.dropContext()
	t.stack.Exit(&m.base)
}

// complete needs p.mu.
func (t *Task) complete() {
	t.lane.counts.Completed++
	t.m.p.traceEnd(t)
	t.ticket = 0
	if t.name != nil {
		t.name = nil
	}
}

func (t *Task) cleanUp() {
	if c := t.Cleanup; c != nil {
		t.Cleanup = nil
		c.Close(t)
	}
}

// Ticket returns the ticket of t, the caller.
func (t *Task) Ticket() Ticket { return t.ticket }

// Runtime returns the runtime whose machines run t, or nil if t is nil or a guest.
func (t *Task) Runtime() *Runtime {
	if t == nil {
		return nil
	}
	return t.rt
}
