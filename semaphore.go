package gmp

import (
	"context"
	"fmt"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

// A Semaphore is a fixed number of permits, granted first come, first served: a
// large request keeps smaller ones behind it waiting.
type Semaphore struct {
	size    int64
	permits permits
}

// NewSemaphore returns a semaphore of n permits. It panics if n is negative.
func NewSemaphore(n int64) *Semaphore { return &Semaphore{size: mustBeCount(n)} }

// Acquire takes n permits, waiting for them unless ctx is done first. If it
// returns an error it has taken none. Asking for more than there are is an error.
func (s *Semaphore) Acquire(ctx context.Context, n int64) error {
	if mustBeCount(n) > s.size {
		return fmt.Errorf("gmp: Acquire of %d permits from a Semaphore of %d", n, s.size)
	}
	return s.permits.acquire(ctx, sched.OpAcquire, n, s.size)
}

// TryAcquire takes n permits if that needs no wait, and reports whether it did.
func (s *Semaphore) TryAcquire(n int64) bool {
	return s.permits.tryAcquire(sched.OpAcquire, mustBeCount(n), s.size)
}

// Release gives back n permits. It panics if fewer are taken.
func (s *Semaphore) Release(n int64) {
	if !s.permits.release(sched.OpRelease, mustBeCount(n), s.size, s.size) {
		panic("gmp: Semaphore released more than was acquired")
	}
}

func mustBeCount(n int64) int64 {
	if n < 0 {
		panic("gmp: a negative number of Semaphore permits")
	}
	return n
}

// permits is a semaphore that is told its size, so that its zero value works.
type permits struct {
	object  sched.Object
	taken   int64
	waiters wait.Queue[demand]

	// For lending weight; see sched.Lock.
	holders holderHints
	watch   lockWatch
}

// A demand is what a waiter wants.
type demand struct{ permits int64 }

// take needs the lock.
func (p *permits) take(t *sched.Task, n, size int64) bool {
	if p.waiters.First() != nil || n > size-p.taken {
		return false
	}
	p.taken += n
	p.holders.add(t)
	return true
}

func (p *permits) tryAcquire(op sched.Op, n, size int64) bool {
	t := sched.Enter(op, &p.object)
	p.object.Lock()
	ok := p.take(t, n, size)
	if p.object.Unlock(); !ok {
		t.GiveUp()
	}
	return ok
}

func (p *permits) acquire(ctx context.Context, op sched.Op, n, size int64) error {
	t := sched.Enter(op, &p.object)
	if err := ctx.Err(); err != nil {
		t.GiveUp()
		return err
	}
	p.object.Lock()
	ok := p.take(t, n, size)
	if p.object.Unlock(); ok {
		return nil
	}
	t = t.OrGuest()
	r := spare.Of[request](&t.Spares)
	*r = request{p, t, n, size}
	_, err := wait.Until(ctx, t, op, r)
	if r.p = nil; err != nil { // those behind it may fit
		t.GiveUp()
		p.object.Lock()
		p.grantAndUnlock(t, size)
	}
	t.Release()
	return err
}

// release gives back n permits, unless fewer than n or more than most are taken.
func (p *permits) release(op sched.Op, n, most, size int64) bool {
	t := sched.Enter(op, &p.object)
	p.object.Lock()
	ok := n <= p.taken && p.taken <= most
	if ok {
		p.taken -= n
		p.holders.remove(t, p.taken)
	}
	p.grantAndUnlock(t, size)
	return ok
}

func (p *permits) grantAndUnlock(t *sched.Task, size int64) {
	var woken wait.Queue[demand]
	for w := p.waiters.First(); w != nil && w.Value.permits <= size-p.taken; w = p.waiters.First() {
		if p.waiters.Remove(w); w.Claim() {
			p.taken += w.Value.permits
			p.holders.add(w.Task)
			woken.Push(w)
		}
	}
	p.watch.stopIf(p.waiters.First() == nil)
	p.object.Unlock()
	woken.ReadyAll(t)
}

// A request is a wait for permits, as a case of a select.
type request struct {
	p       *permits
	task    *sched.Task
	n, size int64
}

func (r *request) Object() *sched.Object { return &r.p.object }

func (r *request) Try(*sched.Task) (wait.Verdict, *sched.Task) {
	if r.p.take(r.task, r.n, r.size) {
		return wait.Done, nil
	}
	return wait.NotYet, nil
}

func (r *request) Enqueue(slot *wait.Slot) int64 {
	w := wait.In[demand](slot)
	w.Value = demand{r.n}
	r.p.waiters.Push(w)
	r.p.watch.start((*watchedPermits)(r.p), r.task, r.p.holders.any())
	return timers.Never
}

func (r *request) Dequeue(slot *wait.Slot)         { r.p.waiters.Remove(wait.In[demand](slot)) }
func (r *request) Collect(*wait.Slot) wait.Verdict { return wait.Done }
