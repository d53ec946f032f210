//go:build modelcheck

package sched_test

import (
	"fmt"
	"runtime"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// Besides what a scenario checks, every task must run once and end, no machine may be
// left spinning or holding a processor, and the checks in invariants.go must hold.

func nothing() {}

// A latch blocks a task's machine, as a native channel would.
type latch struct{ isOpen bool }

func (l *latch) open() { l.isOpen = true }
func (l *latch) wait() { modelcheck.Await("a task that has not run", func() bool { return l.isOpen }) }

// meeting returns the body of two tasks that can end only by running at once.
func meeting() func() {
	var arrived int
	var all latch
	return func() {
		if arrived++; arrived == 2 {
			all.open()
		}
		all.wait()
	}
}

func expect[T comparable](what string, got, want T) {
	if got != want {
		modelcheck.Failf("%s is %v, want %v", what, got, want)
	}
}

func recv(c *gmp.Chan[int], want int) {
	v, _ := c.Recv()
	expect("the value received", v, want)
}

func either(is bool, yes, no string) string {
	if is {
		return yes
	}
	return no
}

// howFound tells whether any machine was woken besides the given number.
func howFound(r *sched.Rig, awake uint64) string {
	return either(r.Acquisitions() > awake, "after a wake", "before the sleep")
}

func TestModelSubmitAgainstSleep(t *testing.T) {
	sched.Model(t, "from outside", 1, func(r *sched.Rig) string {
		r.Hold("last", nothing)
		submit := func() { r.Submit(r.Root(), "new", nothing) }
		modelcheck.Race(submit, submit)
		return howFound(r, 1)
	}, "after a wake", "before the sleep")

	sched.Model(t, "to a group", 1, func(r *sched.Rig) string {
		g, _ := r.Root().NewGroup(nil, "other", sched.Limits{Weight: sched.DefaultWeight})
		r.Submit(g, "last", modelcheck.AwaitRace)
		modelcheck.Race(func() { r.Submit(g, "new", nothing) })
		return howFound(r, 1)
	}, "after a wake", "before the sleep")

	sched.Model(t, "two that must meet", 2, func(r *sched.Rig) string {
		r.Hold("last", nothing)
		meet := meeting()
		modelcheck.Race(func() {
			r.Submit(r.Root(), "first", meet)
			r.Submit(r.Root(), "second", meet)
		})
		return either(r.Counts().Steals > 0, "stolen", "fetched")
	}, "stolen", "fetched")

	sched.Model(t, "from a task", 2, func(r *sched.Rig) string {
		meet := meeting()
		r.Hold("last", nothing)
		r.Hold("parent", func() {
			gmp.Go(r.Task("child", meet))
			meet()
		})
		modelcheck.Race()
		return howFound(r, 2)
	}, "after a wake", "before the sleep")

	sched.Model(t, "to a group that is at its limit", 2, func(r *sched.Rig) string {
		g, _ := r.Root().NewGroup(nil, "other", sched.Limits{Weight: sched.DefaultWeight, MaxProcs: 1})
		r.Submit(g, "last", modelcheck.AwaitRace)
		modelcheck.Race(func() { r.Submit(g, "new", nothing) })
		return howFound(r, 1)
	}, "after a wake", "before the sleep")

	sched.Model(t, "as a processor is taken out of use", 2, func(r *sched.Rig) string {
		r.Hold("last", func() { r.Root().Runtime().SetProcs(1) })
		r.Hold("parent", func() { gmp.Go(r.Task("child", nothing)) })
		modelcheck.Race()
		return either(r.Counts().Steals > 0, "stolen", "not stolen")
	}, "stolen", "not stolen")

	sched.Model(t, "during shutdown", 1, func(r *sched.Rig) string {
		r.Park("earlier", nothing)
		var err error
		var ran, stopped bool
		modelcheck.Race(func() {
			err = r.Root().Start(nil, func() { ran = true }, false)
		}, func() {
			r.Root().Runtime().Close()
			stopped = r.TryStop()
		})
		expect("whether it ran", ran, err == nil)
		return either(ran, "ran", "refused") + either(stopped, ", stopped", "")
	}, "ran", "ran, stopped", "refused, stopped")
}

func TestModelParkAgainstReady(t *testing.T) {
	// receiver returns a body that notes whether its task came back on another processor.
	receiver := func(c *gmp.Chan[int], outcome *string) func() {
		return func() {
			before := sched.Current().Processor()
			recv(c, 1)
			*outcome = either(sched.Current().Processor() == before, "stayed", "moved")
		}
	}

	sched.Model(t, "by another processor", 2, func(r *sched.Rig) (outcome string) {
		c := gmp.NewChan[int](0)
		r.Hold("receiver", receiver(c, &outcome))
		r.Hold("sender", func() { c.Send(1) })
		modelcheck.Race()
		return outcome
	}, "stayed", "moved")

	sched.Model(t, "by a goroutine", 2, func(r *sched.Rig) (outcome string) {
		c := gmp.NewChan[int](0)
		r.Hold("receiver", receiver(c, &outcome))
		modelcheck.Race(func() { c.Send(1) })
		return outcome
	}, "stayed", "moved")

	sched.Model(t, "two at once", 2, func(r *sched.Rig) string {
		c := gmp.NewChan[int](0)
		r.Park("parked", func() { recv(c, 0) })
		r.Hold("parking", func() { recv(c, 0) })
		r.Hold("closer", c.Close)
		modelcheck.Race()
		return either(r.Counts().Steals > 0, "stolen", "not stolen")
	}, "stolen", "not stolen")

	sched.Model(t, "in a Join", 2, func(r *sched.Rig) string {
		r.Hold("thief's last", nothing)
		r.Hold("parent", func() {
			var ended bool
			gmp.Join(nothing, r.Task("second", func() { ended = true }))
			expect("whether the second half has ended", ended, true)
		})
		modelcheck.Race()
		return either(r.Counts().Steals > 0, "stolen", "not stolen")
	}, "stolen", "not stolen")

	sched.Model(t, "shortcuts and a thief of the next slot", 2, func(r *sched.Rig) string {
		r.Hold("thief's last", nothing)
		pingPong(r)
		modelcheck.Race()
		return either(r.Counts().Steals > 0, "stolen", "not stolen")
	}, "stolen", "not stolen")

	if gmp.Engine() != "fast" {
		t.Log("the other scenarios need the fast engine")
		return
	}

	sched.Model(t, "shortcuts and a thief of a child", 2, func(r *sched.Rig) string {
		c := gmp.NewChan[int](0)
		r.Hold("thief's last", nothing)
		r.Hold("parent", func() {
			gmp.Go(r.Task("child", func() { c.Send(1) }))
			recv(c, 1)
		})
		r.AddStacks()
		modelcheck.Race()
		return either(r.Counts().Steals > 0, "stolen", "not stolen")
	}, "stolen", "not stolen")

	sched.Model(t, "locked to its thread", 1, func(r *sched.Rig) string {
		c := gmp.NewChan[int](0)
		r.Hold("receiver", func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			recv(c, 1)
			expect("whether it holds a processor", sched.Current().HoldsProcessor(), true)
		})
		modelcheck.Race(func() { c.Send(1) })
		return either(r.Counts().Handoffs > 0, "parked", "did not park")
	}, "parked", "did not park")

	sched.Model(t, "as an idle stack is retired", 1, func(r *sched.Rig) string {
		c := gmp.NewChan[int](0)
		child := gmp.NewChan[int](0)
		r.Park("receiver", func() { recv(c, 1) })
		sender := r.Park("sender", func() {
			gmp.Go(r.Task("child", child.Close)) // its stack is the one to retire
			child.Recv()
			modelcheck.AwaitRace()
			c.Send(1)
		})
		var retired bool
		modelcheck.Race(r.Retire(sender, &retired))
		return either(retired, "retired", "put off")
	}, "retired", "put off")
}

