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

// A machine is a flow of execution. Its fields belong to whichever stack it is
// running, unless noted.
type machine struct {
	_ cacheLine

	// A scheduling point is slow when fuel is below the alarm.
	fuel  int32
	alarm atomics.Word // written under p.mu, by anyone
	claim atomics.Word // see shortcut.go

	stride int32 // the fuel given at the last clock read
	coarse int32 // how many more clock reads its work counts as coarse
	id     uint32
	p      *processor
	rt     *Runtime
	random rand.PCG

	// A task that switches to the base leaves word here.
	base  engine.Stack
	carry entry // picked, but not startable from there
	lost  bool  // p is no longer ours

	spinning    bool          // counted in rt.spinning
	unannounced bool          // it has queued tasks and owes a rouse
	wokeGuest   bool          // a goroutine may be waiting for this thread
	polled      bool          // its latest work came from the poller
	events      []socketEvent // found as the watcher, and not yet acted on
	patience    patience
	sighting    sighting
	loot        []entry
	victimHad   int // in the queue that loot came from
	expired     []expirer

	wake      chan *processor // nil tells it to end
	idleSince int64           // guarded by rt.mu
	absence   absence         // likewise
	_         cacheLine
}

// Values of the alarm besides zero.
const (
	ringing = math.MaxInt32
	tracing = 1 // all but silent, and rules out the shortcuts, which record nothing
)

// silenceAlarm needs p.mu.
func (m *machine) silenceAlarm() {
	if m.p.trace != nil {
		m.alarm.Publish(tracing)
	} else {
		m.alarm.Publish(0)
	}
}

// newMachine counts a machine that the caller must start. The caller holds rt.mu.
func (rt *Runtime) newMachine() *machine {
	m := &machine{id: rt.machinesMade, rt: rt, wake: make(chan *processor, 1)}
	m.random.Seed(rt.seeds.Uint64(), rt.seeds.Uint64())
	rt.machines++
	rt.machinesMade++
	rt.goroutines.Add(1)
	return m
}

// main is the base goroutine. Whoever gives it a processor counts it as spinning.
func (m *machine) main(p *processor) {
	pprof.SetGoroutineLabels(context.Background()) // not those of the task that started it
	m.base.Adopt(m.rt.kind)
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
		e := m.carry
		if m.carry = (entry{}); e.ticket == 0 {
			if e = m.search(); e.ticket == 0 {
				return
			}
		}
		m.run(e)
	}
}

func (m *machine) end() {
	m.rt.mu.Lock()
	m.rt.machines--
	m.rt.tracer.Load().record(trace.Event{Kind: trace.Retire, Aux: m.id})
	m.rt.mu.Unlock()
	m.rt.goroutines.Done()
}

// acquire makes m the owner of p, which has just left the idle list. t is the
// task that it is in, if any.
func (m *machine) acquire(p *processor, t *Task) {
	now := m.rt.now()
	p.mu.Lock()
	m.own(p, t)
	p.now = now
	p.mu.Unlock()
}

// own needs p.mu.
func (m *machine) own(p *processor, t *Task) {
	m.p, m.lost = p, false
	p.setOwner(m)
	m.silenceAlarm()
	m.forgetPace()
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
		if t := p.stackFor(e); t != nil {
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
		default: // still on its way to sleep, or borrowed by a retirement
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
		if t.fn, t.ran, t.ranAtSlice = e.fn, 0, 0; t.group != l.group {
			t.group, t.runIn = l.group, l.group
		}
	}
	if e.ticket.origin() != p.origin {
		if e.ticket.origin() != 0 {
			l.counts.Migrations++
		}
		e.ticket = e.ticket.from(p.origin)
	}
	if t.ticket = e.ticket; t.m != m || t.lane != l { // each pointer written costs a barrier during collection
		t.m, t.lane = m, l
		p.traceTick() // it may have parked elsewhere since p's last event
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
