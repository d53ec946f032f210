package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/runq"
)

// A globalQueue holds a group's tasks that belong to no processor: those from
// outside, those that spilled, and those whose slice or system call has ended.
type globalQueue struct {
	mu      sharedLock
	entries runq.Chain[entry]
	started int // how many of them have
	tickets ticketSource
	sampler sampler
	spawned uint64
	size    atomics.Word // entries.Len(), for those who do not hold mu
}

func (q *globalQueue) push(e entry) {
	q.mu.Lock()
	q.add(e)
	q.unlock()
}

// add and take need q.mu.
func (q *globalQueue) add(e entry) {
	if q.entries.Push(e); e.task != nil {
		q.started++
	}
}

func (q *globalQueue) take() entry {
	e := q.entries.Pop()
	if e.task != nil {
		q.started--
	}
	return e
}

func (q *globalQueue) unlock() {
	q.size.Publish(int32(q.entries.Len()))
	q.mu.Unlock()
}

// inject queues e from outside any processor. A new task (one with no ticket)
// that is refusable is refused once the group or the runtime is closing.
func (g *Group) inject(e entry, why cause, refusable bool) error {
	q, rt := &g.global, g.rt
	if rt.director != nil {
		g.injectDirected(e, why.by)
		return nil
	}
	timed := g != rt.root || rt.wantsWake()
	q.mu.Lock()
	if e.ticket == 0 {
		if refusable && (rt.closing.Load() || g.closed.Load()) {
			q.mu.Unlock()
			return ErrClosed
		}
		e.ticket = q.tickets.take(&rt.ticketBlocks, 0)
		q.spawned++
	}
	if tr := rt.tracer.Load(); tr != nil && why.kind != 0 {
		tr.record(why.event(e, g, trace.Global))
	}
	e.stamp = q.sampler.stamp(rt, timed)
	q.add(e)
	q.unlock()
	g.wakeForWork()
	rt.makeRoom(g)
	return nil
}

// spill moves the older half of a full lane to the global queue.
func (l *lane) spill() {
	q := &l.group.global
	q.mu.Lock()
	n := (l.len() + 1) / 2
	l.p.traceBatch(trace.Spill, n)
	for range n {
		q.add(l.traceMove(l.popOldest(), trace.Global))
	}
	q.unlock()
	l.counts.Spills++
}

// refill moves this processor's share of the global queue to the back of l. It takes
// one task even if l is full, so that the global queue cannot starve. Spilling to make room
// would send the oldest to the back at every visit, and some might never run.
func (l *lane) refill() {
	if l.group.global.size.Load() > 0 {
		l.fetch()
	}
}

func (l *lane) fetch() {
	if l.len() > l.capacity {
		return
	}
	q := &l.group.global
	room := max(1, (l.capacity-l.len())/2)
	q.mu.Lock()
	queued := q.entries.Len()
	n := min(queued, queued/int(l.p.rt.procs.Load())+1, room, globalBatch)
	l.p.traceBatch(trace.Fetch, n)
	for range n {
		l.queue.Push(l.traceMove(q.take(), trace.Queue))
	}
	q.unlock()
	l.size.Publish(int32(l.len()))
}
