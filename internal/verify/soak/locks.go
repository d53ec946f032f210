package soak

import (
	"context"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// exclusively has a few tasks count under a lock. If two hold it at once, one
// overwrites the other's count.
func (a *agent) exclusively(guarded *batch, most int, lock func(*agent), unlock func()) {
	a.together(2+a.rand.IntN(4), func(a *agent) {
		var held batch
		for range a.size(most) {
			id := a.rand.Uint64()
			lock(a)
			next := *guarded
			next.add(id)
			a.maybeYield()
			*guarded = next
			unlock()
			held.add(id)
		}
		a.ledger[locks].in.post(&held)
	})
	a.ledger[locks].out.post(guarded)
}

func (a *agent) mutex() {
	var (
		once gmp.Once
		mu   *gmp.Mutex
	)
	create := func() {
		gmp.Yield()
		if mu != nil {
			a.failf("Once called a second function")
		}
		mu = new(gmp.Mutex)
	}
	a.exclusively(new(batch), 20_000, func(a *agent) {
		once.Do(create)
		if !a.oneIn(8) || !mu.TryLock() {
			mu.Lock()
		}
	}, func() { mu.Unlock() })
}

func (a *agent) rwMutex() {
	var (
		rw      gmp.RWMutex
		guarded batch
		readers gmp.WaitGroup
	)
	for range 3 {
		a.start(&readers, func(a *agent) {
			for range a.size(400) {
				if a.oneIn(64) {
					a.persist(rw.RLockContext)
				} else if !a.oneIn(8) || !rw.TryRLock() {
					rw.RLock()
				}
				before := guarded
				a.maybeYield()
				if guarded != before {
					a.failf("a writer got in beside a reader")
				}
				rw.RUnlock()
			}
		})
	}
	a.exclusively(&guarded, 400, func(a *agent) {
		if a.oneIn(64) {
			a.persist(rw.LockContext)
		} else if !a.oneIn(8) || !rw.TryLock() {
			rw.Lock()
		}
	}, rw.Unlock)
	readers.Wait()
}

func (a *agent) semaphore() {
	permits := 1 + a.rand.Int64N(5)
	s := gmp.NewSemaphore(permits)
	var taken atomic.Int64
	a.together(2+a.rand.IntN(4), func(a *agent) {
		for range a.size(400) {
			id, n := a.rand.Uint64(), 1+a.rand.Int64N(permits)
			a.ledger[locks].in.add(id)
			if a.oneIn(64) {
				a.persist(func(ctx context.Context) error { return s.Acquire(ctx, n) })
			} else if !a.oneIn(8) || !s.TryAcquire(n) {
				a.check(s.Acquire(context.Background(), n))
			}
			if now := taken.Add(n); now > permits {
				a.failf("%d of %d permits are taken", now, permits)
			}
			a.ledger[locks].out.add(id)
			a.maybeYield()
			taken.Add(-n)
			s.Release(n)
		}
	})
	if !s.TryAcquire(permits) {
		a.failf("permits were lost")
	}
}

// sharedLocks has tasks of unequal groups hold a lock for long enough that the monitor lends
// weight to them, while others of their groups compete.
func (a *agent) sharedLocks() {
	var mu gmp.Mutex
	var rw gmp.RWMutex
	s := gmp.NewSemaphore(1)
	lock := pick(a.rand,
		locker{mu.LockContext, mu.Unlock},
		locker{func(context.Context) error { mu.Lock(); return nil }, mu.Unlock},
		locker{rw.LockContext, rw.Unlock},
		locker{func(ctx context.Context) error { return s.Acquire(ctx, 1) }, func() { s.Release(1) }})
	a.inNewGroup(randomShare(a.rand), func(g *gmp.Group) {
		light, err := g.NewGroup(gmp.GroupConfig{Weight: 1})
		if !a.check(err) {
			return
		}
		a.homes = []*gmp.Group{g, light, g.Keyed("key"), pick(a.rand, a.groups...)}
		var rivals gmp.WaitGroup
		for range a.size(8) {
			a.start(&rivals, (*agent).passTime)
		}
		a.exclusively(new(batch), 16, func(a *agent) {
			if a.oneIn(16) {
				a.persist(lock.lock)
			} else {
				a.check(lock.lock(context.Background()))
			}
			a.passTime()
		}, lock.unlock)
		rivals.Wait()
	})
}

type locker struct {
	lock   func(context.Context) error
	unlock func()
}

// cond passes messages through a slot that two conditions guard.
func (a *agent) cond() {
	var (
		mu              gmp.Mutex
		filled, emptied = gmp.NewCond(&mu), gmp.NewCond(&mu)
		slot            uint64
		full, closed    bool
		consumers       gmp.WaitGroup
	)
	for range 1 + a.rand.IntN(3) {
		a.start(&consumers, func(a *agent) {
			var received batch
			mu.Lock()
			defer mu.Unlock()
			for full || !closed {
				if full {
					received.add(slot)
					full = false
					emptied.Signal()
				} else {
					filled.Wait()
				}
			}
			a.ledger[messages].out.post(&received)
		})
	}
	a.together(2, func(a *agent) {
		a.produce(a.size(400), func(v uint64) {
			mu.Lock()
			for full {
				emptied.Wait()
			}
			slot, full = v, true
			mu.Unlock()
			filled.Signal()
		})
	})
	mu.Lock()
	closed = true
	mu.Unlock()
	filled.Broadcast()
	consumers.Wait()
}
