package wait

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// An Alarm feeds the channel of a timer or a ticker, under that channel's lock. The
// zero value is stopped.
//
// It is in no processor's timers: a receiver takes a value if one is due, and otherwise
// parks with the alarm's time as its own deadline. So a timer that nobody waits on costs
// nothing and is garbage like anything else, and Stop is a store.
//
// Only the first of several receivers, the leader, has that deadline, or each tick would
// wake them all. When its select ends, by whichever case, it wakes the next to lead.
type Alarm struct {
	when, period int64
	active       bool
	led          bool        // there is a leader, in the queue or awake
	receivers    Queue[role] // those with a deadline come first
}

type role uint8

const (
	follower role = iota
	leader
	// A director can unwind a task in the middle of a select, so such a task has the
	// deadline but leads nobody.
	loner
)

func (a *Alarm) deadline() int64 {
	if !a.active {
		return timers.Never
	}
	return a.when
}

// Take takes the value that is due by now, if any, and returns its time.
func (a *Alarm) Take(now int64) (due int64, ok bool) {
	due = a.deadline()
	if now < due {
		return 0, false
	}
	if a.period == 0 {
		a.active = false
	} else { // the ticks that were missed are dropped
		a.when = timers.After(now-(now-due)%a.period, a.period)
	}
	return due, true
}

// Start sets the time of the next value and, if it is not zero, the period. Nobody may be
// waiting yet.
func (a *Alarm) Start(when, period int64) { a.when, a.period, a.active = when, period, true }

// Stop reports whether a value was still to come.
func (a *Alarm) Stop() (wasActive bool) {
	wasActive, a.active = a.active, false
	return wasActive
}

// ResetAndUnlock is Start for an alarm that may have receivers. It unlocks the channel, and
// returns what Stop would have. t is the caller, and may be nil.
func (a *Alarm) ResetAndUnlock(t *sched.Task, channel *sched.Object, when, period int64) (wasActive bool) {
	var woken Queue[role]
	if when < a.deadline() { // whoever has the old deadline would oversleep
		for w := a.receivers.First(); w != nil && w.Value != follower; w = a.receivers.First() {
			a.receivers.Remove(w)
			if w.Claim() {
				woken.Push(w)
			}
		}
	}
	wasActive = a.active
	a.Start(when, period)
	channel.Unlock()
	woken.ReadyAll(t)
	return wasActive
}

// Enqueue is that of a Case that receives from a. A receiver is only ever woken to try
// again, so its Collect returns NotYet.
func (a *Alarm) Enqueue(s *Slot) (deadline int64) {
	w := In[role](s)
	s.alarm = a
	switch {
	case w.Value == leader:
	case s.task.Director() != nil:
		w.Value = loner
	case !a.led:
		w.Value, a.led = leader, true
	default:
		a.receivers.Push(w)
		return timers.Never
	}
	a.receivers.PushFront(w)
	return a.deadline()
}

// Dequeue is that of a Case that receives from a.
func (a *Alarm) Dequeue(s *Slot) {
	w := In[role](s)
	a.receivers.Remove(w)
	if w.Value != leader || a.receivers.First() == nil { // which spares the select's end a lock
		a.leave(s)
	}
}

// leave ends s's dealings with a. It returns the new leader, if any, to be readied.
func (a *Alarm) leave(s *Slot) *sched.Task {
	s.alarm = nil
	if was, _ := In[role](s).Take(); was != leader {
		return nil
	}
	next := a.receivers.Claim()
	if next == nil {
		a.led = false
		return nil
	}
	next.Value = leader
	return next.Task
}