// pingPong sets up two tasks on one processor. The one that it returns will ready the
// other and switch to it, both by the shortcut.
func pingPong(r *sched.Rig) *sched.Task {
	ping, pong := gmp.NewChan[int](0), gmp.NewChan[int](0)
	r.Park("pong", func() {
		recv(ping, 1)
		pong.Send(2)
	})
	return r.Hold("ping", func() {
		ping.Send(1)
		recv(pong, 2)
	})
}

func TestModelHandOffAgainstReturn(t *testing.T) {
	handedOff := func(r *sched.Rig) string { return either(r.Counts().Handoffs > 0, "handed off", "too late") }

	sched.Model(t, "as it returns", 1, func(r *sched.Rig) string {
		var taken latch
		task := r.Hold("returner", func() {
			mustRegain := taken.isOpen
			if gmp.Checkpoint(); mustRegain {
				expect("whether it holds a processor", sched.Current().HoldsProcessor(), true)
			}
		})
		r.Submit(r.Root(), "queued", nothing)
		handOff := r.HandOff(task)
		modelcheck.Race(func() {
			handOff()
			taken.open()
		})
		return handedOff(r)
	}, "handed off", "too late")

	sched.Model(t, "as it spawns and blocks", 1, func(r *sched.Rig) string {
		var child latch
		task := r.Hold("parent", func() {
			gmp.Go(r.Task("child", child.open))
			gmp.Block(child.wait)
		})
		modelcheck.Race(r.HandOff(task))
		return fmt.Sprint(r.Counts().Handoffs)
	}, "1", "2")

	sched.Model(t, "as it takes the shortcuts", 1, func(r *sched.Rig) string {
		modelcheck.Race(r.HandOff(pingPong(r)))
		return handedOff(r)
	}, "handed off", "too late")

	sched.Model(t, "as it yields", 1, func(r *sched.Rig) string {
		task := r.Hold("yielder", gmp.Yield)
		r.Submit(r.Root(), "queued", nothing)
		modelcheck.Race(r.HandOff(task))
		return handedOff(r)
	}, "handed off", "too late")

	sched.Model(t, "announced by two tasks", 1, func(r *sched.Rig) string {
		meet := meeting()
		body := func() {
			gmp.Block(meet)
			expect("whether it holds a processor", sched.Current().HoldsProcessor(), true)
		}
		r.Hold("first", body)
		r.Submit(r.Root(), "second", body)
		modelcheck.Race()
		return fmt.Sprint(r.Counts().Handoffs)
	}, "2")
}

