package scenario

import (
	"context"
	"testing"

	"github.com/gmp/gmp"
)

func TestRWMutexWritersExcludeEveryone(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var rw gmp.RWMutex
		const writers = 2
		rounds, halves := scaled(400), 0
		for range writers {
			c.start(func() {
				for range rounds {
					rw.Lock()
					halves++
					gmp.Yield()
					halves++
					rw.Unlock()
				}
			})
		}
		for range 3 {
			c.start(func() {
				reader := rw.RLocker()
				for range rounds {
					reader.Lock()
					before := halves
					if gmp.Yield(); halves != before || before%2 != 0 {
						t.Errorf("a reader saw %d and then %d", before, halves)
					}
					reader.Unlock()
				}
			})
		}
		c.wait()
		expectEqual(t, "half writes", halves, 2*writers*rounds)
	})
}

func TestRWMutexTryForms(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var rw gmp.RWMutex
		expectEqual(t, "TryRLock when unlocked", rw.TryRLock(), true)
		expectEqual(t, "TryRLock beside a reader", rw.TryRLock(), true)
		rw.RUnlock()
		expectEqual(t, "TryLock beside a reader", rw.TryLock(), false)
		rw.RUnlock()
		expectEqual(t, "TryLock when unlocked", rw.TryLock(), true)
		expectEqual(t, "TryLock beside a writer", rw.TryLock(), false)
		expectEqual(t, "TryRLock beside a writer", rw.TryRLock(), false)
	})
}

func TestWaitingWriterKeepsReadersOutAndThenAdmitsThemTogether(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var rw gmp.RWMutex
		var holders journal[string]
		c.do(rw.RLock)
		c.park(func() {
			rw.Lock()
			defer rw.Unlock()
			holders.add("writer")
		})
		expectEqual(t, "TryRLock behind a writer", rw.TryRLock(), false)
		for range 2 {
			c.park(func() {
				rw.RLock() // and never unlocks
				holders.add("reader")
			})
		}
		c.do(rw.RUnlock)
		c.wait()
		holders.expect(t, "writer", "reader", "reader")
	})
}

func TestCancelledWriterAdmitsTheReadersBehindIt(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var rw gmp.RWMutex
		ctx, cancel := context.WithCancel(t.Context())
		rw.RLock()
		c.park(func() { expectEqual(t, "LockContext", rw.LockContext(ctx), context.Canceled) })
		c.park(rw.RLock)
		c.park(rw.RLock)
		c.do(cancel)
	})
}

func TestCancelledReaderHoldsNothing(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var rw gmp.RWMutex
		ctx, cancel := context.WithCancel(t.Context())
		rw.Lock()
		c.park(func() { expectEqual(t, "RLockContext", rw.RLockContext(ctx), context.Canceled) })
		c.do(cancel)
		c.wait()
		rw.Unlock()
		expectEqual(t, "TryLock", rw.TryLock(), true)
	})
}

func TestWrongUnlockOfRWMutexPanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		const unlock, rUnlock = "gmp: Unlock of unlocked RWMutex", "gmp: RUnlock of unlocked RWMutex"
		var rw gmp.RWMutex
		expectPanic(t, unlock, rw.Unlock)
		expectPanic(t, rUnlock, rw.RUnlock)
		rw.RLock()
		expectPanic(t, unlock, rw.Unlock)
		rw.RUnlock()
		rw.Lock()
		expectPanic(t, rUnlock, rw.RUnlock)
		rw.Unlock()
	})
}
