package scenario

import (
	"fmt"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func TestForStrandsFewCallsBehindASlowOne(t *testing.T) {
	const calls, batch = 3000, 8
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		for _, slow := range []int{0, 1, 700, calls / 2, calls - 100} {
			var done atomic.Int32
			body := func(i int) {
				if i == slow {
					busyUntil(t, func() bool { return done.Load() >= calls-batch })
				}
				done.Add(1)
			}
			run(t, rt, func() { gmp.For(0, calls, body) })
			expectEqual(t, "calls made", done.Load(), calls)
		}
	})
}

func TestForGivesEachProcessorOneOfAsManyLongCalls(t *testing.T) {
	for _, procs := range []int{2, 3, 8} {
		t.Run(fmt.Sprint(procs), func(t *testing.T) {
			eachModern(t, procs, func(t *testing.T, rt *gmp.Runtime) {
				run(t, rt, func() {
					gmp.For(0, 10_000, func(int) {}) // which must not make the next loop reserve several
					var begun atomic.Int32
					gmp.For(0, procs, func(int) {
						begun.Add(1)
						busyUntil(t, func() bool { return int(begun.Load()) == procs })
					})
				})
			})
		})
	}
}

func TestForRunsMoreCallsThanProcessorsWhileTheyPark(t *testing.T) {
	const calls = 50
	eachModern(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		gate := newLatch(t)
		start(t, rt, func() {
			gmp.Go(func() { // so that at first the processor has something else to do
				for range 100 {
					gmp.Yield()
				}
			})
			gmp.For(0, calls, func(int) { gate.wait() })
		})
		gate.awaitArrivals(calls)
	})
}

func TestForStopsSoonAfterAPanicInTheWidestRange(t *testing.T) {
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		for _, fatal := range []int{math.MinInt, math.MinInt + 1000} {
			body := func(i int) {
				if i == fatal {
					explodeInJob()
				}
			}
			run(t, rt, func() { wantExplosion(t, panicValue(func() { gmp.For(math.MinInt, math.MaxInt, body) })) })
		}
	})
}

func TestForBeginsNoMoreCallsBecauseOneIsPreempted(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	var inProgress gauge
	run(t, rt.Runtime, func() {
		gmp.For(0, 10, func(int) {
			inProgress.enter()
			defer inProgress.leave()
			rt.compute(30*time.Millisecond, func() bool { return false })
		})
	})
	expectEqual(t, "the most calls in progress", inProgress.peak.Load(), 1)
}
