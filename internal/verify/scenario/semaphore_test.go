package scenario

import (
	"context"
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func TestSemaphoreNeitherOverlendsNorLosesPermitsUnderCancellation(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		const size = 5
		sem := gmp.NewSemaphore(size)
		var held atomic.Int64
		for range 6 {
			c.start(func() {
				for range scaled(400) {
					n := rand.Int64N(size + 1)
					ctx, cancel := context.WithTimeout(context.Background(), rand.N(100*time.Microsecond))
					if sem.Acquire(ctx, n) == nil {
						if total := held.Add(n); total > size {
							t.Errorf("%d permits are held, of %d", total, size)
						}
						gmp.Yield()
						held.Add(-n)
						sem.Release(n)
					}
					cancel()
				}
			})
		}
		c.wait()
		expectEqual(t, "TryAcquire of all", sem.TryAcquire(size), true)
		expectEqual(t, "TryAcquire of one more", sem.TryAcquire(1), false)
	})
}

func TestLargeSemaphoreRequestIsNotOvertaken(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		sem := gmp.NewSemaphore(3)
		sem.TryAcquire(2)
		large := c.park(func() { expectEqual(t, "Acquire", sem.Acquire(t.Context(), 3), nil) })
		c.park(func() { expectEqual(t, "Acquire", sem.Acquire(t.Context(), 1), nil) })
		sem.Release(1)
		expectEqual(t, "TryAcquire behind a waiter", sem.TryAcquire(1), false)
		c.awaitParked(2)
		sem.Release(1)
		large()
		c.awaitParked(1)
		sem.Release(3)
	})
}

func TestCancelledSemaphoreWaiterAdmitsThoseBehindItThatFit(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		sem := gmp.NewSemaphore(3)
		sem.TryAcquire(1)
		ctx, cancel := context.WithCancel(t.Context())
		ends := []func(){c.park(func() { expectEqual(t, "Acquire", sem.Acquire(ctx, 3), context.Canceled) })}
		for range 3 {
			ends = append(ends, c.park(func() { expectEqual(t, "Acquire", sem.Acquire(t.Context(), 1), nil) }))
		}
		c.do(cancel)
		for _, end := range ends[:3] {
			end()
		}
		c.awaitParked(1)
		sem.Release(1)
	})
}

func TestFailedAcquireTakesNothing(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		sem := gmp.NewSemaphore(2)
		expectEqual(t, "Acquire with a done context", sem.Acquire(cancelledContext(), 1), context.Canceled)
		if sem.Acquire(t.Context(), 3) == nil {
			t.Error("Acquire of more permits than there are succeeded")
		}
		expectEqual(t, "TryAcquire of too many", sem.TryAcquire(3), false)
		expectEqual(t, "TryAcquire of all", sem.TryAcquire(2), true)
	})
}

func TestSemaphoreMisusePanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		const negative = "gmp: a negative number of Semaphore permits"
		sem := gmp.NewSemaphore(2)
		expectPanic(t, negative, func() { gmp.NewSemaphore(-1) })
		expectPanic(t, negative, func() { sem.Acquire(t.Context(), -1) })
		expectPanic(t, negative, func() { sem.TryAcquire(-1) })
		expectPanic(t, negative, func() { sem.Release(-1) })
		sem.TryAcquire(1)
		expectPanic(t, "gmp: Semaphore released more than was acquired", func() { sem.Release(2) })
		expectEqual(t, "TryAcquire of all afterwards", sem.TryAcquire(2), false)
	})
}
