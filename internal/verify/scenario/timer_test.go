package scenario

import (
	"context"
	"math"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

const (
	shortWait   = 2 * time.Millisecond
	endlessWait = time.Duration(math.MaxInt64)
)

func expectNotBefore(t *testing.T, what string, got, earliest time.Time) {
	t.Helper()
	if got.Before(earliest) {
		t.Errorf("%s is %v too early", what, earliest.Sub(got))
	}
}

func TestSleepLastsAtLeastItsDuration(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, d := range []time.Duration{math.MinInt64, -1, 0, 1, time.Microsecond, shortWait, 2 * shortWait} {
			c.start(func() {
				start := time.Now()
				if gmp.Sleep(d); time.Since(start) < d {
					t.Errorf("Sleep(%v) returned early", d)
				}
			})
		}
	})
}

func TestLargestDurationDoesNotOverflow(t *testing.T) {
	expectParksForever(t,
		func() { gmp.After(endlessWait).Recv() },
		func() { gmp.After(endlessWait - time.Hour).Recv() },
		func() { gmp.NewTicker(endlessWait).C.Recv() },
		func() {
			fired := gmp.NewChan[int](0)
			gmp.AfterFunc(endlessWait, fired.Close)
			fired.Recv()
		})
}

func TestSleepForLargestDurationDoesNotOverflow(t *testing.T) {
	out, err := inChild(t, func() {
		for _, policy := range gmp.Policies() {
			rt, err := gmp.New(gmp.Config{Procs: 1, Policy: policy})
			if err != nil {
				t.Fatal(err)
			}
			c := &crew{t: t, places: []*gmp.Runtime{rt}}
			c.park(func() { gmp.Sleep(endlessWait) })
			c.do(func() { gmp.Sleep(shortWait) })
			c.awaitParked(1)
		}
	})
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}

func TestShortTimerFiresWhileMachinesSleepUntilALaterOne(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		later := gmp.NewTimer(time.Hour)
		defer later.Reset(0)
		var fired atomic.Bool
		var callback *gmp.Timer
		c.park(func() { later.C.Recv() })
		c.do(func() { callback = gmp.AfterFunc(time.Hour, func() { fired.Store(true) }) })
		c.awaitParked(1)
		c.do(func() { gmp.Sleep(shortWait) })
		c.awaitParked(1)
		callback.Reset(shortWait) // from outside, so no machine is awake to see it
		eventually(t, "the function has run", fired.Load)
	})
}

func TestTimerDeliversItsTimeOnce(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		due := time.Now().Add(shortWait)
		for _, ch := range []gmp.Receiver[time.Time]{gmp.NewTimer(shortWait).C, gmp.After(shortWait)} {
			at, ok := ch.Recv()
			expectEqual(t, "ok", ok, true)
			expectNotBefore(t, "the value", at, due)
			expectNotBefore(t, "the delivery", time.Now(), at)
			expectNotReady(t, ch)
		}
	})
}

func TestTimerOfNoDurationIsReadyAtOnce(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		for _, d := range []time.Duration{0, -1, math.MinInt64} {
			ch := gmp.After(d)
			expectEqual(t, "Len + Cap", ch.Len()+ch.Cap(), 0)
			expectEqual(t, "Select", gmp.Select(ch.RecvCase(nil, nil), gmp.DefaultCase()), 0)
		}
	})
}

func TestTimerStopAndResetLeaveNoStaleValue(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		timer := gmp.NewTimer(0)
		expectEqual(t, "Stop when due and not received", timer.Stop(), true)
		expectNotReady(t, timer.C)
		expectEqual(t, "Stop when stopped", timer.Stop(), false)
		expectEqual(t, "Reset when stopped", timer.Reset(0), false)
		expectEqual(t, "Reset when due and not received", timer.Reset(time.Hour), true)
		expectNotReady(t, timer.C)
		expectEqual(t, "Reset when pending", timer.Reset(0), true)
		timer.C.Recv()
		expectEqual(t, "Stop when received", timer.Stop(), false)
	})
}

func TestResetReachesReceiversThatAreAlreadyWaiting(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		timer := gmp.NewTimer(time.Hour)
		var received atomic.Int32
		receivers := []func(){
			func() { timer.C.Recv() },
			func() { timer.C.RecvContext(t.Context()) },
			func() { gmp.Select(gmp.After(time.Hour).RecvCase(nil, nil), timer.C.RecvCase(nil, nil)) },
		}
		for _, receive := range receivers {
			c.park(func() {
				receive()
				received.Add(1)
			})
		}
		for i := range receivers {
			timer.Reset(shortWait)
			eventually(t, "a receiver has the value", func() bool { return int(received.Load()) > i })
			c.awaitParked(len(receivers) - i - 1)
		}
	})
}

