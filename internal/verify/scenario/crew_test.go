package scenario

import (
	"bytes"
	"context"
	"iter"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// A crew runs functions in its places, each in turn. Its methods are for the
// test's own goroutine.
type crew struct {
	t      *testing.T
	places []*gmp.Runtime // nil stands for an ordinary goroutine
	turn   int
	active atomic.Int64
}

// eachCaller runs test with tasks under every policy, with ordinary goroutines,
// and with a mix of those and two runtimes.
func eachCaller(t *testing.T, test func(*testing.T, *crew)) {
	with := func(t *testing.T, places ...*gmp.Runtime) {
		c := &crew{t: t, places: places}
		test(t, c)
		c.wait()
	}
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) { with(t, rt) })
	t.Run("goroutines", func(t *testing.T) { with(t, nil) })
	t.Run("mixed", func(t *testing.T) {
		with(t, newRuntime(t, gmp.Config{Procs: 2}), newRuntime(t, gmp.Config{Procs: 1, Policy: gmp.RunNext}), nil)
	})
}

// eachSoleCaller is eachCaller for a test that is one function.
func eachSoleCaller(t *testing.T, test func(*testing.T)) {
	eachCaller(t, func(t *testing.T, c *crew) { c.do(func() { test(t) }) })
}

// start begins f, and returns a function that waits for it to end.
func (c *crew) start(f func()) (wait func()) {
	c.t.Helper()
	var ended atomic.Bool
	body := func() {
		defer c.active.Add(-1)
		defer ended.Store(true)
		f()
	}
	rt := c.places[c.turn%len(c.places)]
	c.turn++
	c.active.Add(1)
	if rt == nil {
		go body()
	} else if err := rt.Go(body); err != nil {
		c.t.Fatal(err)
	}
	return func() {
		c.t.Helper()
		eventually(c.t, "a function has ended", ended.Load)
	}
}

// do calls f and waits for it.
func (c *crew) do(f func()) {
	c.t.Helper()
	c.start(f)()
}

// park begins f and waits until it, and all the others, are parked.
func (c *crew) park(f func()) (wait func()) {
	c.t.Helper()
	wait = c.start(f)
	c.awaitParked(int(c.active.Load()))
	return wait
}

// wait returns when every function has ended.
func (c *crew) wait() {
	c.t.Helper()
	eventually(c.t, "every function has ended", func() bool { return c.active.Load() == 0 })
}

// awaitParked returns when n functions are parked and the runtimes are at rest.
func (c *crew) awaitParked(n int) {
	c.t.Helper()
	eventually(c.t, "the functions have parked", func() bool {
		// Stats is exact only at rest, which the first look establishes.
		first, second := c.parkedAtRest(), c.parkedAtRest()
		return first == n && second == n
	})
}

func (c *crew) parkedAtRest() (n int) {
	for _, rt := range c.places {
		if rt == nil {
			n += parkedCrewGoroutines()
			continue
		}
		s := rt.Stats()
		if s.IdleProcs < s.Procs || s.Queued+s.BlockedMachines > 0 {
			return -1
		}
		n += s.Parked
	}
	return n
}

func goroutineStacks() iter.Seq[[]byte] {
	dump := make([]byte, 64<<10)
	for {
		if size := runtime.Stack(dump, true); size < len(dump) {
			dump = dump[:size]
			break
		}
		dump = make([]byte, 4*len(dump))
	}
	return bytes.SplitSeq(dump, []byte("\n\n"))
}

func parkedCrewGoroutines() (n int) {
	for stack := range goroutineStacks() {
		has := func(s string) bool { return bytes.Contains(stack, []byte(s)) }
		if has("(*crew).start") && has("waitAsGuest") && (has(" [chan receive") || has(" [select")) {
			n++
		}
	}
	return n
}

// A journal records the order of events.
type journal[T comparable] struct {
	mu     sync.Mutex
	events []T
}

func (j *journal[T]) add(event T) {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.events = append(j.events, event)
}

func (j *journal[T]) len() int {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.events)
}

func (j *journal[T]) expect(t *testing.T, want ...T) {
	t.Helper()
	j.mu.Lock()
	defer j.mu.Unlock()
	if !slices.Equal(j.events, want) {
		t.Errorf("events were %v, want %v", j.events, want)
	}
}

// A tally checks that each of a range of numbers is seen once.
type tally []atomic.Int32

func (seen tally) expectEachOnce(t *testing.T) {
	t.Helper()
	for i := range seen {
		if n := seen[i].Load(); n != 1 {
			t.Errorf("%d was seen %d times, want once", i, n)
			return
		}
	}
}

func expectEqual[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

// expectPanic checks that f panics with the given string or error text.
func expectPanic(t *testing.T, want string, f func()) {
	t.Helper()
	got := panicValue(f)
	if err, ok := got.(error); ok {
		got = err.Error()
	}
	if got != want {
		t.Errorf("panicked with %v, want %q", got, want)
	}
}

func cancelledContext() context.Context {
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	return ctx
}

// expectNoAllocations calls round again and again in a task, beside a partner
// that is called as often, and may be nil.
func expectNoAllocations(t *testing.T, round, partner func()) {
	t.Helper()
	needFast(t)
	if race.Enabled {
		t.Skip("the race detector allocates")
	}
	const warmUp, rounds = 100, 2000
	run(t, newRuntime(t, gmp.Config{Procs: 1}), func() {
		if partner != nil {
			gmp.Go(func() {
				for range warmUp + 1 + rounds { // AllocsPerRun adds one of its own
					partner()
				}
			})
		}
		for range warmUp {
			round()
		}
		expectEqual(t, "allocations per round", testing.AllocsPerRun(rounds, round), 0)
	})
}

// expectParksForever checks, in a process of its own, that no wait returns.
func expectParksForever(t *testing.T, waits ...func()) {
	out, err := inChild(t, func() {
		c := &crew{t: t, places: []*gmp.Runtime{nil}}
		for _, policy := range gmp.Policies() {
			rt, err := gmp.New(gmp.Config{Procs: 1, Policy: policy})
			if err != nil {
				t.Fatal(err)
			}
			c.places = append(c.places, rt)
		}
		for _, wait := range waits {
			for range c.places {
				c.start(wait)
			}
		}
		want := len(waits) * len(c.places)
		c.awaitParked(want)
		time.Sleep(10 * time.Millisecond) // a chance to go wrong
		expectEqual(t, "functions still waiting", int(c.active.Load()), want)
	})
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
