package gmp

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/wait"
)

// A Mutex is a [sync.Mutex] whose waits park the task and not its machine. The
// zero value is unlocked.
type Mutex struct {
	// A running task may barge ahead of those waiting, which saves a switch per
	// lock, until the first has waited too long and is handed the mutex.
	//
	// Waiters are woken one at a time. An Unlock that wakes one clears contended,
	// and that waiter sets it again, when it locks or parks, if others remain.
	state   atomics.Int32
	object  sched.Object
	waiters wait.Queue[starving]

	// For lending weight; see sched.Lock.
	holder taskHint
	woken  *sched.Task // to take the mutex, and it has not run since
	watch  lockWatch
}

type starving bool

const (
	unlocked = iota
	locked
	contended // locked, and Unlock must wake a waiter

	mutexSpins  = 4
	starveAfter = int64(time.Millisecond)
)

// Lock locks m, waiting until it can.
func (m *Mutex) Lock() {
	t := sched.Enter(sched.OpLock, &m.object)
	if !m.state.CompareAndSwap(unlocked, locked) {
		m.lockSlow(t)
	}
	m.holder.set(t)
}

// LockContext is Lock, unless ctx is done first. If it returns ctx.Err, m has not
// been locked. The methods of ctx must not lock m.
func (m *Mutex) LockContext(ctx context.Context) error {
	t := sched.Enter(sched.OpLock, &m.object)
	if err := ctx.Err(); err != nil {
		t.GiveUp()
		return err
	}
	if m.state.CompareAndSwap(unlocked, locked) {
		m.holder.set(t)
		return nil
	}
	t = t.OrGuest()
	defer t.Release()
	r := spare.Of[lockRequest](&t.Spares)
	*r = lockRequest{m: m, task: t, since: t.Now()}
	_, err := wait.Until(ctx, t, sched.OpLock, r)
	r.m = nil
	if err == nil {
		m.holder.set(t)
		return nil
	}
	t.GiveUp()
	if r.woken { // in place of those behind it, so the wake-up must pass to them
		if was := m.state.Swap(contended); was == unlocked {
			m.unlockSlow(t)
		}
	}
	return err
}

// TryLock locks m if that needs no wait, and reports whether it did.
func (m *Mutex) TryLock() bool {
	t := sched.Enter(sched.OpLock, &m.object)
	ok := m.state.CompareAndSwap(unlocked, locked)
	if ok {
		m.holder.set(t)
	} else {
		t.GiveUp()
	}
	return ok
}

func (m *Mutex) lockSlow(t *sched.Task) {
	var backoff atomics.Backoff
	for i := 0; i < mutexSpins && m.state.Load() != contended; i++ {
		if backoff.Wait(); m.state.Load() == unlocked && m.state.CompareAndSwap(unlocked, locked) {
			return
		}
	}
	t = t.OrGuest()
	since := t.Now()
	for again := false; ; again = true {
		w := wait.Sole[starving](t)
		w.Value = starving(again && t.Now()-since > starveAfter)
		if m.lockOrQueue(w, again) {
			break
		}
		t.Park(sched.OpLock)()
		if t.Resume(); w.OK {
			break
		}
	}
	t.Release()
}

func (m *Mutex) lockOrQueue(w *wait.Waiter[starving], again bool) (acquired bool) {
	m.object.Lock()
	defer m.object.Unlock()
	if m.contend(w.Task) {
		return true
	}
	m.queue(w, again)
	return false
}

// contend needs m.object. If it does not acquire m, t must queue.
func (m *Mutex) contend(t *sched.Task) (acquired bool) {
	if m.woken == t {
		m.woken = nil
	}
	return m.state.Swap(contended) == unlocked
}

// queue lets a waiter that has been woken in vain keep its place.
func (m *Mutex) queue(w *wait.Waiter[starving], again bool) {
	if again {
		m.waiters.PushFront(w)
	} else {
		m.waiters.Push(w)
	}
	m.watch.start((*watchedMutex)(m), w.Task, m.holder.get())
}

// A lockRequest is lockSlow as a case of a select.
type lockRequest struct {
	m     *Mutex
	task  *sched.Task
	since int64
	woken bool
}

func (r *lockRequest) Object() *sched.Object { return &r.m.object }

