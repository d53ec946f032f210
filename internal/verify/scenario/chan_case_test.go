package scenario

import (
	"testing"

	"github.com/gmp/gmp"
)

func TestReusedSendCaseSendsTheCurrentValue(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](1)
		c.park(func() {
			var v int
			send := ch.SendCase(&v)
			for v = range 4 {
				gmp.Select(send)
			}
		})
		c.do(func() {
			for i := range 4 {
				expectRecv(t, ch.Receiver(), i, true)
			}
		})
	})
}

func TestRecvCaseStoresOnlyIfChosen(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		type result struct {
			v  int
			ok bool
		}
		idle, busy := gmp.NewChan[int](0), gmp.NewChan[int](0)
		c.park(func() {
			lost, won := result{-1, true}, result{-1, false}
			cases := []gmp.Case{idle.RecvCase(&lost.v, &lost.ok), busy.RecvCase(&won.v, &won.ok)}
			// The first two are met while parked, and the last at once.
			for _, want := range []result{{7, true}, {}, {}} {
				won = result{-1, !want.ok}
				expectEqual(t, "Select", gmp.Select(cases...), 1)
				expectEqual(t, "the chosen case's variables", won, want)
				expectEqual(t, "the other's", lost, result{-1, true})
			}
		})
		busy.Send(7)
		c.awaitParked(1)
		busy.Close()
	})
}

func TestCaseIsSharedBetweenCallers(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](0)
		discard := ch.RecvCase(nil, nil)
		for range 3 {
			c.park(func() { gmp.Select(discard) })
		}
		for i := range 3 {
			expectEqual(t, "TrySend", ch.TrySend(i), true)
		}
	})
}

func TestSendCaseOfNilPointerPanics(t *testing.T) {
	expectPanic(t, "gmp: SendCase of a nil pointer", func() { gmp.NewChan[int](0).SendCase(nil) })
}
