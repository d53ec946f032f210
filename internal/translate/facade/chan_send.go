package facade

import (
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/wait"
)

// A Sender is the channel of a send. Having it apart from the value means that T is
// inferred from the channel alone, and the value converts as it would be assigned.
type Sender[T any] struct{ c chan T }

// To begins a send on c.
func To[T any](c chan<- T) Sender[T] { return Sender[T]{*(*chan T)(unsafe.Pointer(&c))} }

// A mailbox is a task's waiter, and the value, for a wait on one channel.
type mailbox[T any] struct {
	waiter
	value T
}

func mailboxOf[T any](t *sched.Task) *mailbox[T] {
	m := spare.Of[mailbox[T]](&t.Spares)
	m.OK = false
	if m.Task == nil {
		m.Task, m.Value = t, valuePtr(&m.value)
	}
	return m
}

// Send is c <- v.
func (s Sender[T]) Send(v T) {
	a := addressOf(s.c)
	if a == nil || polling.sends || staged {
		s.sendBySelect(v)
		return
	}
	b := bucketOf(a)
	t := sched.EnterLocked(sched.OpSend, &b.object)
	if verdict, woken := offer(b, s.c, &v); verdict != wait.NotYet {
		t.UnlockAndReady(&b.object, woken)
		mustBeOpen(verdict)
		return
	}
	t = t.OrGuest()
	m := mailboxOf[T](t)
	m.value = v
	b.open(a).senders.Push(&m.waiter)
	t.UnlockAndPark(&b.object, sched.OpSend)()
	t.Resume()
	var zero T
	sent := m.OK
	m.value = zero
	t.Release()
	if !sent {
		s.Send(v) // to panic, unless untranslated code took the room that was ours
	}
}

func (s Sender[T]) sendBySelect(v T) {
	c := s.Case(v)
	c.Add(begin(sched.OpSend, addressOf(s.c))).Wait()
}

// offer sends without waiting. b is locked.
func offer[T any](b *bucket, c chan T, v *T) (wait.Verdict, *sched.Task) {
	a := addressOf(c)
	if w := b.claimReceiver(a); w != nil {
		*(*T)(w.Value), w.OK = *v, true
		noteSend(b, a, w.Task)
		return wait.Done, w.Task
	}
	if r := (*record)(a); direct {
		switch {
		case r.closed.Load() != 0:
			return wait.Broken, nil
		case r.len == r.cap:
			return wait.NotYet, nil
		}
		push(r, v)
		noteSend(b, a, nil)
		return wait.Done, nil
	}
	if b.hasCloseWatcher(a) {
		return offerPastCloseWatcher(a), nil
	}
	return trySend(c, v), nil
}

// trySend must not panic, since a lock is held.
func trySend[T any](c chan T, v *T) (verdict wait.Verdict) {
	verdict = wait.Broken
	defer func() {
		if verdict == wait.Broken {
			_ = recover()
		}
	}()
	select {
	case c <- *v:
		return wait.Done
	default:
		return wait.NotYet
	}
}

// mustBeOpen panics with Go's own error.
func mustBeOpen(sent wait.Verdict) {
	if sent == wait.Broken {
		closedChannel <- struct{}{}
	}
}

var closedChannel = func() chan struct{} {
	c := make(chan struct{})
	close(c)
	return c
}()

// Len is len(c).
func (s Sender[T]) Len() int { return From(s.c).Len() }
