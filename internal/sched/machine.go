package sched

import (
	"context"
	"math"
	"math/rand/v2"
	"runtime/pprof"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// A machine is a flow of execution: a base goroutine, and the stacks that it switches
// to. Only one of them runs at a time, and the fields belong to that one unless noted.
type machine struct {
	_ cacheLine

	// A scheduling point counts budget down, and is slow once that is below interrupt.
	// So one comparison serves both; see point.go.
	budget    int32
	interrupt atomics.Word // written by anyone, under p.mu
	shortcut  atomics.Word // 1 while it holds p.mu by the shortcut; anyone reads it

	budgetGiven int32 // at the last clock read
	coarse      int32 // for how many more clock reads its work counts as coarse
	id          uint32
	p           *processor // the one that it owns, or owned last
	rt          *Runtime
	random      rand.PCG

	// What a task that switches to the base tells it.
	base   engine.Stack
	left   *Task // only for its gauge: it may be running elsewhere by now
	picked entry // taken from the queue, but only the base can start it
	lost   bool  // p is no longer ours

	pulse, checks uint32 // see Due

	// The state of its search for work.
	spinning     bool          // counted in rt.spinning
	owesWake     bool          // it has queued tasks, and must call wakeIfNeeded before it runs one
	wokeGuest    bool          // it has readied a goroutine, which Go may have queued for this thread
	polled       bool          // its latest work came from the poller
	events       []socketEvent // found as the watcher, and not yet acted on
	stealBackoff stealBackoff
	candidate    candidate
	stolen       []entry // between the victim's queue and ours
	victimLen    int     // of that queue, before the theft
	expired      []expiry

	// Anyone may touch these, under rt.mu. Whoever takes it from the idle list sends on wake.
	wake       chan *processor // nil tells it to end
	idleSince  int64
	detachment detachment
	_          cacheLine
}

// Values of machine.interrupt besides zero.
const (
	raised      = math.MaxInt32 // the next scheduling point is slow
	noShortcuts = 1             // for tracing: as good as zero, but rules out the shortcuts, which record nothing
)

// clearInterrupt needs p.mu.
func (m *machine) clearInterrupt() {
	if m.p.trace != nil {
		m.interrupt.Publish(noShortcuts)
	} else {
		m.interrupt.Publish(0)
	}
}

// newMachine counts a machine that the caller must start. The caller holds rt.mu.
func (rt *Runtime) newMachine() *machine {
	m := &machine{id: rt.machinesMade, rt: rt, wake: make(chan *processor, 1)}
	atomics.Made(m)
	m.random.Seed(rt.seeds.Uint64(), rt.seeds.Uint64())
	rt.machines++
	rt.machinesMade++
	rt.bases.Add(1)
	return m
}

// main is the base goroutine. It works whenever it is given a processor, and sleeps in
// between. The giver has already counted it in rt.spinning.
func (m *machine) main(p *processor) {
	pprof.SetGoroutineLabels(context.Background()) // not those of the task that started it
	m.base.Adopt(m.rt.kind)
	if atomics.Counted {
		baseOf.Set(m)
		defer baseOf.Set(nil)
	}
	for ; p != nil; p = m.sleep() {
		m.spinning = true
		m.acquire(p, nil)
		m.work()
	}
	m.end()
}

// work runs tasks until there are none, or m has lost its processor.
func (m *machine) work() {
	for !m.lost {
		e := m.picked
		m.picked = entry{}
		if e.ticket == 0 {
			e = m.search()
		}
		if e.ticket == 0 {
			return
		}
		m.run(e)
	}
}

func (m *machine) end() {
	m.rt.mu.Lock()
	m.rt.machines--
	m.rt.tracer.Load().record(trace.Event{Kind: trace.Retire, Aux: m.id})
	m.rt.mu.Unlock()
	m.rt.bases.Done()
}

// acquire makes m the owner of p, which has just left the idle list. t is the
// task that m is running, if it is back from a hand-off, and otherwise nil.
func (m *machine) acquire(p *processor, t *Task) {
	now := m.rt.now()
	p.mu.Lock()
	m.own(p, t)
	p.now = now
	p.mu.Unlock()
}

// own needs p.mu.
func (m *machine) own(p *processor, t *Task) {
	m.p, m.left, m.lost = p, nil, false
	p.setOwner(m)
	m.clearInterrupt()
	m.resetBudget()
	e := trace.Event{Kind: trace.Acquire, Aux: m.id}
	if t != nil {
		e.Task, e.Detail = t.ticket.ID(), 1
	}
	p.traceLocked(e)
}

// run switches from the base to e, and returns when some task switches back.
func (m *machine) run(e entry) {
	p := m.p
	var backoff atomics.Backoff
	for {
		p.mu.Lock()
		t := p.stackFor(e)
		if t != nil {
			p.traceTick()
			m.dispatch(t, e)
			leave := m.base.SwitchTo(&t.stack)
			p.mu.Unlock()
			leave()
			m.base.Arrive()
			return
		}
		p.mu.Unlock()
		switch {
		case e.task == nil:
			p.addStack()
		case e.task.pinned.Load() != 0:
			m.lendProcessor(e)
			return
		case e.task.Outcome() == arbitrated: // it has yet to leave Go's select, and is likely queued for this very thread
			atomics.Yield()
			backoff.Wait()
		default: // the task was readied as it parked, and has not switched away yet; or a retirement is moving it
			backoff.Wait()
		}
	}
}

// dispatch makes t the running task, to start or resume e. The caller holds
// p.mu and switches to t, unless it is t.
func (m *machine) dispatch(t *Task, e entry) {
	p := m.p
	l := p.lane
	t.step(eventDispatch)
	if e.task == nil {
		t.fn, t.ran, t.ranAtSlice = e.fn, 0, 0
		if t.group != l.group {
			t.group, t.runIn = l.group, l.group
		}
	}
	if e.ticket.origin() != p.origin {
		if e.ticket.origin() != 0 {
			l.counts.Migrations++
		}
		e.ticket = e.ticket.from(p.origin)
	}
	t.ticket = e.ticket
	if t.m != m || t.lane != l { // asking is cheaper than writing: during a collection, each pointer written costs a barrier
		t.m, t.lane = m, l
		p.traceTick() // or its run could seem to come before its park on another processor
	}
	p.running = t
	l.counts.Switches++
	if e.stamp != 0 {
		l.recordDelay(e.stamp)
	}
	if p.trace != nil {
		p.traceRun(t)
	}
}
