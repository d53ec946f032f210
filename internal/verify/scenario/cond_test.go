package scenario

import (
	"sync"
	"testing"

	"github.com/gmp/gmp"
)

func waitOnce(cond *gmp.Cond) func() {
	return func() {
		cond.L.Lock()
		defer cond.L.Unlock()
		cond.Wait()
	}
}

func TestSignalWakesOnlyTheLongestWaiter(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, l := range []sync.Locker{new(gmp.Mutex), new(gmp.RWMutex).RLocker(), new(sync.Mutex)} {
			cond := gmp.NewCond(l)
			ends := []func(){c.park(waitOnce(cond)), c.park(waitOnce(cond)), c.park(waitOnce(cond))}
			for i, end := range ends {
				c.do(cond.Signal)
				end()
				c.awaitParked(len(ends) - i - 1)
			}
		}
	})
}

func TestBroadcastWakesEveryWaiterAndIsNotSavedUp(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		cond := &gmp.Cond{L: new(gmp.Mutex)}
		for range 2 {
			cond.Signal()
			cond.Broadcast()
			for range 3 {
				c.park(waitOnce(cond))
			}
			c.do(cond.Broadcast)
			c.wait()
		}
	})
}

// A gatedLocker holds up its first Unlock, just after unlocking.
type gatedLocker struct {
	gmp.Mutex
	gate *gmp.Chan[int]
}

func (l *gatedLocker) Unlock() {
	gate := l.gate
	l.gate = nil
	if l.Mutex.Unlock(); gate != nil {
		gate.Recv()
	}
}

func TestCondLatecomerDoesNotTakeAnEarlierWakeUp(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, wake := range []func(*gmp.Cond){(*gmp.Cond).Signal, (*gmp.Cond).Broadcast} {
			gate := gmp.NewChan[int](0)
			cond := gmp.NewCond(&gatedLocker{gate: gate})
			early := c.park(waitOnce(cond)) // it has unlocked L, and has yet to park on cond
			wake(cond)
			c.park(waitOnce(cond))
			gate.Close()
			early()
			c.awaitParked(1)
			wake(cond)
			c.wait()
		}
	})
}

func TestSignalGoesToWhoeverWaitedFirstAndNotWhoeverParkedFirst(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		gate := gmp.NewChan[int](0)
		cond := gmp.NewCond(&gatedLocker{gate: gate})
		early := c.park(waitOnce(cond))
		c.park(waitOnce(cond))
		gate.Close()
		c.awaitParked(2)
		cond.Signal()
		early()
		c.awaitParked(1)
		cond.Signal()
	})
}

func TestCondLosesNoWakeUp(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var mu gmp.Mutex
		filled, emptied := gmp.NewCond(&mu), gmp.NewCond(&mu)
		full := false
		flip := func(to bool, await, announce *gmp.Cond) func() {
			return func() {
				for range scaled(400) {
					mu.Lock()
					for full == to {
						await.Wait()
					}
					full = to
					mu.Unlock()
					announce.Signal()
				}
			}
		}
		for range 3 {
			c.start(flip(true, emptied, filled))
			c.start(flip(false, filled, emptied))
		}
	})
}
