package facade

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/wait"
)

// A select statement becomes
//
//	switch a, b := From(x).Case(), To(y).Case(v); b.Add(a.Add(Select())).Wait() {
//	case 0: v := a.Take()
//
// The operands are all evaluated before Select, since they may select too. Add then
// copies each into storage that the task reuses, so nothing is allocated. chan_glance.go
// has what comes first in a program that is not explored.

// A Selection is a select being built. Each task reuses one.
type Selection struct {
	wait      wait.Selection
	task      *sched.Task
	why       sched.Op
	cases     []storedCase // nil for a nil channel
	positions []spare.Set
}

type storedCase interface {
	wait.Case
	// end drops the user's data, unless it is a value received, and reports whether it is.
	end(chosen bool) (kept bool)
}

// Select begins a select.
func Select() *Selection { return begin(sched.OpSelect, nil) }

func begin(why sched.Op, a address) *Selection {
	jitter()
	t := sched.Enter(why, objectOf(a)).OrGuest()
	s := spare.Of[Selection](&t.Spares)
	s.wait.Begin(t)
	s.task, s.why, s.cases = t, why, s.cases[:0]
	return s
}

// storageFor returns the storage for the next case.
func storageFor[C any](s *Selection) *C {
	for len(s.positions) <= len(s.cases) {
		s.positions = append(s.positions, spare.Set{})
	}
	return spare.Of[C](&s.positions[len(s.cases)])
}

func (s *Selection) add(c storedCase) *Selection {
	s.cases = append(s.cases, c)
	s.wait.Add(c)
	return s
}

// Wait performs one case and returns its index. If it is a receive, Take must follow.
func (s *Selection) Wait() int { return s.run(true) }

// Poll is Wait for a select with a default, for which it returns -1.
func (s *Selection) Poll() int { return s.run(false) }

func (s *Selection) run(block bool) int {
	var director sched.Director
	if staged && s.why == sched.OpSelect {
		if director = s.task.Director(); director != nil {
			director.Selecting(&s.wait)
		}
	} else if !staged && s.task.Group() != nil {
		// Each case counts as an operation. Otherwise a run of selects looks coarse enough
		// to be worth sharing between processors, which then fight over its channels.
		for range s.cases {
			s.task.Point(s.why)
		}
	}
	chosen, verdict := s.wait.Run(s.why, block)
	if director != nil {
		director.Selected(chosen)
	}
	kept := false
	for i, c := range s.cases {
		if c != nil && c.end(i == chosen) {
			kept = true
		}
	}
	if !kept {
		s.task.Release()
	}
	mustBeOpen(verdict)
	return chosen
}

// A SendCase is the operands of a send in a select.
type SendCase[T any] struct {
	c     chan T
	value T
}

// Case is case c <- v.
func (s Sender[T]) Case(v T) SendCase[T] { return SendCase[T]{s.c, v} }

// Add adds c to s.
func (c *SendCase[T]) Add(s *Selection) *Selection {
	if c.c == nil {
		return s.add(nil)
	}
	stored := storageFor[sending[T]](s)
	stored.value = c.value
	stored.bind(addressOf(c.c), valuePtr(&stored.value), true)
	return s.add(stored)
}

// Poll is a select of c and a default.
func (c *SendCase[T]) Poll() int {
	if isIdle(addressOf(c.c), sched.OpSend) || !c.Try() {
		return -1
	}
	return 0
}

// Try sends, if that needs no wait.
func (c *SendCase[T]) Try() (sent bool) {
	a := addressOf(c.c)
	b := bucketOf(a)
	t := sched.EnterLocked(sched.OpSend, &b.object)
	if a == nil {
		t.Unlock(&b.object)
		return false
	}
	verdict, woken := offer(b, c.c, &c.value)
	t.UnlockAndReady(&b.object, woken)
	mustBeOpen(verdict)
	return verdict == wait.Done
}

// A RecvCase is the operand of a receive in a select, and its results.
type RecvCase[T any] struct {
	from   Receiver[T]
	task   *sched.Task
	stored *receiving[T] // nil if Try has left the results here
	value  T
	ok     bool
}

// Case is case <-c.
func (r Receiver[T]) Case() RecvCase[T] { return RecvCase[T]{from: r} }

// Add adds c to s.
func (c *RecvCase[T]) Add(s *Selection) *Selection {
	if c.from.c == nil {
		return s.add(nil)
	}
	stored := storageFor[receiving[T]](s)
	stored.bind(addressOf(c.from.c), valuePtr(&stored.value), false)
	stored.mayBeSpecial, stored.mayCloseOutside = c.from.mayBeSpecial, c.from.mayCloseOutside()
	c.task, c.stored = s.task, stored
	return s.add(stored)
}

// Poll is a select of c and a default.
func (c *RecvCase[T]) Poll() int {
	a := addressOf(c.from.c)
	if a == nil || c.from.mayBeTimer() {
		return c.Add(begin(sched.OpRecv, a)).Poll()
	}
	if isIdle(a, sched.OpRecv) || !c.Try() {
		return -1
	}
	return 0
}

// Try receives, if that needs no wait, from a channel that is neither nil nor a timer's.
func (c *RecvCase[T]) Try() (received bool) {
	b := bucketOf(addressOf(c.from.c))
	t := sched.EnterLocked(sched.OpRecv, &b.object)
	ok, ready, woken := take(b, c.from.c, &c.value)
	t.UnlockAndReady(&b.object, woken)
	c.ok = ok
	return ready
}

// Take returns what was received.
func (c *RecvCase[T]) Take() T {
	v, _ := c.TakeOK()
	return v
}

// TakeOK returns both results of the receive.
func (c *RecvCase[T]) TakeOK() (v T, ok bool) {
	if c.stored == nil {
		return c.value, c.ok
	}
	v, c.stored.value, ok = c.stored.value, v, c.stored.ok
	c.task.Release()
	return v, ok
}
