package scenario

import (
	"context"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

func TestMutexExcludes(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var mu gmp.Mutex
		const rivals = 6
		rounds, total := scaled(1000), 0
		for range rivals {
			c.start(func() {
				for i := range rounds {
					mu.Lock()
					before := total
					if i%8 == 0 {
						gmp.Yield()
					}
					total = before + 1
					mu.Unlock()
				}
			})
		}
		c.wait()
		expectEqual(t, "increments", total, rivals*rounds)
	})
}

func TestMutexTryLock(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var mu gmp.Mutex
		for range 2 {
			expectEqual(t, "TryLock when unlocked", mu.TryLock(), true)
			expectEqual(t, "TryLock when locked", mu.TryLock(), false)
			mu.Unlock()
		}
	})
}

func TestMutexIsUnlockedByAnyoneAndWakesWaitersInOrder(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var mu gmp.Mutex
		var holders journal[int]
		c.do(mu.Lock)
		for i := range 4 {
			c.park(func() {
				mu.Lock()
				defer mu.Unlock()
				holders.add(i)
			})
		}
		c.do(mu.Unlock)
		c.wait()
		holders.expect(t, 0, 1, 2, 3)
	})
}

// On one processor the waiter only ever runs while the hog holds the mutex.
func TestMutexHogDoesNotStarveAWaiter(t *testing.T) {
	eachPolicy(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		c := &crew{t: t, places: []*gmp.Runtime{rt}}
		var mu gmp.Mutex
		var served atomic.Bool
		defer served.Store(true)
		c.do(func() {
			mu.Lock()
			gmp.Go(func() {
				mu.Lock()
				defer mu.Unlock()
				served.Store(true)
			})
			for !served.Load() {
				gmp.Yield()
				gmp.NoYield(func() {
					mu.Unlock()
					mu.Lock()
				})
			}
			mu.Unlock()
		})
	})
}

func TestUnlockOfUnlockedMutexPanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var mu gmp.Mutex
		expectPanic(t, "gmp: unlock of unlocked Mutex", mu.Unlock)
		expectEqual(t, "TryLock afterwards", mu.TryLock(), true)
	})
}

func TestLockAllocatesNothing(t *testing.T) {
	for name, l := range map[string]sync.Locker{"Mutex": new(gmp.Mutex), "RWMutex": new(gmp.RWMutex)} {
		t.Run(name, func(t *testing.T) {
			contend := func() {
				l.Lock()
				gmp.Yield()
				l.Unlock()
				gmp.Yield()
			}
			expectNoAllocations(t, contend, contend)
		})
	}
}

func TestMutexLockContextGivesUpOrLocks(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var mu gmp.Mutex
		c.do(func() { wantErr(t, mu.LockContext(cancelledContext()), context.Canceled) })
		c.do(func() { wantErr(t, mu.LockContext(t.Context()), nil) })
		ctx, cancel := context.WithCancel(t.Context())
		quitter := c.park(func() { wantErr(t, mu.LockContext(ctx), context.Canceled) })
		stayer := c.park(func() { wantErr(t, mu.LockContext(t.Context()), nil) })
		cancel()
		quitter()
		mu.Unlock()
		stayer()
		expectEqual(t, "TryLock of the mutex that the second waiter got", mu.TryLock(), false)
	})
}

func TestMutexWaiterCancelledAsItIsWokenPassesTheWakeUpOn(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		var mu gmp.Mutex
		ctx, cancel := context.WithCancel(context.Background())
		mu.Lock()
		gmp.Go(func() {
			if mu.LockContext(ctx) == nil {
				mu.Unlock()
			}
		})
		gmp.Go(func() {
			mu.Lock()
			defer mu.Unlock()
		})
		gmp.Sleep(time.Second) // virtual: until both wait
		mu.Unlock()
		cancel()
	}, gmptest.Seed(1), gmptest.Schedules(200))
}
