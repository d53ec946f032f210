package parallel_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/parallel"
)

var intervals = []interval{{0, 0}, {5, 2}, {7, 8}, {-3, 3}, {0, 100}, {-50_000, 50_000}, {math.MaxInt - 999, math.MaxInt}, {math.MinInt, math.MinInt + 999}}

func (v interval) indexes() []int {
	all := []int{}
	for i := v.lo; i < v.hi; i++ {
		all = append(all, i)
	}
	return all
}

// A run is consecutive indexes. Joining runs is associative, and notices any that are out of order.
type run struct {
	interval
	broken bool
}

func joinRuns(a, b run) run {
	switch {
	case a == run{}:
		return b
	case b == run{}:
		return a
	}
	return run{interval{a.lo, b.hi}, a.broken || b.broken || a.hi != b.lo}
}

func TestRangesVisitEachIndexOnceAndKeepOrder(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		for _, v := range intervals {
			ctx, items := t.Context(), v.indexes()
			check := func(name string, ok bool, err error) {
				if !ok || err != nil {
					t.Errorf("%s over %v: wrong result, or error %v", name, v, err)
				}
			}
			visits := make([]int, len(items))
			err := errors.Join(
				parallel.For(ctx, v.lo, v.hi, func(i int) error { visits[i-v.lo]++; return nil }),
				parallel.ForSlice(ctx, visits, func(n *int) error { *n += 10; return nil }),
				parallel.ForSpans(ctx, v.lo, v.hi, func(lo, hi int) error {
					for i := lo; i < hi; i++ {
						visits[i-v.lo] += 100
					}
					return nil
				}))
			check("For", !slices.ContainsFunc(visits, func(n int) bool { return n != 111 }), err)

			same := func(i int) (int, error) { return i, nil }
			mapped, err := parallel.Map(ctx, v.lo, v.hi, same)
			check("Map", slices.Equal(mapped, items), err)
			mapped, err = parallel.MapSlice(ctx, items, same)
			check("MapSlice", slices.Equal(mapped, items), err)

			var want run
			if len(items) > 0 {
				want.interval = v
			}
			one := func(i int) (run, error) { return run{interval: interval{i, i + 1}}, nil }
			got, err := parallel.Reduce(ctx, v.lo, v.hi, run{}, one, joinRuns)
			check("Reduce", got == want, err)
			got, err = parallel.ReduceSlice(ctx, items, run{}, one, joinRuns)
			check("ReduceSlice", got == want, err)
			got, err = parallel.ReduceSpans(ctx, v.lo, v.hi, run{}, func(lo, hi int) (run, error) { return run{interval: interval{lo, hi}}, nil }, joinRuns)
			check("ReduceSpans", got == want, err)
		}
	})
}

// Each scheduling point that reads the clock cuts a batch short.
func TestBatchesThatAreCutShortLoseNothing(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		want := run{interval: interval{0, 20_000}}
		got, err := parallel.Reduce(t.Context(), want.lo, want.hi, run{}, func(i int) (run, error) {
			if i%7 == 0 {
				gmp.Yield()
			}
			return run{interval: interval{i, i + 1}}, nil
		}, joinRuns)
		if got != want || err != nil {
			t.Errorf("got %v and %v", got, err)
		}
	})
}

func TestFindGivesThePlainLoopsAnswer(t *testing.T) {
	const n = 30_000
	items := interval{0, n}.indexes()
	everywhere(t, func(t *testing.T) {
		for _, match := range []int{0, 1, 777, n / 2, n - 1, n} {
			for _, bad := range []int{match - 1, match + 1} {
				f := func(i int) (bool, error) {
					if i == bad {
						return false, errExploded
					}
					return i >= match, nil
				}
				want := fmt.Sprint(match%n, match < n, nil)
				if bad >= 0 && bad < match {
					want = fmt.Sprint(0, false, errExploded)
				}
				if got := fmt.Sprint(parallel.Find(t.Context(), 0, n, f)); got != want {
					t.Errorf("Find: got %s, want %s", got, want)
				}
				if got := fmt.Sprint(parallel.FindSlice(t.Context(), items, f)); got != want {
					t.Errorf("FindSlice: got %s, want %s", got, want)
				}
			}
		}
	})
}