func (r *lockRequest) Try(*sched.Task) (wait.Verdict, *sched.Task) {
	if r.m.contend(r.task) {
		return wait.Done, nil
	}
	return wait.NotYet, nil
}

func (r *lockRequest) Enqueue(slot *wait.Slot) int64 {
	w := wait.In[starving](slot)
	w.Value, w.OK = starving(r.woken && r.task.Now()-r.since > starveAfter), false
	r.m.queue(w, r.woken)
	return timers.Never
}

func (r *lockRequest) Dequeue(slot *wait.Slot) {
	r.m.waiters.Remove(wait.In[starving](slot))
	r.m.watch.stopIf(r.m.waiters.First() == nil)
}

func (r *lockRequest) Collect(slot *wait.Slot) wait.Verdict {
	if wait.In[starving](slot).OK {
		return wait.Done
	}
	r.woken = true
	return wait.NotYet
}

// Unlock unlocks m. Any task or goroutine may do so. It panics if m is not locked.
func (m *Mutex) Unlock() {
	t := sched.Enter(sched.OpUnlock, &m.object)
	m.holder.clear()
	if !m.state.CompareAndSwap(locked, unlocked) {
		m.unlockSlow(t)
	}
}

func (m *Mutex) unlockSlow(t *sched.Task) {
	m.object.Lock()
	if m.state.Load() == unlocked {
		m.object.Unlock()
		panic("gmp: unlock of unlocked Mutex")
	}
	w := m.waiters.Claim()
	m.watch.stopIf(m.waiters.First() == nil)
	if w != nil && w.Value {
		w.OK = true
		m.holder.set(w.Task)
	} else {
		m.state.Store(unlocked)
		if w != nil {
			m.woken = w.Task
		}
	}
	if m.object.Unlock(); w != nil {
		t.Ready(w.Task)
	}
}

// An RWMutex is a [sync.RWMutex] whose waits park the task and not its machine.
// As there, a waiting writer keeps new readers out, so a reader must not lock it
// again. The zero value is unlocked.
type RWMutex struct {
	permits permits // a reader takes one, and a writer all
}

const allPermits = math.MaxInt64

// Lock locks rw for writing.
func (rw *RWMutex) Lock() { rw.LockContext(context.Background()) }

// LockContext is Lock, unless ctx is done first.
func (rw *RWMutex) LockContext(ctx context.Context) error {
	return rw.permits.acquire(ctx, sched.OpLock, allPermits, allPermits)
}

// TryLock locks rw for writing if that needs no wait, and reports whether it did.
func (rw *RWMutex) TryLock() bool { return rw.permits.tryAcquire(sched.OpLock, allPermits, allPermits) }

// Unlock undoes Lock. It panics if rw is not locked for writing.
func (rw *RWMutex) Unlock() {
	if !rw.permits.release(sched.OpUnlock, allPermits, allPermits, allPermits) {
		panic("gmp: Unlock of unlocked RWMutex")
	}
}

// RLock locks rw for reading.
func (rw *RWMutex) RLock() { rw.RLockContext(context.Background()) }

// RLockContext is RLock, unless ctx is done first.
func (rw *RWMutex) RLockContext(ctx context.Context) error {
	return rw.permits.acquire(ctx, sched.OpRLock, 1, allPermits)
}

// TryRLock locks rw for reading if that needs no wait, and reports whether it did.
func (rw *RWMutex) TryRLock() bool { return rw.permits.tryAcquire(sched.OpRLock, 1, allPermits) }

// RUnlock undoes one RLock. It panics if rw is not locked for reading.
func (rw *RWMutex) RUnlock() {
	if !rw.permits.release(sched.OpRUnlock, 1, allPermits-1, allPermits) {
		panic("gmp: RUnlock of unlocked RWMutex")
	}
}

// RLocker returns a Locker that calls RLock and RUnlock.
func (rw *RWMutex) RLocker() sync.Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }

// A Once is a [sync.Once] whose waits park the task and not its machine.
type Once struct {
	done atomics.Bool
	mu   Mutex
}

// Do calls f if this is the first call, and returns once that first f has ended.
func (o *Once) Do(f func()) {
	mustHave(f != nil, "Once.Do")
	if sched.Enter(sched.OpOnce, &o.mu.object); o.done.Load() {
		return
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if !o.done.Load() {
		defer o.done.Store(true)
		f()
	}
}
