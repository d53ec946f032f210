package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/histogram"
	"github.com/gmp/gmp/internal/sched/runq"
)

// A lane is the local run queue of one processor for one group. Its methods
// need the processor's lock.
//
// The next slot and fresh hold what the running task has woken and spawned.
// They come first, and inherit its time slice. When the slice ends they go to
// the back of the queue, so a task waits at most one slice for each that is
// ahead of it.
type lane struct {
	next      *Task
	nextStamp stamp
	fresh     runq.Ring[entry] // newest first, which keeps a tree of tasks small
	queue     runq.Ring[entry] // oldest first; each starts a new slice

	// Thieves read these without the lock.
	size    atomics.Word // of fresh and queue
	nextSeq atomics.Word // odd while the next slot is full
	served  atomics.Word // 1 while its processor is taking from it

	children *runq.Ring[entry] // where children go: fresh, or under a classic policy queue
	sampler  sampler
	capacity int // 0 if the policy has no local queues
	p        *processor
	group    *Group
	nextFor  *Group // whose tasks may have the next slot: group, or under some policies noGroup
	counts   Counts
	delays   *histogram.Histogram
	_        cacheLine
}

var noGroup = new(Group)

func newLane(p *processor, g *Group) *lane {
	cfg := &p.rt.cfg
	l := &lane{p: p, group: g, nextFor: noGroup, capacity: cfg.QueueSize}
	if cfg.NextSlot {
		l.nextFor = g
	}
	l.children = &l.queue
	if cfg.NewestFirst {
		l.children = &l.fresh
	}
	return l
}

func (l *lane) len() int { return l.fresh.Len() + l.queue.Len() }

// othersWait reports whether any task is queued here or globally, leaving aside
// the next slot. It needs no lock.
func (l *lane) othersWait() bool { return l.size.Load() > 0 || l.group.global.size.Load() > 0 }

// push adds e to ring, which is l.fresh or l.queue.
func (l *lane) push(ring *runq.Ring[entry], e entry) {
	n := l.len()
	if n >= l.capacity {
		if l.capacity == 0 {
			l.group.global.push(e)
			return
		}
		l.spill()
		n = l.len()
	}
	*ring.Extend() = e
	l.size.Publish(int32(n + 1))
}

// pushFront keeps a preempted task first in line.
func (l *lane) pushFront(e entry) {
	l.traceQueued(cause{kind: trace.Preempt}, e.ticket, trace.Front)
	e.stamp = l.sampler.stamp(l.p.rt, true)
	if l.capacity == 0 {
		l.group.global.push(e)
		return
	}
	l.queue.PushOldest(e)
	l.size.Publish(int32(l.len()))
}

// pop returns the task to run next, from the global queue if need be.
func (l *lane) pop() (e entry) {
	switch {
	case l.next != nil:
		return l.takeNext()
	case l.fresh.Len() > 0:
		e = l.fresh.PopNewest()
	default:
		if l.queue.Len() == 0 {
			l.refill()
		}
		if l.queue.Len() == 0 {
			return e
		}
		e = l.queue.PopOldest()
		l.p.slice = l.p.now
	}
	l.size.Publish(int32(l.len()))
	return e
}

// popOldest removes the task that has waited longest. l must not be empty, and
// the caller publishes its size.
func (l *lane) popOldest() entry {
	if l.queue.Len() > 0 {
		return l.queue.PopOldest()
	}
	return l.fresh.PopOldest()
}

// endSlice moves the tasks that shared the slice, in the next slot and in fresh, to the
// back of the queue.
func (l *lane) endSlice() {
	l.demoteNext()
	l.p.traceBatch(trace.Demote, l.fresh.Len())
	for l.fresh.Len() > 0 {
		l.queue.Push(l.traceMove(l.fresh.PopNewest(), trace.Queue))
	}
}

// all yields every task in l, and where it is.
func (l *lane) all(yield func(trace.Place, entry) bool) {
	more := l.next == nil || yield(trace.Next, l.next.entry())
	l.fresh.All(func(e entry) bool { more = more && yield(trace.Fresh, e); return more })
	l.queue.All(func(e entry) bool { more = more && yield(trace.Queue, e); return more })
}

// recordDelay notes how long a stamped entry was queued.
func (l *lane) recordDelay(s stamp) {
	if l.delays == nil {
		l.delays = new(histogram.Histogram)
	}
	l.delays.Add(s.until(l.p.rt.now()), s.weight())
}