func TestEndlessRangeStops(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		var calls gauge
		endless := func(ctx context.Context, end func() error) error {
			var made atomic.Int32
			defer func() {
				if n := calls.now.Load(); n != 0 {
					t.Errorf("%d calls are still in progress", n)
				}
			}()
			return parallel.For(ctx, math.MinInt, math.MaxInt, func(int) error {
				defer calls.enter()()
				if made.Add(1) == 5000 {
					return end()
				}
				return nil
			})
		}
		if err := endless(t.Context(), func() error { return errExploded }); err != errExploded {
			t.Errorf("got %v", err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		for range 2 { // the second time, it is done already
			if err := endless(ctx, func() error { cancel(); return nil }); err != context.Canceled {
				t.Errorf("got %v", err)
			}
		}
		wantExplosion(t, func() { endless(t.Context(), func() error { explode(); return nil }) })
	})
	wantGoexit(t, func() { parallel.For(t.Context(), 0, 10, func(int) error { runtime.Goexit(); return nil }) })
}

func TestFewLongItemsSpreadAtOnce(t *testing.T) {
	for _, procs := range []int{2, 3, 8} {
		m := &meeting{t: t, size: int32(procs)}
		inTask(t, procs, func() { parallel.For(t.Context(), 0, procs, func(int) error { m.attend(); return nil }) })
	}
}

func TestSlowItemsAfterManyBriefOnesSpread(t *testing.T) {
	const brief, slow = 2_000_000, 400
	var calls gauge
	inTask(t, 2, func() {
		parallel.For(t.Context(), 0, brief+slow, func(i int) error {
			if i >= brief && calls.peak.Load() < 2 {
				defer calls.enter()()
				compute(27)
				runtime.Gosched() // in case there is only one core
			}
			return nil
		})
	})
	if calls.peak.Load() < 2 {
		t.Error("one worker made all the slow calls")
	}
}

// The batch is in the hands of each worker in turn, once the others have run out of calls and left.
func TestWorkersReturnForCallsThatAreGivenBack(t *testing.T) {
	const n = 4000
	gmptest.Explore(t, func(t *gmptest.T) {
		var calls gauge
		slowCalls, alone, turning := 0, false, t.Rand().IntN(n)
		parallel.For(t.Context(), 0, n, func(i int) error {
			if i == turning {
				gmp.Sleep(time.Hour)
				alone = true
				parallel.Recurse(fib, 1) // which ends the batch, as the scheduler does outside Explore
			} else if alone {
				defer calls.enter()()
				slowCalls++
				gmp.Sleep(time.Second)
			}
			return nil
		})
		if peak, want := int(calls.peak.Load()), min(slowCalls/8, 3); peak < want {
			t.Errorf("of %d slow calls, %d were made at once", slowCalls, peak)
		}
	}, gmptest.Schedules(50))
}

func TestAtMostOneCallForEachProcessor(t *testing.T) {
	for _, procs := range []int{1, 2, 7} {
		var calls gauge
		inTask(t, procs, func() {
			for range 20 {
				parallel.For(t.Context(), 0, 200, func(int) error {
					defer calls.enter()()
					gmp.Yield()
					return nil
				})
			}
		})
		if peak := int(calls.peak.Load()); peak > procs {
			t.Errorf("%d calls at once on %d processors", peak, procs)
		}
	}
}

func TestPanicInAnyCombineIsAPanicError(t *testing.T) {
	for _, bad := range []int{1, 2} { // the second joins the workers' results
		calls := 0
		wantExplosion(t, func() {
			parallel.Reduce(t.Context(), 0, 1, 0, func(int) (int, error) { return 1, nil }, func(a, b int) int {
				if calls++; calls == bad {
					explode()
				}
				return a + b
			})
		})
	}
}
