package facade

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// An operation is the part of a case that does not depend on the element's type.
type operation struct {
	bucket  *bucket
	channel address
	value   valuePtr
	sends   bool
	ok      bool
	timer   *timerChan // if Try has found the channel to be a timer's
	outsideWatch
}

func (o *operation) bind(a address, value valuePtr, sends bool) {
	o.bucket, o.channel, o.value, o.sends = bucketOf(a), a, value, sends
	if staged && sends {
		checkBubble(o.state().bubble, "send on synctest channel")
	} else if staged {
		checkBubble(o.state().bubble, "receive on synctest channel")
	}
}

func (o *operation) Object() *sched.Object { return &o.bucket.object }

func (o *operation) queue(q *queues) *wait.Queue[valuePtr] {
	if o.sends {
		return &q.senders
	}
	return &q.receivers
}

func (o *operation) Enqueue(slot *wait.Slot) int64 {
	if staged {
		o.noteWait()
	}
	if o.timer != nil {
		return o.timer.alarm.Enqueue(slot)
	}
	w := wait.In[valuePtr](slot)
	w.Value, w.OK = o.value, false
	o.queue(o.bucket.open(o.channel)).Push(w)
	return o.watchOutside(w.Task)
}

func (o *operation) Dequeue(slot *wait.Slot) {
	if o.timer != nil {
		o.timer.alarm.Dequeue(slot)
	} else if w := wait.In[valuePtr](slot); w.Queued() {
		q := o.bucket.find(o.channel)
		o.queue(q).Remove(w)
		o.bucket.freeIfEmpty(q)
	}
}

func (o *operation) Collect(slot *wait.Slot) wait.Verdict {
	o.ok = o.timer == nil && wait.In[valuePtr](slot).OK
	if !o.ok && (o.sends || o.timer != nil) {
		return wait.NotYet // Try finds out why
	} else if !o.ok {
		noteClosed(o.channel)
	}
	return wait.Done
}

func (o *operation) end(chosen bool) (kept bool) {
	o.outsideWatch.end()
	o.channel, o.timer = nil, nil
	return chosen && !o.sends
}

// tryTimer is Try for a timer's channel.
func (o *operation) tryTimer(t *sched.Task) wait.Verdict {
	o.ok = o.timer.receive(t, o.value)
	if !o.ok {
		return wait.NotYet
	}
	return wait.Done
}

type sending[T any] struct {
	operation
	value T
}

func (s *sending[T]) Try(*sched.Task) (wait.Verdict, *sched.Task) {
	return offer(s.bucket, channelAt[T](s.channel), &s.value)
}

func (s *sending[T]) end(chosen bool) bool {
	var zero T
	s.value = zero
	return s.operation.end(chosen)
}

type receiving[T any] struct {
	operation
	mayBeSpecial bool
	value        T
}

func (r *receiving[T]) Try(t *sched.Task) (wait.Verdict, *sched.Task) {
	from := Receiver[T]{channelAt[T](r.channel), r.mayBeSpecial}
	if r.timer == nil {
		r.timer = from.timer()
	}
	if r.timer != nil {
		return r.tryTimer(t), nil
	}
	ok, ready, woken := take(r.bucket, from.c, &r.value)
	r.ok = ok
	if !ready {
		return wait.NotYet, nil
	}
	return wait.Done, woken
}
