package parallel_test

import (
	"context"
	"fmt"
	"runtime"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/parallel"
)

type interval struct{ lo, hi int }

// overLeaves calls leaf for each of n leaves of a binary tree.
func overLeaves(n int, leaf func(i int)) int {
	var walk func(*parallel.Recursion[interval, int], interval) int
	walk = func(r *parallel.Recursion[interval, int], v interval) int {
		if v.hi-v.lo == 1 {
			leaf(v.lo)
			return 1
		}
		mid := (v.lo + v.hi) / 2
		r.Fork(interval{mid, v.hi})
		return walk(r, interval{v.lo, mid}) + r.Join()
	}
	return parallel.Recurse(walk, interval{0, n})
}

func TestRecurseGivesThePlainResult(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		for n := range 25 {
			if got, want := parallel.Recurse(fib, n), plainFib(n); got != want {
				t.Errorf("fib(%d) is %d, want %d", n, got, want)
			}
		}
	})
}

func TestJoinsComeInTheReverseOrderOfForks(t *testing.T) {
	const n = 3000
	everywhere(t, func(t *testing.T) {
		parallel.Recurse(func(r *parallel.Recursion[int, string], i int) string {
			if i >= 0 {
				compute(i % 15)
				return strconv.Itoa(i)
			}
			for i := range n {
				r.Fork(i)
			}
			for i := n - 1; i >= 0; i-- {
				if got := r.Join(); got != strconv.Itoa(i) {
					t.Errorf("got %s, want %d", got, i)
				}
			}
			return ""
		}, -1)
	})
}

func TestFewLongCallsSpreadAtOnce(t *testing.T) {
	for _, procs := range []int{2, 4, 8} {
		m := &meeting{t: t, size: int32(procs)}
		inTask(t, procs, func() { overLeaves(procs, func(int) { m.attend() }) })
	}
}

// The quota is large by then, so only the scheduler can say that time has passed.
func TestCallsThatTurnSlowSpread(t *testing.T) {
	const enough = 20
	var inTasks atomic.Int32
	var first *parallel.Recursion[int, int]
	call := func(r *parallel.Recursion[int, int], n int) int {
		switch {
		case n == -1:
			first = r
			for range 100_000 {
				r.Fork(0)
				r.Join()
			}
			for range 500 {
				r.Fork(1)
			}
			for range 500 {
				r.Join()
			}
		case n == 1 && r != first:
			inTasks.Add(1)
		case n == 1 && inTasks.Load() < enough:
			compute(27)
		}
		return 0
	}
	if inTask(t, 2, func() { parallel.Recurse(call, -1) }); inTasks.Load() < enough {
		t.Errorf("%d of the slow calls became tasks", inTasks.Load())
	}
}

func TestRecursePanicArrivesOnceOtherCallsHaveEnded(t *testing.T) {
	everywhere(t, func(t *testing.T) {
		for _, bad := range []int{0, 333, 999} {
			var calls gauge
			wantExplosion(t, func() {
				overLeaves(1000, func(i int) {
					defer calls.enter()()
					if compute(14); i == bad {
						explode()
					}
				})
			})
			if n := calls.now.Load(); n != 0 {
				t.Errorf("%d calls are still in progress", n)
			}
		}
	})
	wantGoexit(t, func() { overLeaves(100, func(i int) { runtime.Goexit() }) })
}

func TestForkThatIsNotJoinedIsNamed(t *testing.T) {
	defer func() {
		if v := fmt.Sprint(recover()); !strings.Contains(v, "without joining") {
			t.Errorf("got %s", v)
		}
	}()
	parallel.Recurse(func(r *parallel.Recursion[int, int], n int) int {
		if n > 0 {
			r.Fork(0)
		}
		return 0
	}, 1)
}

func TestCallsNestAndStayInTheirGroup(t *testing.T) {
	g, err := gmp.Default().NewGroup(gmp.GroupConfig{MaxActive: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer g.Close()
	var inGroup atomic.Int32
	g.Run(t.Context(), func() error {
		overLeaves(20, func(int) {
			parallel.For(t.Context(), 0, 20, func(int) error {
				overLeaves(20, func(int) {
					if gmp.CurrentGroup() == g {
						inGroup.Add(1)
					}
				})
				return nil
			})
		})
		return nil
	})
	if n := inGroup.Load(); n != 20*20*20 {
		t.Errorf("%d calls ran in the group", n)
	}
}

func TestWorkGivesWayOnASingleProcessor(t *testing.T) {
	for name, work := range map[string]func(stop *atomic.Bool){
		"Recurse": func(stop *atomic.Bool) {
			parallel.Recurse(func(r *parallel.Recursion[bool, bool], root bool) bool {
				for root && !stop.Load() {
					r.Fork(false)
					r.Join()
				}
				return false
			}, true)
		},
		"Find": func(stop *atomic.Bool) {
			parallel.Find(context.Background(), 0, int(^uint(0)>>1), func(int) (bool, error) { return stop.Load(), nil })
		},
	} {
		t.Run(name, func(t *testing.T) {
			inTask(t, 1, func() {
				var stop atomic.Bool
				gmp.Go(func() { stop.Store(true) })
				if work(&stop); !stop.Load() {
					t.Error("the other task did not run")
				}
			})
		})
	}
}
