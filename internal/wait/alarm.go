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
// If every receiver had that deadline, each tick would wake them all. So when there are
// several, only one in each group has it, the leader. When its select ends, by whichever
// case, it wakes the next to lead. No receiver follows one of another group, which might be
// paused or starved of processors. Ordinary goroutines count as one group.
type Alarm struct {
	when      int64
	every     uint64                       // 0 if it is stopped, and otherwise 1 + the period
	timed     Queue[role]                  // the receivers that have the deadline
	followers map[*sched.Group]Queue[role] // has each group with a leader, queued or awake
}

type role uint8

const (
	follower role = iota
	leader
	// A loner has the deadline but leads nobody. The first receiver is one, which is cheaper.
	// So is any task that has a director, who could unwind it before it had passed the lead on.
	loner
)

func (a *Alarm) deadline() int64 {
	if a.every == 0 {
		return timers.Never
	}
	return a.when
}

// Due reports whether Take would succeed.
func (a *Alarm) Due(now int64) bool { return now >= a.deadline() }

// Take takes the value that is due by now, if any, and returns its time.
func (a *Alarm) Take(now int64) (due int64, ok bool) {
	due = a.deadline()
	if now < due {
		return 0, false
	}
	if period := int64(a.every - 1); period == 0 {
		a.Stop()
	} else { // the ticks that were missed are dropped
		a.when = timers.After(now-(now-due)%period, period)
	}
	return due, true
}

// Start sets the time of the next value and, if it is not zero, the period. Nobody may be
// waiting yet.
func (a *Alarm) Start(when, period int64) { a.when, a.every = when, 1+uint64(period) }

// Stop reports whether a value was still to come.
func (a *Alarm) Stop() (wasActive bool) {
	wasActive, a.every = a.every != 0, 0
	return wasActive
}

// ResetAndUnlock is Start for an alarm that may have receivers. It unlocks the channel, and
// returns what Stop would have. t is the caller, and may be nil.
func (a *Alarm) ResetAndUnlock(t *sched.Task, channel *sched.Object, when, period int64) (wasActive bool) {
	var woken Queue[role]
	if when < a.deadline() { // whoever has the old deadline would oversleep
		a.timed.ClaimAll(&woken)
	}
	wasActive = a.Stop()
	a.Start(when, period)
	channel.Unlock()
	woken.ReadyAll(t)
	return wasActive
}

// Enqueue is that of a Case that receives from a. A receiver is only ever woken to try
// again, so its Collect returns NotYet.
func (a *Alarm) Enqueue(s *Slot) (deadline int64) {
	w, g := In[role](s), s.task.Group()
	s.alarm = a
	followers, led := a.followers[g]
	switch {
	case w.Value == leader:
	case s.task.Director() != nil || len(a.followers) == 0 && a.timed.First() == nil:
		w.Value = loner
	case led:
		w.Value = follower
		followers.Push(w)
		a.followers[g] = followers
		return timers.Never
	default:
		w.Value = leader
		if a.followers == nil {
			a.followers = map[*sched.Group]Queue[role]{}
		}
		a.followers[g] = followers
	}
	a.timed.Push(w)
	return a.deadline()
}

// Dequeue is that of a Case that receives from a.
func (a *Alarm) Dequeue(s *Slot) {
	w, g := In[role](s), s.task.Group()
	if w.Value != follower {
		a.timed.Remove(w)
	} else if w.Queued() {
		followers := a.followers[g]
		followers.Remove(w)
		a.followers[g] = followers
	}
	if w.Value != leader { // which spares the select's end a lock
		s.alarm = nil
	}
}

// leave is called as s's select ends. If it was a leader, it returns the next, if any, to be
// readied.
func (a *Alarm) leave(s *Slot) *sched.Task {
	s.alarm = nil
	if was, _ := In[role](s).Take(); was != leader {
		return nil
	}
	g := s.task.Group()
	followers := a.followers[g]
	next := followers.Claim()
	if next == nil {
		delete(a.followers, g)
		return nil
	}
	a.followers[g] = followers
	next.Value = leader
	return next.Task
}
