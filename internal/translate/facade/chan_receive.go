package facade

import (
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// A Receiver is the channel of a receive.
type Receiver[T any] struct {
	c            chan T
	mayBeSpecial bool // it may be a timer's, or a native context's
}

// From begins a receive from c, whose type shows that the program made it.
func From[T any](c <-chan T) Receiver[T] { return Receiver[T]{c: *(*chan T)(unsafe.Pointer(&c))} }

// FromAny is From for a channel that may be a timer's or a context's.
func FromAny[T any](c <-chan T) Receiver[T] {
	r := Receiver[T]{From(c).c, true}
	r.mayBeSpecial = r.mayBeTimer() || r.mayCloseOutside()
	return r
}

// Recv is <-c.
func (r Receiver[T]) Recv() T {
	v, _ := r.RecvOK()
	return v
}

// RecvOK is v, ok := <-c.
func (r Receiver[T]) RecvOK() (v T, ok bool) {
	a := addressOf(r.c)
	if a == nil || r.mayBeSpecial || polling.receives || staged {
		return r.recvBySelect()
	}
	b := bucketOf(a)
	t := sched.EnterLocked(sched.OpRecv, &b.object)
	if ok, ready, woken := take(b, r.c, &v); ready {
		t.UnlockAndReady(&b.object, woken)
		return v, ok
	}
	t = t.OrGuest()
	m := mailboxOf[T](t)
	b.open(a).receivers.Push(&m.waiter)
	t.UnlockAndPark(&b.object, sched.OpRecv)()
	t.Resume()
	v, m.value, ok = m.value, v, m.OK
	t.Release()
	return v, ok
}

func (r Receiver[T]) recvBySelect() (T, bool) {
	c := r.Case()
	c.Add(begin(sched.OpRecv, addressOf(r.c))).Wait()
	return c.TakeOK()
}

// Relay receives, and returns a channel from which a native receive gets the same
// results. It is for an ok of a named type, which no function's result converts to.
func (r Receiver[T]) Relay() <-chan T {
	relay := make(chan T, 1)
	if v, ok := r.RecvOK(); ok {
		relay <- v
	}
	close(relay)
	return relay
}

// take receives into *v, which is zero, without waiting. b is locked.
func take[T any](b *bucket, c chan T, v *T) (ok, ready bool, woken *sched.Task) {
	if !direct {
		return takeNatively(b, c, v)
	}
	r := (*record)(addressOf(c))
	var w *waiter
	closed := r.closed.Load() != 0
	if !closed {
		w = b.claimSender(addressOf(c))
	}
	switch {
	case w == nil && r.len == 0:
		if closed {
			noteClosed(addressOf(c))
		}
		return false, closed, nil
	case w == nil:
		*v = pop[T](r)
		noteReceive(b, addressOf(c), nil)
		return true, true, nil
	case r.len == 0:
		*v = *(*T)(w.Value)
	default:
		*v = exchange(r, (*T)(w.Value))
	}
	w.OK = true
	noteReceive(b, addressOf(c), w.Task)
	return true, true, w.Task
}

func takeNatively[T any](b *bucket, c chan T, v *T) (ok, ready bool, woken *sched.Task) {
	select {
	case *v, ok = <-c:
		if ready = true; !ok {
			return false, true, nil
		}
	default:
	}
	w := b.claimSender(addressOf(c))
	switch {
	case w == nil:
		return ok, ready, nil
	case ready:
		w.OK = trySend(c, (*T)(w.Value)) == wait.Done
	default:
		*v, w.OK = *(*T)(w.Value), true
		noteReceive(b, addressOf(c), w.Task)
	}
	return true, true, w.Task
}

// Range begins a range loop. Its second result declares the loop's variable.
func (r Receiver[T]) Range() (_ Receiver[T], zero T) { return r, zero }

// Next receives into *v, which it leaves alone once the channel is closed.
func (r Receiver[T]) Next(v *T) bool {
	next, ok := r.RecvOK()
	if ok {
		*v = next
	}
	return ok
}

// Len is len(c).
func (r Receiver[T]) Len() int {
	a := addressOf(r.c)
	t := sched.Enter(sched.OpLen, objectOf(a))
	b := bucketOf(a)
	b.object.Lock()
	defer b.object.Unlock()
	if timer := r.timer(); timer != nil {
		return timer.len(t)
	}
	return len(r.c)
}

// Cap is cap(c).
func (r Receiver[T]) Cap() int {
	b := bucketOf(addressOf(r.c))
	b.object.Lock()
	defer b.object.Unlock()
	if r.timer() != nil && !bufferedTimers() {
		return 0
	}
	return cap(r.c)
}
