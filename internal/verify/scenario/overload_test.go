package scenario

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func TestExpiredJobsLeaveTheQueueAndLeaveFewTasks(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1}).Runtime
	g := addGroup(t, rt, gmp.GroupConfig{MaxQueued: 1})
	release := occupy(t, rt)
	for range 20 {
		ctx, cancel := context.WithCancel(t.Context())
		result := make(chan error)
		go func() { result <- g.TryRun(ctx, func() error { t.Error("it ran"); return nil }) }()
		eventually(t, "it is queued", func() bool { return g.Stats().QueuedJobs == 1 })
		cancel()
		wantErr(t, <-result, context.Canceled)
	}
	var ran atomic.Bool
	wantErr(t, g.Go(func() { ran.Store(true) }), nil)
	if s := g.Stats(); s.Spawned != 1 {
		t.Errorf("%d tasks were made for a queue of 1", s.Spawned)
	}
	release()
	eventually(t, "the live job has run", ran.Load)
}

func TestMaxQueueDelayDropsRunAndRefusesButKeepsAcceptedJobs(t *testing.T) {
	tier := soleGroup(t, gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Hour})
	g, gate := tier.Keyed("a"), newLatch(t)
	var ran atomic.Bool
	wantErr(t, g.Go(gate.wait), nil)
	wantErr(t, g.Go(func() { ran.Store(true) }), nil)
	gate.awaitArrivals(1)
	wantErr(t, tier.SetConfig(gmp.GroupConfig{MaxActive: 1, MaxQueueDelay: time.Millisecond}), nil)
	for _, g := range []*gmp.Group{g, tier.Keyed("b")} { // one waits for room, and the other for a place
		wantErr(t, g.Run(t.Context(), func() error { t.Error("it ran"); return nil }), gmp.ErrFull)
	}
	wantErr(t, g.Go(func() { t.Error("it ran") }), gmp.ErrFull)
	if s := tier.Stats(); s.Shed != 2 || s.Refused != 1 || s.QueuedJobs != 1 {
		t.Errorf("%d shed, %d refused and %d queued, want 2, 1 and 1", s.Shed, s.Refused, s.QueuedJobs)
	}
	gate.open()
	eventually(t, "the accepted job has run", ran.Load)
}

// Go's jobs cannot be dropped, so only refusing the right ones keeps the rest in time.
func TestMaxQueueDelayKeepsAnswersInTimeAtThreeTimesCapacity(t *testing.T) {
	const cost, limit, length = time.Millisecond, 20 * time.Millisecond, time.Second
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	g := addGroup(t, rt.Runtime, gmp.GroupConfig{MaxQueueDelay: limit})
	end, inTime := rt.now()+length, 0
	var offer func()
	offer = func() {
		due := rt.now() + limit*3/2
		g.Go(func() {
			if rt.pass(cost); rt.now() >= end {
				return
			}
			if rt.now() <= due {
				inTime++
			}
			offer()
			offer()
			offer()
		})
	}
	run(t, rt.Runtime, offer)
	wantErr(t, g.Wait(t.Context()), nil)
	wantNear(t, "answers in time, over capacity", ratio(time.Duration(inTime)*cost, length), 1)
}

func TestSubmitOrRunBoundsProducersThatFillTheScope(t *testing.T) {
	const limit = 4
	for _, producers := range []int{1, limit} {
		g := soleGroup(t, gmp.GroupConfig{})
		for _, config := range []gmp.ScopeConfig{{Limit: limit}, {Limit: limit, Group: g}} {
			s := gmp.NewScope(t.Context(), config)
			var held gauge
			var done atomic.Int32
			for range producers {
				s.Go(func(ctx context.Context) (err error) {
					for i := 0; i < 200 && err == nil; i++ {
						held.enter()
						err = s.SubmitOrRun(ctx, func(context.Context) error {
							gmp.Yield()
							held.leave()
							done.Add(1)
							return nil
						})
					}
					return err
				})
			}
			wantErr(t, s.Wait(), nil)
			if peak := held.peak.Load(); peak > limit+int32(producers) || done.Load() != int32(200*producers) {
				t.Errorf("%d producers held %d items at once, and %d were done", producers, peak, done.Load())
			}
		}
	}
}
