package facade

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// An operation is the part of a case that does not depend on the element's type.
type operation struct {
	bucket  *bucket
	channel address
	value   parcel
	sends   bool
	ok      bool
	timer   *timerChan // if Try has found the channel to be a timer's
	vigil
}

func (o *operation) aim(a address, value parcel, sends bool) {
	o.bucket, o.channel, o.value, o.sends = bucketOf(a), a, value, sends
}

func (o *operation) Object() *sched.Object { return &o.bucket.object }

func (o *operation) queue(q *queues) *wait.Queue[parcel] {
	if o.sends {
		return &q.senders
	}
	return &q.receivers
}

func (o *operation) Enqueue(slot *wait.Slot) int64 {
	if o.timer != nil {
		return o.timer.alarm.Enqueue(slot)
	}
	w := wait.In[parcel](slot)
	w.Value, w.OK = o.value, false
	o.queue(o.bucket.open(o.channel)).Push(w)
	return o.watchOutside(w.Task)
}

func (o *operation) Dequeue(slot *wait.Slot) {
	if o.timer != nil {
		o.timer.alarm.Dequeue(slot)
	} else if w := wait.In[parcel](slot); w.Queued() {
		q := o.bucket.find(o.channel)
		o.queue(q).Remove(w)
		o.bucket.tidy(q)
	}
}

func (o *operation) Collect(slot *wait.Slot) wait.Verdict {
	o.ok = o.timer == nil && wait.In[parcel](slot).OK
	if !o.ok && (o.sends || o.timer != nil) {
		return wait.NotYet // Try finds out why
	}
	return wait.Done
}

func (o *operation) end(chosen bool) (kept bool) {
	o.vigil.end()
	o.channel, o.timer = nil, nil
	return chosen && !o.sends
}

// ring is Try for a timer's channel.
func (o *operation) ring(t *sched.Task) wait.Verdict {
	if o.ok = o.timer.receive(t, o.value); !o.ok {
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
	wary  bool
	value T
}

func (r *receiving[T]) Try(t *sched.Task) (wait.Verdict, *sched.Task) {
	from := Receiver[T]{channelAt[T](r.channel), r.wary}
	if r.timer == nil {
		r.timer = from.timer()
	}
	if r.timer != nil {
		return r.ring(t), nil
	}
	ok, ready, woken := take(r.bucket, from.c, &r.value)
	if r.ok = ok; !ready {
		return wait.NotYet, nil
	}
	return wait.Done, woken
}
