package scenario

import (
	"iter"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp"
)

// pullAll has a task pull from a channel that its child sends to, on a clock that stands
// still, so that the monitor takes no part. It returns the number of hand-offs.
func pullAll(t *testing.T, items int, seq func(*gmp.Chan[int]) iter.Seq[int]) uint64 {
	needFast(t)
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1}).Runtime
	var ended atomic.Bool
	start(t, rt, func() {
		defer ended.Store(true)
		c := gmp.NewChan[int](0)
		gmp.Go(func() {
			defer c.Close()
			for i := range items {
				c.Send(i)
			}
		})
		next, stop := iter.Pull(seq(c))
		defer stop()
		for want := range items + 1 {
			if got, ok := next(); ok != (want < items) || ok && got != want {
				t.Errorf("item %d is %d, %v", want, got, ok)
			}
			gmp.Checkpoint()
		}
	})
	eventually(t, "every item has been pulled", ended.Load)
	return rt.Stats().Handoffs
}

func TestPullOfAChanParksTheTask(t *testing.T) {
	expectEqual(t, "hand-offs", pullAll(t, 1000, (*gmp.Chan[int]).All), 0)
}

func TestPullBodyThatWaitsHandsOffAtOnce(t *testing.T) {
	wrapped := func(c *gmp.Chan[int]) iter.Seq[int] {
		return func(yield func(int) bool) { c.All()(yield) }
	}
	if n := pullAll(t, 100, wrapped); n == 0 {
		t.Error("a body that may have given its yield away parked in the task's name")
	}
}

func TestPullMayPassBetweenTasksAndGoroutines(t *testing.T) {
	c := &crew{t: t, places: []*gmp.Runtime{newRuntime(t, gmp.Config{Procs: 1}), nil, newRuntime(t, gmp.Config{Procs: 2})}}
	ch := gmp.NewChan[int](0)
	next, stop := iter.Pull(ch.All())
	defer stop()
	for i := range 30 {
		pulled := c.start(func() {
			got, _ := next()
			expectEqual(t, "the item", got, i)
		})
		ch.Send(i)
		pulled()
	}
}