func TestModelSelectAgainstClose(t *testing.T) {
	// contest returns a select, a close of one of its channels and a send on the other.
	contest := func() (selects, closes, sends func(), outcome func() string) {
		closing, other := gmp.NewChan[int](0), gmp.NewChan[int](0)
		var v int
		var ok, sent, closed bool
		selects = func() {
			cases := []gmp.Case{closing.RecvCase(&v, &ok), other.RecvCase(&v, &ok)}
			first := modelcheck.Choose(2) // a machine's shuffle is seeded
			closed = gmp.Select(cases[first], cases[1-first]) == first
		}
		return selects, closing.Close, func() { sent = other.TrySend(1) }, func() string {
			expect("whether the send was received", ok && v == 1, sent)
			expect("whether the close was chosen", closed, !sent)
			return either(closed, "closed", "received")
		}
	}

	sched.Model(t, "in a goroutine", 1, func(*sched.Rig) string {
		selects, closes, sends, outcome := contest()
		modelcheck.Race(selects, closes, sends)
		return outcome()
	}, "closed", "received")

	sched.Model(t, "in a task", 1, func(r *sched.Rig) string {
		selects, closes, sends, outcome := contest()
		r.Hold("selector", selects)
		modelcheck.Race(closes, sends)
		return outcome()
	}, "closed", "received")

	sched.Model(t, "two in opposite orders", 1, func(*sched.Rig) string {
		closing, other := gmp.NewChan[int](0), gmp.NewChan[int](0)
		var got, sender, receiver int
		one := 1
		modelcheck.Race(
			func() { sender = gmp.Select(closing.RecvCase(nil, nil), other.SendCase(&one)) },
			func() { receiver = gmp.Select(other.RecvCase(&got, nil), closing.RecvCase(nil, nil)) },
			closing.Close)
		expect("whether the value was received", receiver == 0 && got == 1, sender == 1)
		return either(sender == 1, "exchanged", "closed")
	}, "exchanged", "closed")

	sched.Model(t, "a send", 1, func(*sched.Rig) (outcome string) {
		c := gmp.NewChan[int](0)
		var received bool
		one := 1
		modelcheck.Race(func() {
			defer func() { outcome = fmt.Sprint(recover()) }()
			gmp.Select(c.SendCase(&one), c.SendCase(&one))
		}, c.Close, func() { _, received = c.Recv() })
		expect("whether the value was received", received, outcome == "<nil>")
		return outcome
	}, "<nil>", "send on closed channel")
}
