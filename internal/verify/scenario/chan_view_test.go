package scenario

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gmp/gmp"
)

func TestViewsActOnTheirChan(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch := gmp.NewChan[int](6)
		in, out := ch.Sender(), ch.Receiver()
		v := 4
		in.Send(1)
		expectEqual(t, "TrySend", in.TrySend(2), true)
		expectEqual(t, "SendContext", in.SendContext(t.Context(), 3), nil)
		gmp.Select(in.SendCase(&v))
		in.Send(5)
		in.Close()
		expectEqual(t, "lengths and capacities", [...]int{in.Len(), out.Len(), in.Cap(), out.Cap()}, [...]int{5, 5, 6, 6})

		expectRecv(t, out, 1, true)
		expectEqual(t, "TryRecv", fmt.Sprint(out.TryRecv()), "2 true true")
		expectEqual(t, "RecvContext", fmt.Sprint(out.RecvContext(t.Context())), "3 true <nil>")
		var got int
		gmp.Select(out.RecvCase(&got, nil))
		expectEqual(t, "RecvCase's value", got, 4)
		expectEqual(t, "All", fmt.Sprint(slices.Collect(out.All())), "[5]")
	})
}

func TestZeroViewsAreNilChans(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var in gmp.Sender[int]
		var out gmp.Receiver[int]
		expectEqual(t, "TrySend", in.TrySend(1), false)
		expectNotReady(t, out)
		expectEqual(t, "lengths and capacities", in.Len()+in.Cap()+out.Len()+out.Cap(), 0)
		expectEqual(t, "Select", gmp.Select(in.SendCase(new(int)), out.RecvCase(nil, nil), gmp.DefaultCase()), 2)
		expectPanic(t, "close of nil channel", in.Close)
	})
}

func TestViewsOfOneChanAreEqual(t *testing.T) {
	ch := gmp.NewChan[int](0)
	in, out := ch.Sender(), ch.Receiver()
	expectEqual(t, "Sender", ch.Sender(), in)
	expectEqual(t, "Receiver", ch.Receiver(), out)
	expectEqual(t, "equality with another's", out == gmp.NewChan[int](0).Receiver(), false)
}
