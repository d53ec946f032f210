package scenario

import (
	"os"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

func TestWaitGroupReleasesEveryWaiterAtZero(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var wg gmp.WaitGroup
		for range 2 {
			c.do(wg.Wait)
			wg.Add(3)
			for range 3 {
				c.park(wg.Wait)
			}
			c.do(func() { wg.Add(-2) })
			c.awaitParked(3)
			c.do(wg.Done)
			c.wait()
		}
	})
}

func TestWaitGroupIsReusedAsSoonAsWaitReturns(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var wg gmp.WaitGroup
		var done [3]int
		for round := range scaled(200) {
			for i := range done {
				wg.Go(func() { done[i] = round })
			}
			wg.Wait()
			expectEqual(t, "the children's writes", done, [...]int{round, round, round})
		}
	})
}

func TestWaitGroupAddOfZeroReleasesNobodyEarly(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var wg gmp.WaitGroup
		var finished, stop atomic.Bool
		work := gmp.NewChan[struct{}](1)
		c.start(func() {
			for range work.All() {
				finished.Store(true)
				wg.Done()
			}
		})
		c.start(func() {
			for !stop.Load() {
				for range 100 {
					wg.Add(0)
				}
				gmp.Yield()
				runtime.Gosched()
			}
		})
		c.do(func() {
			defer stop.Store(true)
			defer work.Close()
			for range scaled(1000) {
				finished.Store(false)
				wg.Add(1)
				work.Send(struct{}{})
				if wg.Wait(); !finished.Load() {
					t.Error("Wait returned before Done")
					return
				}
			}
		})
	})
}

func TestWaitGroupGoCountsGoexitAsDone(t *testing.T) {
	eachSoleCaller(t, func(*testing.T) {
		var wg gmp.WaitGroup
		wg.Go(runtime.Goexit)
		wg.Wait()
	})
}

func TestWaitGroupGoCountsHandledPanicAsDone(t *testing.T) {
	handled := make(chan any, 1)
	rt := newRuntime(t, gmp.Config{PanicHandler: func(p *gmp.PanicError) { handled <- p.Value }})
	run(t, rt, func() {
		var wg gmp.WaitGroup
		wg.Go(func() { panic("handled") })
		wg.Wait()
	})
	expectEqual(t, "the handler's value", <-handled, "handled")
}

func TestWaitGroupGoLetsNoWaiterPastAnUnhandledPanic(t *testing.T) {
	out, err := inChild(t, func() {
		var wg gmp.WaitGroup
		wg.Go(func() { panicFromDeepInside("unhandled") })
		wg.Wait()
		os.Exit(0)
	})
	if err == nil || !strings.Contains(out, "panic: unhandled") || !strings.Contains(out, "panicFromDeepInside") {
		t.Errorf("want the panic and its stack, got %v:\n%s", err, out)
	}
}

func TestWaitGroupMisusePanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var wg gmp.WaitGroup
		expectPanic(t, "gmp: WaitGroup.Go of a nil function", func() { wg.Go(nil) })
		wg.Wait()
		expectPanic(t, "gmp: negative WaitGroup counter", wg.Done)
	})
}
