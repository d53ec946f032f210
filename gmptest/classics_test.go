package gmptest_test

import (
	"context"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

// Each classic has its bug unless fixed is set.
var classics = []struct {
	name, verdict string
	body          func(t *gmptest.T, fixed bool)
}{
	{"lock order", "deadlock", lockOrder},
	{"double lock", "deadlock", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		stale := false
		refresh := func() { mu.Lock(); stale = false; mu.Unlock() }
		together(func() {
			mu.Lock()
			if stale && !fixed {
				refresh()
			}
			stale = false
			mu.Unlock()
		}, func() { mu.Lock(); stale = true; mu.Unlock() })
	}},
	{"read lock behind a writer", "deadlock", reenteredReadLock},
	{"lost signal", "deadlock", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		cond, ready := gmp.NewCond(&mu), false
		together(func() {
			mu.Lock()
			defer mu.Unlock()
			if !fixed || !ready {
				cond.Wait()
			}
		}, func() { mu.Lock(); ready = true; mu.Unlock(); cond.Signal() })
	}},
	{"if in place of for around Wait", "failed", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		cond, items := gmp.NewCond(&mu), 0
		take := func() {
			mu.Lock()
			defer mu.Unlock()
			for first := true; items == 0 && (first || fixed); first = false {
				cond.Wait()
			}
			if items--; items < 0 {
				t.Error("took an item that was not there")
			}
		}
		put := func() { mu.Lock(); items++; cond.Broadcast(); mu.Unlock() }
		together(put, put, take, take)
	}},
	{"send after close", "panicked", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		events, closed := gmp.NewChan[int](1), false
		together(func() {
			mu.Lock()
			open := !closed
			if fixed {
				defer mu.Unlock()
			} else {
				mu.Unlock()
			}
			if open {
				events.Send(1)
			}
		}, func() { mu.Lock(); closed = true; events.Close(); mu.Unlock() })
	}},
	{"double close", "panicked", func(t *gmptest.T, fixed bool) {
		done := gmp.NewChan[int](0)
		var once gmp.Once
		stop := func() {
			if fixed {
				once.Do(done.Close)
			} else if _, _, closed := done.TryRecv(); !closed {
				done.Close()
			}
		}
		together(stop, stop)
	}},
	{"sender leaked by a timeout", "leaked tasks", func(t *gmptest.T, fixed bool) {
		result := gmp.NewChan[int](room(fixed))
		gmp.Go(func() {
			gmp.Sleep(time.Duration(t.Rand().IntN(102)) * time.Second)
			result.Send(1)
		})
		gmp.Select(result.RecvCase(nil, nil), gmp.After(100*time.Second).RecvCase(nil, nil))
	}},
	{"Add inside the task", "failed", func(t *gmptest.T, fixed bool) {
		var wg gmp.WaitGroup
		worked := false
		wg.Add(room(fixed))
		gmp.Go(func() {
			wg.Add(1 - room(fixed))
			worked = true
			wg.Done()
		})
		gmp.Yield()
		if wg.Wait(); !worked {
			t.Error("Wait returned before the work was done")
		}
	}},
	{"check then act", "failed", overdraft},
	{"select has no priorities", "failed", func(t *gmptest.T, fixed bool) {
		work := gmp.NewChan[int](1)
		ctx, cancel := context.WithCancel(t.Context())
		handled := false
		together(func() {
			handled = gmp.Select(work.RecvCase(nil, nil), gmp.DoneCase(ctx)) == 0
			if !handled && fixed {
				_, handled, _ = work.TryRecv()
			}
		}, func() { work.Send(1); cancel() })
		if !handled {
			t.Error("work that was sent before the cancellation was dropped")
		}
	}},
	{"send while holding the receiver's lock", "deadlock", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		updates := gmp.NewChan[int](room(fixed))
		together(func() { mu.Lock(); mu.Unlock(); updates.Recv() }, //lint:ignore SA2001 only the locking matters
			func() { mu.Lock(); updates.Send(1); mu.Unlock() })
	}},
	{"a stopped timer's function still runs", "failed", func(t *gmptest.T, fixed bool) {
		var mu gmp.Mutex
		released := false
		timer := gmp.AfterFunc(time.Second, func() {
			mu.Lock()
			defer mu.Unlock()
			if released && !fixed {
				t.Error("used after release")
			}
		})
		gmp.Sleep(time.Second - 50*time.Microsecond)
		mu.Lock()
		timer.Stop()
		released = true
		mu.Unlock()
	}},
}

func room(fixed bool) int {
	if fixed {
		return 1
	}
	return 0
}

func lockOrder(t *gmptest.T, fixed bool) {
	var a, b gmp.Mutex
	both := func(first, second *gmp.Mutex) func() {
		return func() {
			first.Lock()
			defer first.Unlock()
			second.Lock()
			defer second.Unlock()
		}
	}
	if fixed {
		together(both(&a, &b), both(&a, &b))
	} else {
		together(both(&a, &b), both(&b, &a))
	}
}

func reenteredReadLock(t *gmptest.T, fixed bool) {
	var rw gmp.RWMutex
	together(func() {
		rw.RLock()
		defer rw.RUnlock()
		if !fixed {
			rw.RLock()
			defer rw.RUnlock()
		}
	}, func() {
		rw.Lock()
		defer rw.Unlock()
	})
}

func overdraft(t *gmptest.T, fixed bool) {
	var mu gmp.Mutex
	balance := 100
	withdraw := func() {
		mu.Lock()
		enough := balance >= 100
		if !fixed {
			mu.Unlock()
			mu.Lock()
		}
		if enough {
			balance -= 100
		}
		mu.Unlock()
	}
	if together(withdraw, withdraw); balance < 0 {
		t.Errorf("the balance is %d", balance)
	}
}

func buggy(body func(*gmptest.T, bool)) func(*gmptest.T) {
	return func(t *gmptest.T) { body(t, false) }
}

func corrected(body func(*gmptest.T, bool)) func(*gmptest.T) {
	return func(t *gmptest.T) { body(t, true) }
}

func TestClassicBugsAreFound(t *testing.T) {
	for _, c := range classics {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := explore(t, buggy(c.body), gmptest.Schedules(1000)).want(c.verdict, `GMPREPLAY=`)
			if n := r.number(`with (\d+) preemption`); n > 1 {
				t.Errorf("one preemption is enough, but it has %d", n)
			}
			t.Log(r.text)
		})
	}
}

func TestCorrectedTwinsPass(t *testing.T) {
	for _, c := range classics {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			gmptest.Explore(t, corrected(c.body), gmptest.Schedules(scaled(10_000)))
		})
	}
}
