package sched

import (
	"slices"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A processor is the right to run one task.
type processor struct {
	_ cacheLine

	// Anyone may touch these, and the processor's lanes, under mu. The lock does not
	// confer ownership: thieves, the monitor and former owners take it too.
	mu        processorLock
	origin    origin
	owner     *machine
	running   *Task         // nil while the owner is in the scheduler, where no hand-off happens
	lane      *lane         // of the group whose turn it is, or nil
	trace     *trace.Buffer // nil unless tracing
	stacks    []*Task       // idle ones
	tickets   ticketSource
	fineReads atomics.Word // counts the clock reads that found the work fine-grained; thieves read it unlocked
	now       int64        // the latest clock reading
	slice     int64        // when the current time slice began
	gauge     gauge        // of the stretch that began at now
	clocked   int64        // brief stretches that the ledger has not been told of
	lanes     map[*Group]*lane

	// Only the owner touches these, while it is in the scheduler.
	nextVisit      int64
	nextSliceCheck int64
	visited        int   // the last processor that a visit looked at
	nextSeen       int32 // lane.nextSeq, at the last clock read
	turn           turn
	pollerYield    pollerYield
	batch          *pollBatch

	// Other processors read these often, with no lock.
	_       cacheLine
	serving atomics.Pointer[lane] // a copy of lane
	timers  timers.Heap[expirer]  // has its own lock
	arming  *timers.Heap[expirer] // where its tasks set theirs: timers, unless a director has chosen another
	rt      *Runtime
	index   int
	held    bool // under rt.mu: it has an owner, or is being handed off
	_       cacheLine
}

func newProcessor(rt *Runtime, index int) *processor {
	p := &processor{
		mu:     processorLock{lock{rank: rankProcessor}, &noShortcut},
		origin: origin(index + 1),
		lanes:  map[*Group]*lane{},
		rt:     rt,
		index:  index,
	}
	p.arming = &p.timers
	return p
}

// setOwner needs p.mu. m may be nil.
func (p *processor) setOwner(m *machine) {
	p.owner, p.mu.ownerShortcut = m, &noShortcut
	if m != nil {
		p.mu.ownerShortcut = &m.shortcut
	}
}

// surplus reports whether SetProcs has put p out of use.
func (p *processor) surplus() bool { return p.index >= int(p.rt.procs.Load()) }

// laneOf returns p's lane for g, making it if need be. The caller holds p.mu.
func (p *processor) laneOf(g *Group) *lane {
	if p.lane != nil && p.lane.group == g {
		return p.lane
	}
	l := p.lanes[g]
	if l == nil {
		l = g.laneOn(p)
		p.lanes[g] = l
	}
	return l
}

// interrupt sends p's task down the slow path at its next scheduling point.
func (p *processor) interrupt() {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.owner != nil {
		p.owner.interrupt.Publish(raised)
	}
}

// takeIdleProc returns an idle processor, preferably the given one, or nil.
// The caller holds rt.mu.
func (rt *Runtime) takeIdleProc(prefer *processor) *processor {
	i := len(rt.idleProcs) - 1
	if i < 0 || rt.stopped {
		return nil
	}
	if prefer != nil && !prefer.held && !prefer.surplus() {
		i = slices.Index(rt.idleProcs, prefer)
	}
	p := rt.idleProcs[i]
	rt.idleProcs = slices.Delete(rt.idleProcs, i, i+1)
	rt.idleCount.Add(-1)
	p.held = true
	rt.heldProcs++
	busyProcs.Add(1)
	rt.acquisitions++
	if rt.monitorAsleep {
		rt.monitorAsleep = false
		rt.wakeMonitor()
	}
	return p
}

// putIdleProc is the reverse. p has no owner and no turn.
func (rt *Runtime) putIdleProc(p *processor) {
	if checked && p.lane != nil {
		panic("gmp: internal error: a processor went idle during a turn")
	}
	p.held = false
	rt.heldProcs--
	busyProcs.Add(-1)
	if !p.surplus() {
		rt.idleProcs = append(rt.idleProcs, p)
		rt.idleCount.Add(1)
	}
}
