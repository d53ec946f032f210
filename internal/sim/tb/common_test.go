package tb

import (
	"runtime"
	"slices"
	"testing"
)

// onGoroutine calls f where it may end its caller.
func onGoroutine(f func()) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		f()
	}()
	<-done
}

func TestZeroValueRemembersFailingAndSkipping(t *testing.T) {
	var failed, skipped Common
	onGoroutine(func() { failed.Fatal("why") })
	onGoroutine(func() { skipped.Skip("why") })
	if !failed.Failed() || failed.Skipped() || skipped.Failed() || !skipped.Skipped() {
		t.Error("it does not")
	}
}

func TestFailureReachesEveryAncestorAndNoSibling(t *testing.T) {
	var top, middle, bottom, sibling Common
	Init(&middle, new(zeroHost), &top)
	Init(&bottom, new(zeroHost), &middle)
	Init(&sibling, new(zeroHost), &top)
	bottom.Fail()
	got := []bool{top.Failed(), middle.Failed(), bottom.Failed(), sibling.Failed()}
	if !slices.Equal(got, []bool{true, true, true, false}) {
		t.Errorf("got %v", got)
	}
}

func TestCleanupsRunLastFirstHoweverEachEnds(t *testing.T) {
	var c Common
	var order []string
	ctx := c.Context()
	c.Cleanup(func() { order = append(order, "first") })
	c.Cleanup(runtime.Goexit)
	c.Cleanup(func() {
		if ctx.Err() == nil {
			t.Error("the context is not yet cancelled")
		}
		order = append(order, "last")
		c.Cleanup(func() { order = append(order, "nested") })
	})
	onGoroutine(func() { RunCleanups(&c) })
	if !slices.Equal(order, []string{"last", "nested", "first"}) {
		t.Errorf("got %q", order)
	}
}

func TestContextFirstAskedForInACleanupIsCancelled(t *testing.T) {
	var c Common
	c.Cleanup(func() {
		if c.Context().Err() == nil {
			t.Error("it is not")
		}
	})
	RunCleanups(&c)
}
