package gmp

import (
	"context"
	"iter"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// A Chan is a channel with the semantics of Go's own, whose waits park the task
// and not its machine. It belongs to no runtime, and works from ordinary
// goroutines too. A nil *Chan is a nil channel: it is never ready.
type Chan[T any] struct {
	// If there are receivers waiting, the buffer is empty; if there are senders,
	// it is full. Both wait at once only for one select that does both.
	object    sched.Object
	closed    bool
	receivers wait.Queue[T]
	senders   wait.Queue[T]
	buffer    []T
	head, len int
	alarm     *wait.Alarm // the source of its values, if it is a timer's; T is then time.Time
}

const (
	errSendOnClosed = misuse("send on closed channel")
	errCloseClosed  = misuse("close of closed channel")
	errCloseNil     = misuse("close of nil channel")
)

// NewChan returns a channel that buffers capacity values. It panics if capacity
// is negative.
func NewChan[T any](capacity int) *Chan[T] {
	if capacity < 0 {
		panic(misuse("gmp: NewChan with a negative capacity"))
	}
	return &Chan[T]{buffer: make([]T, capacity)}
}

// Send and Recv repeat the commonest cases of offer and take: nobody is waiting, or one
// task that is not in a select. Calling those would add a tenth to their cost.

// Send sends v, waiting for a receiver or for room. It panics if c is closed.
func (c *Chan[T]) Send(v T) {
	if c == nil {
		parkForever(sched.OpSend)
	}
	t := sched.EnterLocked(sched.OpSend, &c.object)
	w := c.receivers.TakeSole()
	if w != nil {
		w.Value, w.OK = v, true
		t.UnlockAndReady(&c.object, w.Task)
		return
	}
	if c.closed || c.receivers.First() != nil {
		verdict, woken := c.offer(&v)
		if verdict != wait.NotYet {
			t.UnlockAndReady(&c.object, woken)
			mustBeOpen(verdict)
			return
		}
	} else if c.len < len(c.buffer) {
		c.push(&v)
		t.Unlock(&c.object)
		return
	}
	t = t.OrGuest()
	w = wait.Sole[T](t)
	w.Value = v
	c.senders.Push(w)
	t.UnlockAndPark(&c.object, sched.OpSend)()
	t.Resume()
	_, sent := w.Take()
	t.Release()
	if !sent {
		panic(errSendOnClosed)
	}
}

// Recv receives a value, waiting for one. Once c is closed and empty, it returns
// the zero value and false.
func (c *Chan[T]) Recv() (v T, ok bool) {
	if c == nil {
		parkForever(sched.OpRecv)
	}
	if c.alarm != nil {
		v, ok, _ = c.recvUntil(context.Background(), sched.Enter(sched.OpRecv, &c.object))
		return v, ok
	}
	t := sched.EnterLocked(sched.OpRecv, &c.object)
	if c.len == 0 {
		w := c.senders.TakeSole()
		if w != nil {
			v, w.OK = w.Value, true
			t.UnlockAndReady(&c.object, w.Task)
			t.Waited()
			return v, true
		}
	} else if c.senders.First() == nil {
		v = c.pop()
		t.Unlock(&c.object)
		t.Waited()
		return v, true
	}
	if c.closed || c.len > 0 || c.senders.First() != nil {
		ok, woken := c.take(&v)
		if ok || c.closed {
			t.UnlockAndReady(&c.object, woken)
			t.Waited()
			return v, ok
		}
	}
	t = t.OrGuest()
	w := wait.Sole[T](t)
	c.receivers.Push(w)
	t.UnlockAndPark(&c.object, sched.OpRecv)()
	t.Resume()
	v, ok = w.Take()
	t.Release()
	return v, ok
}

// offer sends without waiting. c is locked.
func (c *Chan[T]) offer(v *T) (wait.Verdict, *sched.Task) {
	if c.closed {
		return wait.Broken, nil
	}
	if c.receivers.First() != nil {
		w := c.receivers.Claim()
		if w != nil {
			w.Value, w.OK = *v, true
			return wait.Done, w.Task
		}
	}
	if c.len == len(c.buffer) {
		return wait.NotYet, nil
	}
	c.push(v)
	return wait.Done, nil
}

func (c *Chan[T]) push(v *T) {
	tail := c.head + c.len
	if tail >= len(c.buffer) || tail < 0 {
		tail -= len(c.buffer)
	}
	c.buffer[tail] = *v
	c.len++
}

func (c *Chan[T]) pop() (v T) {
	slot := &c.buffer[c.head]
	v, *slot = *slot, v
	c.len--
	c.head++
	if c.head == len(c.buffer) {
		c.head = 0
	}
	return v
}

// take receives without waiting, and sets *v only if it did. c is locked.
func (c *Chan[T]) take(v *T) (ok bool, woken *sched.Task) {
	var sender *wait.Waiter[T]
	if c.senders.First() != nil {
		sender = c.senders.Claim()
		if sender != nil {
			sender.OK, woken = true, sender.Task
		}
	}
	if c.len == 0 {
		if sender != nil {
			*v = sender.Value
		}
		return sender != nil, woken
	}
	*v = c.pop()
	if sender != nil {
		c.push(&sender.Value)
	}
	return true, woken
}

func (c *Chan[T]) unlock(t, woken *sched.Task) {
	c.object.Unlock()
	if woken != nil {
		t.Ready(woken)
	}
}

func mustBeOpen(sent wait.Verdict) {
	if sent == wait.Broken {
		panic(errSendOnClosed)
	}
}

func parkForever(why sched.Op) {
	t := sched.Enter(why, nil).OrGuest()
	t.Park(why)()
	t.Resume()
}

// TrySend sends v if that needs no wait, and reports whether it did. It panics if
// c is closed.
func (c *Chan[T]) TrySend(v T) bool {
	t := sched.Enter(sched.OpSend, c.identity())
	if c == nil {
		return false
	}
	c.object.Lock()
	verdict, woken := c.offer(&v)
	c.unlock(t, woken)
	mustBeOpen(verdict)
	return verdict == wait.Done
}

// TryRecv is Recv if that needs no wait, and ready reports whether it did not.
func (c *Chan[T]) TryRecv() (v T, ok, ready bool) {
	t := sched.Enter(sched.OpRecv, c.identity())
	if c == nil {
		return v, false, false
	}
	c.object.Lock()
	ok, woken := c.poll(t, &v)
	ready = ok || c.closed
	c.unlock(t, woken)
	if ready {
		t.Waited()
	}
	return v, ok, ready
}

// poll is take for a channel that may be a timer's.
func (c *Chan[T]) poll(t *sched.Task, v *T) (ok bool, woken *sched.Task) {
	if c.alarm == nil {
		return c.take(v)
	}
	due, ok := c.alarm.Take(t.Now())
	if ok {
		*any(v).(*time.Time) = t.Time(due)
	}
	return ok, nil
}

// SendContext is Send, unless ctx is done first. It returns nil if and only if
// v was sent, and otherwise ctx.Err.
func (c *Chan[T]) SendContext(ctx context.Context, v T) error {
	if err := ctx.Err(); err != nil {
		Checkpoint()
		return err
	}
	sent := c.TrySend(v)
	if sent {
		return nil
	}
	return c.sendUntil(ctx, sched.Current(), v)
}

// RecvContext is Recv, unless ctx is done first. If it returns ctx.Err, it has
// taken no value.
func (c *Chan[T]) RecvContext(ctx context.Context) (v T, ok bool, err error) {
	if err := ctx.Err(); err != nil {
		Checkpoint()
		return v, false, err
	}
	v, ok, ready := c.TryRecv()
	if ready {
		return v, ok, nil
	}
	return c.recvUntil(ctx, sched.Current())
}

// Close closes c and wakes everything that waits on it. It panics if c is nil or
// already closed.
func (c *Chan[T]) Close() {
	if c == nil {
		panic(errCloseNil)
	}
	t := sched.Enter(sched.OpClose, &c.object)
	c.object.Lock()
	if c.closed {
		c.object.Unlock()
		panic(errCloseClosed)
	}
	c.closed = true
	var woken wait.Queue[T]
	c.receivers.ClaimAll(&woken)
	c.senders.ClaimAll(&woken)
	c.object.Unlock()
	woken.ReadyAll(t)
}

// Len returns the number of values in the buffer.
func (c *Chan[T]) Len() int {
	sched.Enter(sched.OpLen, c.identity())
	if c == nil {
		return 0
	}
	c.object.Lock()
	defer c.object.Unlock()
	return c.len
}

// Cap returns the size of the buffer.
func (c *Chan[T]) Cap() int {
	if c == nil {
		return 0
	}
	return len(c.buffer)
}

// All receives values until c is closed, as ranging over a channel does.
func (c *Chan[T]) All() iter.Seq[T] {
	return func(yield func(T) bool) {
		pulled := sched.IsPulled()
		for {
			var v T
			var ok bool
			if pulled {
				v, ok, _ = c.recvUntil(context.Background(), sched.EnterAsPuller(sched.OpRecv))
			} else {
				v, ok = c.Recv()
			}
			if !ok || !yield(v) {
				return
			}
		}
	}
}

func (c *Chan[T]) identity() *sched.Object {
	if c == nil {
		return nil
	}
	return &c.object
}

// A Sender is the sending half of a [Chan], as chan<- T is of a channel. Its zero
// value is a nil channel.
type Sender[T any] struct{ c *Chan[T] }

// Sender returns a view of c that can only send and close.
func (c *Chan[T]) Sender() Sender[T] { return Sender[T]{c} }

// Send is [Chan.Send].
func (s Sender[T]) Send(v T) { s.c.Send(v) }

// TrySend is [Chan.TrySend].
func (s Sender[T]) TrySend(v T) bool { return s.c.TrySend(v) }

// SendContext is [Chan.SendContext].
func (s Sender[T]) SendContext(ctx context.Context, v T) error { return s.c.SendContext(ctx, v) }

// SendCase is [Chan.SendCase].
func (s Sender[T]) SendCase(v *T) Case { return s.c.SendCase(v) }

// Close is [Chan.Close].
func (s Sender[T]) Close() { s.c.Close() }

// Len is [Chan.Len].
func (s Sender[T]) Len() int { return s.c.Len() }

// Cap is [Chan.Cap].
func (s Sender[T]) Cap() int { return s.c.Cap() }

// A Receiver is the receiving half of a [Chan], as <-chan T is of a channel. Its
// zero value is a nil channel.
type Receiver[T any] struct{ c *Chan[T] }

// Receiver returns a view of c that can only receive.
func (c *Chan[T]) Receiver() Receiver[T] { return Receiver[T]{c} }

// Recv is [Chan.Recv].
func (r Receiver[T]) Recv() (v T, ok bool) { return r.c.Recv() }

// TryRecv is [Chan.TryRecv].
func (r Receiver[T]) TryRecv() (v T, ok, ready bool) { return r.c.TryRecv() }

// RecvContext is [Chan.RecvContext].
func (r Receiver[T]) RecvContext(ctx context.Context) (v T, ok bool, err error) {
	return r.c.RecvContext(ctx)
}

// RecvCase is [Chan.RecvCase].
func (r Receiver[T]) RecvCase(v *T, ok *bool) Case { return r.c.RecvCase(v, ok) }

// All is [Chan.All].
func (r Receiver[T]) All() iter.Seq[T] { return r.c.All() }

// Len is [Chan.Len].
func (r Receiver[T]) Len() int { return r.c.Len() }

// Cap is [Chan.Cap].
func (r Receiver[T]) Cap() int { return r.c.Cap() }
