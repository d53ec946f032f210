package scenario

import (
	"testing"

	"github.com/gmp/gmp"
)

func TestOnceHoldsLaterCallersUntilTheFirstEnds(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var once gmp.Once
		gate, calls := gmp.NewChan[int](0), 0
		call := func() {
			once.Do(func() {
				gate.Recv()
				calls++
			})
			expectEqual(t, "calls", calls, 1)
		}
		for range 4 {
			c.park(call)
		}
		c.do(gate.Close)
		c.do(call)
	})
}

func TestOnceIsSpentByAPanic(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var once gmp.Once
		expectPanic(t, "first", func() { once.Do(func() { panic("first") }) })
		once.Do(func() { t.Error("a second function was called") })
	})
}

func TestOnceIsNotSpentByANilFunction(t *testing.T) {
	var once gmp.Once
	expectPanic(t, "gmp: Once.Do of a nil function", func() { once.Do(nil) })
	called := false
	once.Do(func() { called = true })
	expectEqual(t, "called", called, true)
}
