package gmptest_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

func TestSleepIsInstantAndExact(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		start := t.Now()
		gmp.Sleep(time.Hour)
		fired, _ := gmp.After(time.Hour).Recv()
		if d := fired.Sub(start) - 2*time.Hour; d < 0 || d > time.Millisecond || start.Year() != 2000 {
			t.Errorf("from %v to %v", start, fired)
		}
	})
}

func TestWaitingLoopsDoNotStopTheClock(t *testing.T) {
	var mu gmp.Mutex
	for name, spin := range map[string]func(*gmptest.T){
		"yield":      func(*gmptest.T) { gmp.Yield() },
		"checkpoint": func(*gmptest.T) { gmp.Checkpoint() },
		"lock":       func(*gmptest.T) { mu.Lock(); defer mu.Unlock() },
		"hand-over":  func(*gmptest.T) { together(func() {}) },
	} {
		t.Run(name, func(t *testing.T) {
			gmptest.Explore(t, func(t *gmptest.T) {
				done := false
				gmp.Go(func() { gmp.Sleep(time.Hour); done = true })
				for !done {
					spin(t)
				}
			}, gmptest.Schedules(4), gmptest.MaxSteps(max(scaled(100_000), 8000)))
		})
	}
	gmptest.Explore(t, func(t *gmptest.T) {
		for end := t.Now().Add(time.Hour); t.Now().Before(end); {
		}
	}, gmptest.Schedules(4))
}

func TestWorkRacesWithShortTimersAndNotWithLongOnes(t *testing.T) {
	within := func(limit time.Duration, steps int) func(*gmptest.T) {
		return func(t *gmptest.T) {
			timer := gmp.AfterFunc(limit, func() { t.Error("too slow") })
			for range steps {
				gmp.Checkpoint()
			}
			timer.Stop()
		}
	}
	explore(t, within(time.Millisecond, 30)).want("failed")
	explore(t, within(100*time.Millisecond, scaled(5000)), gmptest.Schedules(24)).want("passed")
}

func TestTimerTiesGoEitherWay(t *testing.T) {
	winners := map[int]bool{}
	gmptest.Explore(t, func(t *gmptest.T) {
		deadline := t.Now().Add(time.Second)
		a, stopA := t.WithDeadline(t.Context(), deadline)
		defer stopA()
		b, stopB := t.WithDeadline(t.Context(), deadline)
		defer stopB()
		winners[gmp.Select(gmp.DoneCase(a), gmp.DoneCase(b))] = true
	}, gmptest.Schedules(50))
	if len(winners) != 2 {
		t.Errorf("the winners were %v", winners)
	}
}

func TestContextDeadlinesFollowTheVirtualClock(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		ctx, cancel := t.WithTimeout(t.Context(), time.Hour)
		defer cancel()
		child, cancelChild := context.WithCancel(ctx)
		defer cancelChild()
		_, _, err := gmp.NewChan[int](0).RecvContext(child)
		deadline, _ := child.Deadline()
		if late := t.Now().Sub(deadline); err != context.DeadlineExceeded || context.Cause(ctx) != err || late < 0 || late > time.Millisecond {
			t.Errorf("%v, %v late", err, late)
		}
		past, cancelPast := t.WithTimeout(t.Context(), 0)
		if cancelPast(); past.Err() != context.DeadlineExceeded {
			t.Errorf("a past deadline gave %v", past.Err())
		}
	})
}

func TestTimedContextFollowsItsParent(t *testing.T) {
	why := errors.New("why")
	gmptest.Explore(t, func(t *gmptest.T) {
		parent, cancelParent := context.WithCancelCause(t.Context())
		ctx, cancel := t.WithTimeout(parent, time.Hour)
		defer cancel()
		watched, cancelWatched := t.WithTimeout(parent, time.Hour)
		defer cancelWatched()
		start := t.Now()
		together(func() { gmp.Select(gmp.DoneCase(watched)) }, func() {
			if cancelParent(why); ctx.Err() != context.Canceled || context.Cause(ctx) != why {
				t.Errorf("%v, because of %v", ctx.Err(), context.Cause(ctx))
			}
		})
		if d := t.Now().Sub(start); d > time.Second {
			t.Errorf("the waiter took %v", d)
		}
	})
}

func TestWaitingForATaskAtWorkDoesNotFireATimeout(t *testing.T) {
	for name, poll := range map[string]func(){"clock": func() {}, "yield": gmp.Yield} {
		t.Run(name, func(t *testing.T) {
			gmptest.Explore(t, func(t *gmptest.T) {
				done := false
				gmp.Go(func() { work(1000); done = true })
				for end := t.Now().Add(time.Minute); !done; poll() {
					if t.Now().After(end) {
						t.Fatal("timed out")
					}
				}
			}, gmptest.Schedules(12))
		})
	}
}

func TestLongWorkThatFiresATimeoutSaysWhatToRaise(t *testing.T) {
	long := func(t *gmptest.T) {
		defer gmp.AfterFunc(time.Minute, func() { t.Error("timed out") }).Stop()
		work(10_500)
	}
	explore(t, long).want("failed", "the clock was sped up", "raise the step limit")
	explore(t, long, gmptest.MaxSteps(200_000), gmptest.Schedules(2)).want("passed")
}

func work(steps int) {
	for range steps {
		gmp.Checkpoint()
	}
}