func TestPostponedTimerDoesNotFireAtItsOldTime(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, postpone := range []func(*gmp.Timer) bool{
			(*gmp.Timer).Stop,
			func(timer *gmp.Timer) bool { return timer.Reset(time.Hour) },
		} {
			timer := gmp.NewTimer(2 * shortWait)
			ctx, cancel := context.WithCancel(t.Context())
			var received bool
			c.start(func() { _, received, _ = timer.C.RecvContext(ctx) })
			time.Sleep(shortWait / 4) // either order is legal, but this is the one of interest
			inTime := postpone(timer)
			time.Sleep(2 * shortWait)
			cancel()
			c.wait()
			expectEqual(t, "received", received, !inTime)
		}
	})
}

func TestTimerIsEitherStoppedOrFires(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var owed, ran atomic.Int64 // ran counts values received and functions called
		timer, end := gmp.NewTimer(time.Hour), gmp.NewChan[int](0)
		timer.Stop()
		c.start(func() {
			for gmp.Select(timer.C.RecvCase(nil, nil), end.RecvCase(nil, nil)) == 0 {
				ran.Add(1)
			}
		})
		c.do(func() {
			defer end.Close()
			callback := gmp.AfterFunc(time.Hour, func() { ran.Add(1) })
			callback.Stop()
			for i := range scaled(400) {
				for _, timer := range []*gmp.Timer{timer, callback} {
					timer.Reset(time.Duration(i%20) * 200)
					if gmp.Yield(); !timer.Stop() {
						owed.Add(1)
					}
				}
			}
		})
		c.wait()
		eventually(t, "every timer that was not stopped has fired", func() bool { return ran.Load() >= owed.Load() })
		c.awaitParked(0)
		expectEqual(t, "firings", ran.Load(), owed.Load())
	})
}

func TestTimeoutsThatLoseTheirSelectAreFreed(t *testing.T) {
	heap := func() int64 {
		var m runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&m)
		return int64(m.HeapAlloc)
	}
	selects := scaled(1_000_000)
	if gmp.Engine() != "fast" {
		selects /= 5
	}
	run(t, newRuntime(t, gmp.Config{Procs: 1}), func() {
		ch := gmp.NewChan[int](0)
		gmp.Go(func() {
			for i := range selects {
				ch.Send(i)
			}
		})
		before, recv := heap(), ch.RecvCase(nil, nil)
		for range selects {
			gmp.Select(recv, gmp.After(time.Hour).RecvCase(nil, nil))
		}
		const slack = 256 << 10
		if grown := heap() - before; grown > slack {
			t.Errorf("%d timeouts left %d bytes behind", selects, grown)
		}
	})
}

func TestTickerKeepsItsPhaseAndDropsMissedTicks(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		const period = time.Millisecond
		start := time.Now()
		ticker := gmp.NewTicker(period)
		defer ticker.Stop()
		first, _ := ticker.C.Recv()
		expectNotBefore(t, "the first tick", first, start.Add(period))
		gmp.Sleep(4 * period)
		awake := time.Now()
		kept, _ := ticker.C.Recv()
		next, _ := ticker.C.Recv()
		expectNotBefore(t, "the tick that was kept", kept, first.Add(period))
		expectNotBefore(t, "the tick after it", next, awake)
		expectEqual(t, "the drift", next.Sub(first)%period, 0)
	})
}

func TestTickerStopAndResetLeaveNoStaleTick(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ticker := gmp.NewTicker(1)
		ticker.C.Recv()
		ticker.Stop()
		expectNotReady(t, ticker.C)
		ticker.Reset(1)
		ticker.C.Recv()
		ticker.C.Recv()
		ticker.Reset(time.Hour)
		expectNotReady(t, ticker.C)
	})
}

func TestAfterFuncRunsOncePerArming(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		calls := gmp.NewChan[time.Time](0)
		timer := gmp.AfterFunc(time.Hour, func() { calls.Send(time.Now()) })
		expectEqual(t, "C", timer.C, gmp.Receiver[time.Time]{})
		for _, pending := range []bool{true, false} {
			due := time.Now().Add(shortWait)
			expectEqual(t, "Reset", timer.Reset(shortWait), pending)
			at, _ := calls.Recv()
			expectNotBefore(t, "the call", at, due)
		}
		expectEqual(t, "Stop after the call", timer.Stop(), false)
		timer.Reset(time.Hour)
		expectEqual(t, "Stop when pending", timer.Stop(), true)
		expectEqual(t, "Stop when stopped", timer.Stop(), false)
		expectNotReady(t, calls.Receiver())
	})
}

