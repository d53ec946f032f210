package parallel_test

import (
	"context"
	"iter"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/parallel"
)

// A counter is a source of 0, 1, 2 and so on.
type counter struct {
	taken atomic.Int64
	ended atomic.Bool
}

func (c *counter) upTo(n int) iter.Seq[int] {
	return func(yield func(int) bool) {
		defer c.ended.Store(true)
		for i := 0; i != n && yield(int(c.taken.Add(1)-1)); i++ {
		}
	}
}

const forever = -1

func double(_ context.Context, i int) (int, error) { return 2 * i, nil }

func TestStreamKeepsOrderAndItsLimits(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		for _, config := range []parallel.StreamConfig{{}, {Limit: 1, Buffer: 1}, {Limit: 3, Buffer: 5}, {Limit: 50}, {Limit: 2, Buffer: 3000}} {
			for _, n := range []int{0, 1, 3000} {
				var source counter
				var calls gauge
				next, buffer := 0, config.Buffer
				if buffer == 0 {
					buffer = 1024
				}
				for v, err := range parallel.Stream(t.Context(), config, source.upTo(n), func(ctx context.Context, i int) (int, error) {
					defer calls.enter()()
					if i%97 == 0 {
						gmp.Yield()
					}
					return double(ctx, i)
				}) {
					if held := int(source.taken.Load()) - next; v != 2*next || err != nil || held > buffer {
						t.Fatalf("%+v: result %d is %d, %v, with %d items held", config, next, v, err, held)
					}
					next++
				}
				if peak := int(calls.peak.Load()); next != n || config.Limit > 0 && peak > config.Limit {
					t.Errorf("%+v: %d of %d results, with %d calls at once", config, next, n, peak)
				}
			}
		}
	})
}

func TestStreamReachesItsLimitWithCallsThatWait(t *testing.T) {
	const limit = 30
	everywhere(t, func(t *testing.T) {
		var all gmp.WaitGroup
		all.Add(limit)
		results := 0
		for range parallel.Stream(t.Context(), parallel.StreamConfig{Limit: limit}, new(counter).upTo(limit), func(context.Context, int) (int, error) {
			all.Done()
			all.Wait()
			return 0, nil
		}) {
			results++
		}
		if results != limit {
			t.Errorf("%d results", results)
		}
	})
}

func TestStreamDeliversWhileItsSourceWaits(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		feedback := gmp.NewChan[int](1)
		feedback.Send(1)
		last := 0
		for last = range parallel.Stream(t.Context(), parallel.StreamConfig{}, feedback.All(), double) {
			if last < 1<<20 {
				feedback.Send(last)
			} else {
				feedback.Close()
			}
		}
		if last != 1<<20 {
			t.Errorf("the last result is %d", last)
		}
	})
}

func TestStreamStopsCleanly(t *testing.T) {
	const at = 2000
	everywhere(t, func(t *testing.T) {
		// consume ends the stream at one item, by inCall or inLoop. Later calls wait to be cancelled.
		consume := func(ctx context.Context, inCall func() error, inLoop func() bool) (results int, err error) {
			var source counter
			var calls gauge
			defer func() {
				if !source.ended.Load() || calls.now.Load() != 0 {
					t.Error("the source or a call has outlived the loop")
				}
			}()
			for _, err = range parallel.Stream(ctx, parallel.StreamConfig{}, source.upTo(forever), func(ctx context.Context, i int) (int, error) {
				defer calls.enter()()
				if i == at && inCall != nil {
					return 0, inCall()
				}
				if i > at {
					gmp.Select(gmp.DoneCase(ctx))
				}
				return i, nil
			}) {
				if err != nil {
					continue
				}
				if results++; results == at && inLoop != nil && !inLoop() {
					break
				}
			}
			return results, err
		}
		want := func(results int, err, wantErr error) {
			if results != at || err != wantErr {
				t.Errorf("%d results and %v, want %d and %v", results, err, at, wantErr)
			}
		}
		n, err := consume(t.Context(), func() error { return errExploded }, nil)
		want(n, err, errExploded)
		n, err = consume(t.Context(), nil, func() bool { return false })
		want(n, err, nil)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		n, err = consume(ctx, nil, func() bool { cancel(); return true })
		want(n, err, context.Canceled)
		wantExplosion(t, func() { consume(t.Context(), func() error { explode(); return nil }, nil) })
		wantExplosion(t, func() {
			for range parallel.Stream(t.Context(), parallel.StreamConfig{}, func(yield func(int) bool) { yield(1); explode() }, double) {
			}
		})
	})
	wantGoexit(t, func() {
		for range parallel.Stream(t.Context(), parallel.StreamConfig{}, func(func(int) bool) { runtime.Goexit() }, double) {
		}
	})
}

// Brief calls share a batch, and here each then waits for the result before its own.
func TestStreamDeliversWhileALaterCallWaits(t *testing.T) {
	const brief, n = 3000, 3050
	everywhere(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), hangTimeout)
		defer cancel()
		delivered := gmp.NewChan[int](n)
		for i, err := range parallel.Stream(ctx, parallel.StreamConfig{Limit: 1}, new(counter).upTo(n), func(ctx context.Context, i int) (int, error) {
			if i > brief {
				gmp.Select(delivered.RecvCase(nil, nil), gmp.DoneCase(ctx))
			}
			return i, nil
		}) {
			if err != nil {
				t.Error(err)
			} else if i >= brief {
				delivered.Send(i)
			}
		}
	})
}

// Only the loop can end this source, so it must first hear of the error.
func TestStreamDeliversItsErrorWhileItsSourceWaits(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		requests := gmp.NewChan[int](1)
		requests.Send(1)
		fail := func(context.Context, int) (int, error) { return 0, errExploded }
		for _, err := range parallel.Stream(t.Context(), parallel.StreamConfig{}, requests.All(), fail) {
			if requests.Close(); err != errExploded {
				t.Errorf("got %v", err)
			}
		}
	}, gmptest.Schedules(50))
}

func TestStreamThatIsCutShortByItsContextSaysSo(t *testing.T) {
	gmptest.Explore(t, func(t *gmptest.T) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		sources := 0
		untilDone := func(func(int) bool) { sources++; cancel() }
		for range 2 { // the second time, it is done already
			var last error
			for _, last = range parallel.Stream(ctx, parallel.StreamConfig{}, untilDone, double) {
			}
			if last != context.Canceled || sources != 1 {
				t.Errorf("got %v, and the source has run %d times", last, sources)
			}
		}
	}, gmptest.Schedules(50))
}

func TestStreamInAGoroutineUsesEveryProcessorOfDefault(t *testing.T) {
	rt := gmp.Default()
	defer rt.SetProcs(rt.Stats().Procs)
	procs := runtime.GOMAXPROCS(0) + 1
	if err := rt.SetProcs(procs); err != nil {
		t.Fatal(err)
	}
	m := &meeting{t: t, size: int32(procs)}
	attend := func(context.Context, int) (int, error) { m.attend(); return 0, nil }
	for range parallel.Stream(t.Context(), parallel.StreamConfig{}, new(counter).upTo(procs), attend) {
	}
}
