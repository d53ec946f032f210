package sched

import "github.com/gmp/gmp/internal/observe/trace"

// A time slice begins when a task is taken from the local queue, and is shared
// with the tasks that it wakes and spawns. It lasts for timeSlice, or longer if
// only these are waiting:
//
//   - its own children, for up to familySlice;
//   - tasks that were themselves preempted. Long computations lose their caches
//     at each switch and gain nothing from quick turns, so the slice may last
//     seniority times as long as the least served of them has run already.

// sliceIsOver also ends the slice if it is. m is in the scheduler.
func (p *processor) sliceIsOver(now int64) bool {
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

func (l *lane) longestSlice() int64 {
	if l.fresh.Len() > 0 {
		return familySlice
	}
	longest, looked := int64(maxSlice), 0
	consider := func(e entry) bool {
		if looked++; e.task == nil || looked > maxSeniors {
			longest = 0
		} else {
			longest = min(longest, seniority*e.task.preemptedAfter)
		}
		return longest > timeSlice
	}
	if l.queue.All(consider); longest > timeSlice {
		q := &l.group.global
		q.mu.Lock()
		q.entries.All(consider)
		q.mu.Unlock()
	}
	return max(longest, timeSlice)
}

// giveWay preempts t, which is in the scheduler. After a whole slice it goes to
// the global queue, which evens out the processors' loads. If only its group's
// turn is over, it stays first in line.
func (t *Task) giveWay(sliceOver bool) {
	m, g := t.m, t.runIn
	p := m.p
	t.step(eventReady)
	t.preemptedAfter = t.ran
	e, why := t.entry(), cause{kind: trace.Preempt}
	p.mu.Lock()
	l := p.laneOf(g)
	if sliceOver = sliceOver || l.capacity == 0 || t.ran-t.ranAtSlice >= l.longestSlice(); sliceOver {
		t.ranAtSlice = t.ran
		l.traceQueued(why, e.ticket, trace.Global)
		p.mu.Unlock()
		g.inject(e, cause{}, false)
	} else {
		l.traceQueued(why, e.ticket, trace.Front)
		e.stamp = l.sampler.stamp(m.rt, true)
		l.queue.PushOldest(e)
		l.size.Publish(int32(l.len()))
		p.mu.Unlock()
		g.list()
	}
	m.unannounced = true
	t.step(eventPark)
	p.mu.Lock()
	if t.waitsOn = OpYield; t.stack.Pinned() {
		p.running = t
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
		t.regain()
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
	l.group.announce()
	return true
}