func TestAfterFuncRunsOnItsMakersRuntimeWhoeverResetsIt(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		other, calls := newRuntime(t, gmp.Config{Procs: 1}), gmp.NewChan[int](1)
		var timer *gmp.Timer
		run(t, rt, func() { timer = gmp.AfterFunc(0, func() { calls.Send(0) }) })
		calls.Recv()
		run(t, other, func() { timer.Reset(0) })
		calls.Recv()
		timer.Reset(0)
		calls.Recv()
		expectEqual(t, "tasks of the maker's runtime", rt.Stats().Spawned, 4)
		expectEqual(t, "tasks of the other", other.Stats().Spawned, 1)
	})
}

func TestPendingTimersOutliveShutdownWithoutDelayingIt(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		calls := gmp.NewChan[int](2)
		var ticker *gmp.Ticker
		var distant *gmp.Timer
		run(t, rt, func() {
			ticker = gmp.NewTicker(shortWait)
			distant = gmp.AfterFunc(time.Hour, func() { calls.Send(0) })
			gmp.AfterFunc(5*shortWait, func() { calls.Send(0) })
		})
		ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
		defer cancel()
		expectEqual(t, "Shutdown", rt.Shutdown(ctx), nil)
		ticker.C.Recv()
		expectEqual(t, "Reset", distant.Reset(0), true)
		eventually(t, "both functions have run", func() bool { return calls.Len() == 2 })
	})
}

func TestTimerMisusePanics(t *testing.T) {
	const period, unmade = "gmp: a Ticker's period must be positive", "gmp: Reset of a zero Timer or Ticker"
	expectPanic(t, period, func() { gmp.NewTicker(0) })
	expectPanic(t, period, func() { gmp.NewTicker(time.Hour).Reset(-1) })
	expectPanic(t, "gmp: AfterFunc of a nil function", func() { gmp.AfterFunc(0, nil) })
	expectPanic(t, "gmp: Stop of a zero Timer", func() { new(gmp.Timer).Stop() })
	expectPanic(t, unmade, func() { new(gmp.Timer).Reset(1) })
	expectPanic(t, unmade, func() { new(gmp.Ticker).Reset(1) })
	new(gmp.Ticker).Stop() // package time allows this one
}

func TestATickWakesOnlyTheReceiversThatItConcerns(t *testing.T) {
	const receivers = 300
	rt := newRuntime(t, gmp.Config{Procs: 2})
	ticker := gmp.NewTicker(time.Hour)
	var served journal[int]
	for i := range receivers {
		rt.Go(func() {
			ticker.C.Recv()
			served.add(i)
		})
	}
	awaitParked(t, rt, receivers)
	before := rt.Stats().Switches
	ticker.Reset(20 * time.Microsecond)
	eventually(t, "each has had a tick", func() bool { return served.len() == receivers })
	if each := float64(rt.Stats().Switches-before) / receivers; each > 4 {
		t.Errorf("%.0f switches for each tick, want one to lead and one to receive", each)
	}
}

func TestTimerOutlastsReceiversThatLeaveByAnotherCase(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		timer, quit := gmp.NewTimer(time.Hour), gmp.NewChan[int](0)
		for range 3 {
			c.park(func() { gmp.Select(timer.C.RecvCase(nil, nil), timer.C.RecvCase(nil, nil), quit.RecvCase(nil, nil)) })
		}
		stayer := c.park(func() { timer.C.Recv() })
		quit.Close()
		c.awaitParked(1)
		timer.Reset(time.Microsecond)
		stayer()
	})
}

func TestTicksDoNotWaitForAReceiverThatCannotRun(t *testing.T) {
	stuck := newRuntime(t, gmp.Config{Procs: 1, Policy: gmp.UserThreads})
	ticker := gmp.NewTicker(time.Hour)
	const ahead = 3
	for range ahead {
		start(t, stuck, func() { ticker.C.Recv() })
	}
	awaitParked(t, stuck, ahead)
	defer occupy(t, stuck)()
	ticker.Reset(100 * time.Microsecond)
	eachSoleCaller(t, func(*testing.T) {
		for range 3 {
			ticker.C.Recv()
		}
	})
}
