package scenario

import (
	"math"
	"runtime"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

func joinedFibonacci(n int) int {
	if n < 2 {
		return n
	}
	var a, b int
	gmp.Join(func() { a = joinedFibonacci(n - 1) }, func() { b = joinedFibonacci(n - 2) })
	return a + b
}

func TestJoinNests(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) { expectEqual(t, "fib(12)", joinedFibonacci(12), 144) })
}

func TestJoinedFunctionsMayWaitForEachOther(t *testing.T) {
	eachPolicy(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		c := &crew{t: t, places: []*gmp.Runtime{rt, nil}}
		for range c.places {
			c.do(func() {
				ch := gmp.NewChan[int](0)
				gmp.Join(func() { ch.Send(1); ch.Recv() }, func() { ch.Recv(); ch.Send(2) })
			})
		}
	})
}

func TestJoinAndForUseAFreeProcessor(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		if rt.Stats().Procs < 2 {
			t.Skip("this policy has one processor")
		}
		c := &crew{t: t, places: []*gmp.Runtime{rt}}
		var arrived atomic.Int32
		meet := func() { // with no scheduling point, so on two processors
			for arrived.Add(1); arrived.Load()%2 != 0 && t.Context().Err() == nil; {
				runtime.Gosched()
			}
		}
		c.do(func() { gmp.Join(meet, meet) })
		c.do(func() { gmp.For(0, 2, func(int) { meet() }) })
	})
}

// eachJoinOrder gives test a Join in which the function that ends abruptly is the
// first or the second, and ends before or after the other.
func eachJoinOrder(t *testing.T, abrupt func(), test func(t *testing.T, c *crew, join func())) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, abruptIsFirst := range []bool{true, false} {
			for _, abruptEndsFirst := range []bool{true, false} {
				test(t, c, func() {
					gate, ended := gmp.NewChan[int](0), false
					a := func() {
						if abruptEndsFirst {
							defer gate.Close()
						} else {
							gate.Recv()
						}
						abrupt()
					}
					b := func() {
						if abruptEndsFirst {
							gate.Recv()
							gmp.Yield()
						} else {
							gate.Close()
						}
						ended = true
					}
					if !abruptIsFirst {
						a, b = b, a
					}
					defer func() { expectEqual(t, "the other function has ended", ended, true) }()
					gmp.Join(a, b)
					t.Error("Join returned")
				})
			}
		}
	})
}

func TestJoinContinuesAPanicOnceBothHaveEnded(t *testing.T) {
	eachJoinOrder(t, func() { panicFromDeepInside("joined") }, func(t *testing.T, c *crew, join func()) {
		c.do(func() {
			expectPanicError(t, "joined", join)
			expectEqual(t, "a later Join's result", joinedFibonacci(4), 3)
		})
	})
}

func TestJoinContinuesGoexitOnceBothHaveEnded(t *testing.T) {
	eachJoinOrder(t, runtime.Goexit, func(t *testing.T, c *crew, join func()) {
		c.do(func() { t.Errorf("the caller went on, after a panic of %v", panicValue(join)) })
	})
}

func TestJoinOfTwoPanicsContinuesTheFirstFunctions(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		expectPanicError(t, "a", func() { gmp.Join(func() { panicFromDeepInside("a") }, func() { panic("b") }) })
	})
}

func TestJoinDoesNotLoseAPanicBesideGoexit(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		fail := func() { panicFromDeepInside("beside Goexit") }
		for _, pair := range [][2]func(){{fail, runtime.Goexit}, {runtime.Goexit, fail}} {
			var recovered any
			c.do(func() {
				defer func() { recovered = recover() }()
				gmp.Join(pair[0], pair[1])
			})
			expectPanicError(t, "beside Goexit", func() { panic(recovered) })
		}
	})
}

func TestJoinAllocatesNothing(t *testing.T) {
	expectNoAllocations(t, func() { gmp.Join(gmp.Checkpoint, gmp.Checkpoint) }, nil)
}

func TestForCallsEachIndexOnce(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		for _, r := range []struct{ lo, n int }{{0, 1}, {0, 2}, {-3, 7}, {5, scaled(10_000)}, {math.MaxInt - 9, 9}, {math.MinInt, 9}} {
			seen := make(tally, r.n)
			gmp.For(r.lo, r.lo+r.n, func(i int) { seen[i-r.lo].Add(1) })
			seen.expectEachOnce(t)
		}
		for _, hi := range []int{3, 2, math.MinInt} {
			gmp.For(3, hi, func(i int) { t.Errorf("For called %d, of an empty range", i) })
		}
	})
}

func TestForNestsAndItsCallsMayPark(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		const side = 6
		seen := make(tally, side*side)
		gmp.For(0, side, func(row int) {
			gmp.For(0, side, func(column int) {
				gmp.Sleep(1)
				seen[row*side+column].Add(1)
			})
		})
		seen.expectEachOnce(t)
	})
}

func TestForContinuesAPanicOnceItsCallsHaveEnded(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var running atomic.Int32
		expectPanicError(t, 13, func() {
			gmp.For(0, 40, func(i int) {
				running.Add(1)
				defer running.Add(-1)
				if gmp.Yield(); i == 13 {
					panicFromDeepInside(i)
				}
			})
		})
		expectEqual(t, "calls still running", running.Load(), 0)
	})
}

func TestJoinAndForOfNilFunctionsPanicInTheCaller(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		other := func() { t.Error("the other function was called") }
		expectPanic(t, "gmp: Join of a nil function", func() { gmp.Join(nil, other) })
		expectPanic(t, "gmp: Join of a nil function", func() { gmp.Join(other, nil) })
		expectPanic(t, "gmp: For of a nil function", func() { gmp.For(0, 0, nil) })
	})
}
