package wait

import (
	"cmp"
	"context"
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Verdict is what came of a case.
type Verdict uint8

const (
	NotYet Verdict = iota
	Done
	Broken // it was chosen, and the caller must panic
)

// A Case is one way for a select to end. It keeps no state of the select, so it
// can be reused. All but Object and Collect are called with the object locked.
type Case interface {
	Object() *sched.Object
	// Try proceeds if it can. The select readies any task that it returns.
	Try(t *sched.Task) (Verdict, *sched.Task)
	// Enqueue waits in s. It returns when to Try again if nobody has woken it.
	Enqueue(s *Slot) (deadline int64)
	// Dequeue ends a wait that lost.
	Dequeue(s *Slot)
	// Collect ends the wait that won. NotYet starts the select over.
	Collect(s *Slot) Verdict
}

// A Slot is one position in a select.
type Slot struct {
	c       Case // nil if it can never proceed, is native, or is a context that is not yet watched
	ctx     context.Context
	done    <-chan struct{} // ctx.Done(), if ctx is set
	object  *sched.Object
	task    *sched.Task
	outcome sched.Outcome
	waiters spare.Set
	alarm   *Alarm // that it has waited on, and may be the leader of
}

// isDone does not ask ctx.Err, which may be the user's code: locks may be held.
func (s *Slot) isDone() bool {
	select {
	case <-s.done:
		return true
	default:
		return false
	}
}

// In returns the waiter to use in s.
func In[T any](s *Slot) *Waiter[T] {
	w := spare.Of[Waiter[T]](&s.waiters)
	w.Task, w.outcome = s.task, s.outcome
	return w
}

// A Selection is a select being built and run. Each task reuses one.
type Selection struct {
	task     *sched.Task
	slots    []Slot
	order    []int32 // the slots in the order that they are tried
	locked   []*sched.Object
	contexts int
	watches  watches

	natives     []Native // by slot, as far as the last; nil for the others
	nativeCount int      // of those that are not nil, if there are any
}

// Begin starts a select for t, which may be a guest.
func Begin(t *sched.Task) *Selection { return spare.Of[Selection](&t.Spares).Begin(t) }

// Begin starts a select in s, which only t may ever use.
func (s *Selection) Begin(t *sched.Task) *Selection {
	if s.task == nil {
		s.task = t
	}
	if len(s.slots) > 0 { // the last one panicked as it was being built
		s.forget()
	}
	s.natives, s.contexts = s.natives[:0], 0
	return s
}

func (s *Selection) addSlot() *Slot {
	i := len(s.slots)
	if i == cap(s.slots) {
		s.grow()
	}
	s.slots, s.order = s.slots[:i+1], s.order[:i+1]
	s.order[i] = int32(i)
	return &s.slots[i]
}

// grow sets what a slot keeps from one select to the next.
func (s *Selection) grow() {
	used := len(s.slots)
	all := slices.Grow(s.slots, 1)
	all = all[:cap(all)]
	for i := range all {
		all[i].task, all[i].outcome = s.task, sched.Outcome(i+1)
	}
	s.slots, s.order = all[:used], slices.Grow(s.order, len(all)-used)
}

// Add appends a case. A nil one never proceeds.
func (s *Selection) Add(c Case) {
	if slot := s.addSlot(); c != nil {
		slot.c, slot.object = c, c.Object()
	}
}

// AddContext appends a case that proceeds once ctx is done.
func (s *Selection) AddContext(ctx context.Context) {
	var done <-chan struct{}
	callContext(s.task, func() { done = ctx.Done() })
	slot := s.addSlot()
	if done != nil {
		slot.ctx, slot.done = ctx, done
		s.contexts++
	}
}

// Operands is for sched.Cases.
func (s *Selection) Operands() []any {
	operands := make([]any, len(s.slots))
	for i := range s.slots {
		if slot := &s.slots[i]; slot.ctx != nil {
			operands[i] = slot.done
		} else if slot.c != nil {
			operands[i] = slot.object
		}
	}
	return operands
}

// Run performs one case, chosen uniformly among those that can proceed, and
// returns its index. If none can and block is false, it returns NotYet.
func (s *Selection) Run(why sched.Op, block bool) (chosen int, v Verdict) {
	t := s.task
	mixed, watches := len(s.natives) > 0, block && s.contexts > 0
	chosen, v, locked := s.tryEach(!mixed && !watches)
	if v == NotYet && mixed && block && t.YieldToWoken() {
		chosen, v, _ = s.tryEach(false)
	}
	if v == NotYet && watches {
		s.watches.bind(s)
	}
	if mixed {
		return s.finishMixed(why, block, chosen, v)
	}
	for ; v == NotYet; locked = false {
		var woken *sched.Task
		if !locked { // each case could have been ready when we looked elsewhere
			s.lockAll()
			chosen, v, woken = s.tryAll()
		}
		if v != NotYet || !block {
			if s.unlockAll(); woken != nil {
				t.Ready(woken)
			}
			break
		}
		deadline := s.enqueueAll()
		s.unlockAll()
		t.SetDeadline(deadline)
		t.Park(why)()
		t.Resume()
		if deadline != timers.Never {
			t.ClearDeadline()
		}
		chosen, v = s.dequeueAll()
	}
	s.end()
	return chosen, v
}

// tryEach shuffles the cases as it goes. If told to, it keeps the locks that it takes, until one is
// busy. It reports whether no case could proceed and it still has them all.
func (s *Selection) tryEach(keep bool) (chosen int, v Verdict, locked bool) {
	for i := range s.order {
		if left := len(s.order) - i; left > 1 {
			j := i + s.task.Choose(left)
			s.order[i], s.order[j] = s.order[j], s.order[i]
		}
		chosen = int(s.order[i])
		var woken *sched.Task
		switch slot := &s.slots[chosen]; {
		case slot.c != nil:
			free := slot.object.TryLock()
			if !free {
				keep = false
				s.unlockAll()
				slot.object.Lock()
			}
			v, woken = slot.c.Try(s.task)
			if keep && v == NotYet {
				s.locked = append(s.locked, slot.object)
			} else {
				slot.object.Unlock()
			}
		case slot.ctx != nil && slot.isDone():
			v = Done
		case chosen < len(s.natives) && s.natives[chosen] != nil:
			v = s.natives[chosen].try()
		}
		if v != NotYet {
			if s.unlockAll(); woken != nil {
				s.task.Ready(woken)
			}
			return chosen, v, false
		}
	}
	return -1, NotYet, keep
}

func (s *Selection) tryAll() (int, Verdict, *sched.Task) {
	for _, i := range s.order {
		switch slot := &s.slots[i]; {
		case slot.c != nil:
			if v, woken := slot.c.Try(s.task); v != NotYet {
				return int(i), v, woken
			}
		case slot.ctx != nil && slot.isDone():
			return int(i), Done, nil
		}
	}
	return -1, NotYet, nil
}

// lockAll locks every case's object. Only if one is busy, or named twice, does it
// pay to sort them into the order that rules out deadlock.
func (s *Selection) lockAll() {
	for i := range s.slots {
		if slot := &s.slots[i]; slot.c != nil {
			s.locked = append(s.locked, slot.object)
		}
	}
	busy := slices.IndexFunc(s.locked, func(o *sched.Object) bool { return !o.TryLock() })
	if busy < 0 {
		return
	}
	for _, o := range s.locked[:busy] {
		o.Unlock()
	}
	slices.SortFunc(s.locked, func(a, b *sched.Object) int { return cmp.Compare(a.Rank(), b.Rank()) })
	s.locked = slices.Compact(s.locked)
	for _, o := range s.locked {
		o.Lock()
	}
}

func (s *Selection) unlockAll() {
	for i, o := range s.locked {
		o.Unlock()
		s.locked[i] = nil
	}
	s.locked = s.locked[:0]
}

func (s *Selection) enqueueAll() (deadline int64) {
	s.task.Open()
	deadline = timers.Never
	for _, i := range s.order {
		if slot := &s.slots[i]; slot.c != nil {
			deadline = min(deadline, slot.c.Enqueue(slot))
		}
	}
	return deadline
}

func (s *Selection) dequeueAll() (chosen int, v Verdict) {
	won := s.task.Outcome()
	for i := range s.slots {
		switch slot := &s.slots[i]; {
		case slot.outcome == won:
			chosen, v = i, slot.c.Collect(slot)
		case slot.c != nil:
			slot.object.Lock()
			slot.c.Dequeue(slot)
			slot.object.Unlock()
		}
	}
	return chosen, v
}

func (s *Selection) end() {
	s.forget()
	if s.contexts > 0 {
		s.watches.unbind(s.task)
	}
}

// forget drops the cases, which may hold the user's data.
func (s *Selection) forget() {
	for i := range s.slots {
		slot := &s.slots[i]
		if slot.alarm != nil {
			slot.leaveAlarm()
		}
		slot.c, slot.ctx, slot.object = nil, nil, nil
	}
	s.slots, s.order = s.slots[:0], s.order[:0]
}

func (s *Slot) leaveAlarm() {
	s.object.Lock()
	next := s.alarm.leave(s)
	s.object.Unlock()
	if next != nil {
		s.task.Ready(next)
	}
}

// Until runs c alone, unless ctx is done first. t may be a guest.
func Until(ctx context.Context, t *sched.Task, why sched.Op, c Case) (Verdict, error) {
	s := Begin(t)
	s.Add(c)
	s.AddContext(ctx)
	if chosen, v := s.Run(why, true); chosen == 0 {
		return v, nil
	}
	var err error
	callContext(t, func() { err = ctx.Err() })
	return NotYet, err
}
