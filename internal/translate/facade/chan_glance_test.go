package facade

import (
	"slices"
	"testing"
	"time"
)

func needLooks(t *testing.T) {
	if !canLook() {
		t.Skip("the channels' buffers are Go's alone")
	}
}

func asTask(f func()) {
	var wg WaitGroup
	wg.Go(f)
	wg.Wait()
}

func TestLookSeesEachWayOfBeingReady(t *testing.T) {
	needLooks(t)
	expect := func(what string, c chan int, toSend, toReceive Look) {
		t.Helper()
		send, receive := To(c).Case(0), From(c).Case()
		if send.Look() != toSend || receive.Look() != toReceive {
			t.Errorf("%s: a send looks %d, and a receive %d", what, send.Look(), receive.Look())
		}
	}
	expect("nil", nil, looksIdle, looksIdle)
	buffered, c := make(chan int, 1), make(chan int)
	expect("empty", buffered, looksReady, looksIdle)
	To(buffered).Send(1)
	expect("full", buffered, looksIdle, looksReady)
	expect("unbuffered", c, looksIdle, looksIdle)
	Go(func() { To(c).Send(1) })
	await(c, isAwaited)
	expect("with a sender", c, looksIdle, looksReady)
	From(c).Recv()
	Go(func() { From(c).Recv() })
	await(c, isAwaited)
	expect("with a receiver", c, looksReady, looksIdle)
	Close(c)
	expect("closed", c, looksReady, looksReady)

	later, due := FromAny(TimeAfter(time.Hour)).Case(), FromAny(TimeAfter(0)).Case()
	if later.Look() != looksIdle || due.Look() != looksUnsure {
		t.Errorf("a timer looks %d, and one that is due %d", later.Look(), due.Look())
	}
}

func TestGlanceChoosesUniformlyAmongTheReady(t *testing.T) {
	const rounds = 30_000
	asTask(func() {
		var k Choice
		var chosen [5]int
		for range rounds {
			if k.Glance(looksReady, looksIdle, looksReady, looksReady, looksIdle) {
				chosen[k]++
			}
		}
		ready := []int{chosen[0], chosen[2], chosen[3]}
		if chosen[1]+chosen[4] > 0 || slices.Min(ready) < rounds*3/10 { // twelve standard deviations
			t.Error("the cases were chosen", chosen)
		}
		if k.Glance(looksIdle, looksIdle) || k.Glance(looksReady, looksUnsure) {
			t.Error("it chose what only the full select can")
		}
	})
}
