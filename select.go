package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

// A Case is one branch of a [Select], from [Chan.SendCase], [Chan.RecvCase],
// [DoneCase] or [DefaultCase], or from [SendCase] or [RecvCase] for a native channel.
// It can be used again and again, and a Select of reused cases allocates nothing,
// unless it has many native ones. The zero Case is never ready.
type Case struct {
	op        wait.Case
	ctx       context.Context
	native    wait.Native
	isDefault bool
}

// DoneCase returns a case that is ready once ctx is done.
func DoneCase(ctx context.Context) Case {
	if ctx == nil {
		panic("gmp: DoneCase of a nil context")
	}
	return Case{ctx: ctx}
}

// DefaultCase returns the case that is chosen if no other is ready.
func DefaultCase() Case { return Case{isDefault: true} }

// Select waits until one of the cases can proceed, performs it and returns its
// index. If several can, it chooses uniformly. With no cases it waits forever. It
// panics if it chooses a send on a closed channel, or has two default cases.
func Select(cases ...Case) int {
	t := sched.Enter(sched.OpSelect, nil).OrGuest()
	s, fallback := wait.Begin(t), -1
	for i := range cases {
		c := &cases[i]
		if c.ctx != nil {
			s.AddContext(c.ctx)
			continue
		}
		if c.native != nil {
			s.AddNative(c.native)
			continue
		}
		if s.Add(c.op); c.isDefault {
			if fallback >= 0 {
				panic("gmp: Select with two default cases")
			}
			fallback = i
		}
	}
	director := t.Director()
	if director != nil {
		director.Selecting(s)
	}
	chosen, verdict := s.Run(sched.OpSelect, fallback < 0)
	if director != nil {
		director.Selected(chosen)
	}
	t.Release()
	if mustBeOpen(verdict); verdict == wait.NotYet {
		return fallback
	}
	return chosen
}

// SendCase returns a case that sends whatever *v holds when [Select] is called.
// It panics if v is nil.
func (c *Chan[T]) SendCase(v *T) Case {
	if v == nil {
		panic("gmp: SendCase of a nil pointer")
	}
	return Case{op: (&sendCase[T]{c, v}).orNil()}
}

// RecvCase returns a case that receives. If it is chosen, it stores the results
// of Recv in *v and *ok. Either may be nil.
func (c *Chan[T]) RecvCase(v *T, ok *bool) Case {
	return Case{op: (&recvCase[T]{c, v, ok}).orNil()}
}

type sendCase[T any] struct {
	c     *Chan[T]
	value *T
}

func (s *sendCase[T]) orNil() wait.Case {
	if s.c == nil {
		return nil
	}
	return s
}

func (s *sendCase[T]) Object() *sched.Object { return &s.c.object }

func (s *sendCase[T]) Try(*sched.Task) (wait.Verdict, *sched.Task) { return s.c.offer(s.value) }

func (s *sendCase[T]) Enqueue(slot *wait.Slot) int64 {
	w := wait.In[T](slot)
	w.Value, w.OK = *s.value, false
	s.c.senders.Push(w)
	return timers.Never
}

func (s *sendCase[T]) Dequeue(slot *wait.Slot) {
	w := wait.In[T](slot)
	s.c.senders.Remove(w)
	w.Take()
}

func (s *sendCase[T]) Collect(slot *wait.Slot) wait.Verdict {
	if _, sent := wait.In[T](slot).Take(); !sent {
		return wait.Broken
	}
	return wait.Done
}

type recvCase[T any] struct {
	c     *Chan[T]
	value *T
	ok    *bool
}

func (r *recvCase[T]) orNil() wait.Case {
	if r.c == nil {
		return nil
	}
	return r
}

func (r *recvCase[T]) Object() *sched.Object { return &r.c.object }

func (r *recvCase[T]) Try(t *sched.Task) (wait.Verdict, *sched.Task) {
	var v T
	ok, woken := r.c.poll(t, &v)
	if !ok && !r.c.closed {
		return wait.NotYet, nil
	}
	return r.store(v, ok), woken
}

func (r *recvCase[T]) store(v T, ok bool) wait.Verdict {
	if r.value != nil {
		*r.value = v
	}
	if r.ok != nil {
		*r.ok = ok
	}
	return wait.Done
}

func (r *recvCase[T]) Enqueue(slot *wait.Slot) int64 {
	if r.c.alarm != nil {
		return r.c.alarm.Enqueue(slot)
	}
	w := wait.In[T](slot)
	w.OK = false
	r.c.receivers.Push(w)
	return timers.Never
}

func (r *recvCase[T]) Dequeue(slot *wait.Slot) {
	if r.c.alarm != nil {
		r.c.alarm.Dequeue(slot)
	} else {
		r.c.receivers.Remove(wait.In[T](slot))
	}
}

func (r *recvCase[T]) Collect(slot *wait.Slot) wait.Verdict {
	if r.c.alarm != nil {
		return wait.NotYet
	}
	return r.store(wait.In[T](slot).Take())
}

// A soleCase is the case and the variables for a wait with a context. Each task
// reuses one.
type soleCase[T any] struct {
	send  sendCase[T]
	recv  recvCase[T]
	value T
	ok    bool
}

func (c *Chan[T]) sendUntil(ctx context.Context, t *sched.Task, v T) error {
	t = t.OrGuest()
	s := spare.Of[soleCase[T]](&t.Spares)
	s.send, s.value = sendCase[T]{c, &s.value}, v
	verdict, err := wait.Until(ctx, t, sched.OpSend, s.send.orNil())
	*s = soleCase[T]{}
	t.Release()
	mustBeOpen(verdict)
	return err
}

func (c *Chan[T]) recvUntil(ctx context.Context, t *sched.Task) (v T, ok bool, err error) {
	t = t.OrGuest()
	s := spare.Of[soleCase[T]](&t.Spares)
	s.recv = recvCase[T]{c, &s.value, &s.ok}
	_, err = wait.Until(ctx, t, sched.OpRecv, s.recv.orNil())
	v, ok, *s = s.value, s.ok, soleCase[T]{}
	t.Release()
	return v, ok, err
}
