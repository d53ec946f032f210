package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// A time slice begins when a task is taken from the local queue, and is shared
// with the tasks that it wakes and spawns. It lasts for timeSlice, or longer if
// only these are waiting:
//
//   - its own children, for up to childSlice;
//   - tasks that were themselves preempted. Long computations lose their caches
//     at each switch and gain nothing from quick turns, so the slice may last
//     sliceGrowth times as long as the least served of them has run already.

// endSliceIfOver reports whether it was. The caller is p's owner, in the scheduler.
func (p *processor) endSliceIfOver(now int64) bool {
	l := p.lane
	used := now - p.slice
	if used < timeSlice || now < p.nextSliceCheck || !l.othersWait() {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if used < l.longestSlice() {
		p.nextSliceCheck = now + timeSlice/2
		return false
	}
	l.endSlice()
	return true
}

// longestSlice applies those rules to what is queued. It needs p.mu.
func (l *lane) longestSlice() int64 {
	if l.fresh.Len() > 0 {
		return childSlice
	}
	longest, looked := int64(maxSlice), 0
	consider := func(e entry) bool {
		looked++
		if e.task == nil || looked > maxSliceScan {
			longest = 0
		} else {
			longest = min(longest, sliceGrowth*e.task.preemptedAfter)
		}
		return longest > timeSlice
	}
	l.queue.All(consider)
	if longest > timeSlice {
		q := &l.group.global
		q.mu.Lock()
		q.entries.All(consider)
		q.mu.Unlock()
	}
	return max(longest, timeSlice)
}

// preempt queues and parks t, the caller, which is in the scheduler. After a whole slice it goes to
// the global queue, which evens out the processors' loads. If only its group's
// turn is over, it stays first in line.
func (t *Task) preempt(sliceOver bool) {
	m, g := t.m, t.runIn
	p := m.p
	t.step(eventReady)
	t.preemptedAfter = t.ran
	e, why := t.entry(), cause{kind: trace.Preempt}
	p.mu.Lock()
	l := p.laneOf(g)
	if sliceOver || l.capacity == 0 || t.ran-t.ranAtSlice >= l.longestSlice() {
		t.ranAtSlice = t.ran
		g.endFavour(t, p.now)
		l.traceQueued(why, e.ticket, trace.Global)
		p.mu.Unlock()
		g.inject(e, cause{}, false)
	} else {
		l.pushFront(e)
		p.mu.Unlock()
		g.list()
	}
	m.owesWake = true
	t.step(eventPark)
	p.mu.Lock()
	t.waitsOn = OpYield
	if t.stack.Pinned() {
		p.running = t // as the hand-off in parkPinned expects
		p.mu.Unlock()
		t.parkPinned()()
	} else {
		t.toBase()()
	}
	t.Resume()
	t.preemptedAfter = 0
}

// Requeue puts t, the caller, behind the other runnable tasks, and reports
// whether there are any. If so it must Park.
func (t *Task) Requeue() bool {
	if t.noYield || t.rt.director != nil {
		return false
	}
	m, l := t.m, t.lane
	p := m.p
	p.mu.Lock()
	if p.owner != m {
		p.mu.Unlock()
		t.reacquire()
		return false
	}
	l.endSlice()
	if l.len() == 0 && l.capacity > 0 {
		l.refill() // first, or t would be ahead of them
	}
	if !l.othersWait() {
		p.mu.Unlock()
		return false
	}
	t.step(eventReady)
	l.traceQueued(cause{kind: trace.Yield}, t.ticket, trace.Queue)
	l.push(&l.queue, t.entry())
	p.mu.Unlock()
	l.group.wakeForWork()
	return true
}

// Overdue is set when some task has run for a tick without reading the clock. A loop
// that cannot afford Enter on every turn tests it, and then calls PointIfOverdue. It is only a
// hint: a monitor that finds the task still overdue sets it again.
var Overdue atomics.Bool

// PointIfOverdue is a scheduling point if the caller is the task that is overdue.
func PointIfOverdue() {
	if t := Current(); t != nil && t.m.interrupt.Load() == raised {
		clearOverdue()
		t.Point(OpCheckpoint)
	}
}

// clearOverdue leaves the cache line shared if it can.
func clearOverdue() {
	if Overdue.Load() {
		Overdue.Store(false)
	}
}

// A Quota is how many more steps a loop may take before it next reads the clock. The steps may
// suddenly become slow, so the scheduler sets it to zero whenever it finds that time has passed.
type Quota = atomics.Word

// SwapQuota makes q the quota of t, the caller, and returns the one before. Either may be nil.
func (t *Task) SwapQuota(q *Quota) *Quota {
	t.endQuota()
	return t.quota.Swap(q)
}

func (t *Task) endQuota() {
	if q := t.quota.Load(); q != nil {
		q.Publish(0)
	}
}
