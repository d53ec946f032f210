package scenario

import (
	"context"
	"math"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func TestSelectTakesDefaultOnlyIfNothingIsReady(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch, v := gmp.NewChan[int](1), 1
		var never *gmp.Chan[int]
		cases := []gmp.Case{
			{}, never.RecvCase(nil, nil), never.SendCase(&v), gmp.DoneCase(context.Background()), gmp.DoneCase(t.Context()),
			gmp.DefaultCase(), ch.RecvCase(nil, nil),
		}
		for range 20 {
			expectEqual(t, "Select with nothing ready", gmp.Select(cases...), 5)
			ch.Send(1)
			expectEqual(t, "Select with a value ready", gmp.Select(cases...), 6)
			expectEqual(t, "Select with a context done", gmp.Select(gmp.DefaultCase(), gmp.DoneCase(cancelledContext())), 1)
		}
		expectEqual(t, "Select of only a default", gmp.Select(gmp.DefaultCase()), 0)
	})
}

// One of the two always holds a value, though not always the same one.
func TestSelectSeesItsCasesAtOneInstant(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		a, b := gmp.NewChan[int](1), gmp.NewChan[int](1)
		for range scaled(400) {
			a.Send(1)
			c.start(func() {
				b.Send(1)
				a.TryRecv()
			})
			c.start(func() {
				if gmp.Select(a.RecvCase(nil, nil), b.RecvCase(nil, nil), gmp.DefaultCase()) == 2 {
					t.Error("Select took the default while a case was ready")
				}
			})
			c.wait()
			b.TryRecv()
		}
	})
}

func TestSelectIsUniformAmongReadyCases(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		idle, closed, roomy := gmp.NewChan[int](0), gmp.NewChan[int](0), gmp.NewChan[struct{}](math.MaxInt)
		closed.Close()
		no := idle.RecvCase(nil, nil)
		// Starting at a random case and going round would favour those after a gap.
		cases := []gmp.Case{
			no, no, no, no, closed.RecvCase(nil, nil), roomy.SendCase(new(struct{})),
			{}, gmp.DefaultCase(), gmp.DoneCase(cancelledContext()), closed.RecvCase(nil, nil),
		}
		ready := []int{4, 5, 8, 9}
		trials := scaled(40_000)
		counts := make([]int, len(cases))
		for range trials {
			counts[gmp.Select(cases...)]++
		}
		const sigmas = 7 // fails by chance once in 10^11
		p, total := 1/float64(len(ready)), 0
		mean, deviation := float64(trials)*p, math.Sqrt(float64(trials)*p*(1-p))
		for _, i := range ready {
			if total += counts[i]; math.Abs(float64(counts[i])-mean) > sigmas*deviation {
				t.Errorf("case %d is not chosen a quarter of the time: %v", i, counts)
			}
		}
		expectEqual(t, "choices of a ready case", total, trials)
	})
}

func TestParkedSelectPerformsOneCaseAndLeavesNoWaiter(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		in, out, closing := gmp.NewChan[int](0), gmp.NewChan[int](0), gmp.NewChan[int](0)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		v := 7
		cases := []gmp.Case{in.RecvCase(nil, nil), out.SendCase(&v), closing.RecvCase(nil, nil), gmp.DoneCase(ctx)}
		for want, trigger := range []func(){
			func() { in.Send(1) },
			func() { expectRecv(t, out.Receiver(), 7, true) },
			closing.Close,
			cancel,
		} {
			c.park(func() { expectEqual(t, "Select", gmp.Select(cases...), want) })
			c.do(trigger)
			c.wait()
			expectEqual(t, "TrySend afterwards", in.TrySend(1), false)
			expectNotReady(t, out.Receiver())
			cases[want] = gmp.Case{}
		}
	})
}

func TestSelectsInOppositeOrderAgree(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		a, b := gmp.NewChan[int](0), gmp.NewChan[int](0)
		const pairs = 2
		rounds := scaled(1000)
		var balance [2]atomic.Int64 // sends less receives, on a and on b
		for range pairs {
			c.start(func() {
				cases := []gmp.Case{a.SendCase(new(int)), b.RecvCase(nil, nil)}
				for range rounds {
					i := gmp.Select(cases...)
					balance[i].Add(int64(1 - 2*i))
				}
			})
			c.start(func() {
				cases := []gmp.Case{b.SendCase(new(int)), a.RecvCase(nil, nil)}
				for range rounds {
					i := gmp.Select(cases...)
					balance[1-i].Add(int64(1 - 2*i))
				}
			})
		}
		c.wait()
		for i, ch := range []*gmp.Chan[int]{a, b} {
			expectEqual(t, "sends less receives", balance[i].Load(), 0)
			expectEqual(t, "TrySend afterwards", ch.TrySend(1), false)
			expectNotReady(t, ch.Receiver())
		}
	})
}

func TestSelectNamingAChanTwiceFiresOnce(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](0)
		c.park(func() {
			var got [2]int
			i := gmp.Select(ch.RecvCase(&got[0], nil), ch.RecvCase(&got[1], nil))
			expectEqual(t, "the chosen and the other variable", [2]int{got[i], got[1-i]}, [2]int{7, 0})
		})
		expectEqual(t, "the first TrySend", ch.TrySend(7), true)
		expectEqual(t, "the second", ch.TrySend(8), false)
		c.wait()

		c.park(func() { gmp.Select(ch.RecvCase(nil, nil), ch.RecvCase(nil, nil)) })
		c.do(ch.Close)
	})
}

func TestSelectDoesNotMeetItself(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](0)
		var chosen [2]int
		both := func(i int) func() {
			return func() { chosen[i] = gmp.Select(ch.SendCase(new(int)), ch.RecvCase(nil, nil)) }
		}
		c.park(both(0))
		c.start(both(1))
		c.wait()
		expectEqual(t, "receivers among the two", chosen[0]+chosen[1], 1)
	})
}

func TestSelectAmongManyDeliversEachValueOnce(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		const parties = 3
		each := scaled(1000)
		chans := []*gmp.Chan[int]{gmp.NewChan[int](0), gmp.NewChan[int](0), gmp.NewChan[int](2)}
		seen := make(tally, parties*each)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var received atomic.Int64
		for party := range parties {
			c.start(func() {
				var v int
				cases := []gmp.Case{chans[0].SendCase(&v), chans[1].SendCase(&v), chans[2].SendCase(&v)}
				for v = party * each; v < (party+1)*each; v++ {
					gmp.Select(cases...)
				}
			})
			c.start(func() {
				var v int
				timeout := gmp.NewTimer(0) // races with the values, to no effect
				cases := []gmp.Case{
					gmp.DoneCase(ctx), timeout.C.RecvCase(nil, nil),
					chans[2].RecvCase(&v, nil), chans[1].RecvCase(&v, nil), chans[0].RecvCase(&v, nil),
				}
				for {
					timeout.Reset(5 * time.Microsecond)
					switch gmp.Select(cases...) {
					case 0:
						return
					case 1:
					default:
						if seen[v].Add(1); received.Add(1) == int64(len(seen)) {
							cancel()
						}
					}
				}
			})
		}
		c.wait()
		seen.expectEachOnce(t)
	})
}

func TestSelectOfAThousandCases(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var chans []*gmp.Chan[int]
		var cases []gmp.Case
		for i := range 1000 {
			chans = append(chans, gmp.NewChan[int](0))
			cases = append(cases, chans[i].RecvCase(nil, nil))
		}
		c.park(func() { expectEqual(t, "Select", gmp.Select(cases...), 777) })
		chans[777].Send(1)
	})
}

// A task keeps its watch on a few contexts from one Select to the next.
func TestDoneCaseFiresHoweverOftenItsContextWasWatched(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, contexts := range []int{1, 7} {
			ch := gmp.NewChan[int](0)
			cases := []gmp.Case{ch.RecvCase(nil, nil)}
			var cancels []context.CancelFunc
			for range contexts {
				ctx, cancel := context.WithCancel(t.Context())
				cases, cancels = append(cases, gmp.DoneCase(ctx)), append(cancels, cancel)
			}
			var fired journal[int]
			c.park(func() {
				for left := contexts; left > 0; {
					if i := gmp.Select(cases...); i > 0 {
						fired.add(i)
						cases[i] = gmp.Case{}
						left--
					}
				}
			})
			var want []int
			for i, cancel := range cancels {
				for range 2 {
					ch.Send(0)
					c.awaitParked(1)
				}
				cancel()
				want = append(want, i+1)
				eventually(t, "the context's case is chosen", func() bool { return fired.len() == len(want) })
			}
			c.wait()
			fired.expect(t, want...)
		}
	})
}

func TestSelectNamingAContextTwiceFiresOnce(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ctx, cancel := context.WithCancel(t.Context())
		c.park(func() { gmp.Select(gmp.DoneCase(ctx), gmp.DoneCase(context.WithValue(ctx, c, 1))) })
		c.do(cancel)
	})
}

// A nosyContext is a user's own context, whose Err uses a channel.
type nosyContext struct {
	context.Context
	ch *gmp.Chan[int]
}

func (c nosyContext) Err() error {
	c.ch.Len()
	return c.Context.Err()
}

func TestSelectCallsNoContextMethodWithAChanLocked(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch := gmp.NewChan[int](0)
		done := gmp.DoneCase(nosyContext{t.Context(), ch})
		expectEqual(t, "Select", gmp.Select(ch.RecvCase(nil, nil), done, gmp.DefaultCase()), 2)
	})
}

// A countingContext knows how many functions are registered with it.
type countingContext struct {
	context.Context
	done       chan struct{}
	registered atomic.Int64
}

func (c *countingContext) Done() <-chan struct{} { return c.done }

func (c *countingContext) AfterFunc(func()) (stop func() bool) {
	c.registered.Add(1)
	return func() bool { return c.registered.Add(-1) >= 0 }
}

func TestEndedCallerLeavesNothingRegisteredWithAContext(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ctx := &countingContext{Context: context.Background(), done: make(chan struct{})}
		ch := gmp.NewChan[int](0)
		const selects = 4
		c.start(func() {
			for range selects {
				gmp.Select(ch.RecvCase(nil, nil), gmp.DoneCase(ctx))
			}
		})
		for range selects {
			c.awaitParked(1)
			expectEqual(t, "registrations while parked", ctx.registered.Load(), 1)
			ch.Send(0)
		}
		eventually(t, "nothing is registered", func() bool { return ctx.registered.Load() == 0 })
	})
}

func TestSelectWithNothingToWaitForParksForever(t *testing.T) {
	expectParksForever(t, func() { gmp.Select() }, func() { gmp.Select(gmp.Case{}, gmp.DoneCase(context.Background())) })
}

func TestSelectMisusePanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var none context.Context
		expectPanic(t, "gmp: DoneCase of a nil context", func() { gmp.DoneCase(none) })
		expectPanic(t, "gmp: Select with two default cases", func() { gmp.Select(gmp.DefaultCase(), gmp.DefaultCase()) })
		expectEqual(t, "the next Select", gmp.Select(gmp.Case{}, gmp.DefaultCase()), 1)
	})
}

func TestSelectOnReusedCasesAllocatesNothing(t *testing.T) {
	for name, extra := range map[string]gmp.Case{
		"channels":        {},
		"with a DoneCase": gmp.DoneCase(t.Context()),
		"with a timer":    gmp.After(time.Hour).RecvCase(nil, nil),
	} {
		t.Run(name, func(t *testing.T) {
			ping, pong, idle := gmp.NewChan[int](0), gmp.NewChan[string](0), gmp.NewChan[bool](0)
			never := idle.RecvCase(nil, nil)
			sendPing, recvPing := ping.SendCase(new(1000)), ping.RecvCase(new(int), new(bool))
			sendPong, recvPong := pong.SendCase(new("pong")), pong.RecvCase(new(string), nil)
			expectNoAllocations(t,
				func() {
					gmp.Select(sendPing, never, extra)
					gmp.Select(recvPong, never, extra)
					gmp.Select(never, extra, gmp.DefaultCase())
				},
				func() {
					gmp.Select(recvPing, never, extra)
					gmp.Select(sendPong, never, extra)
				})
		})
	}
}

// A waitingContext is a user's own context, whose methods wait as their caller does.
type waitingContext struct {
	context.Context
	ch *gmp.Chan[int]
}

func (c waitingContext) wait() {
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	gmp.Select(gmp.After(time.Microsecond).RecvCase(nil, nil), gmp.DoneCase(ctx))
	gmp.AfterFunc(time.Microsecond, func() { c.ch.Send(-1) })
	c.ch.RecvContext(ctx)
}

func (c waitingContext) Done() <-chan struct{} { c.wait(); return c.Context.Done() }
func (c waitingContext) Err() error            { c.wait(); return c.Context.Err() }
func (c waitingContext) Value(key any) any     { c.wait(); return c.Context.Value(key) }

func TestWaitKeepsItsCasesWhenAContextsMethodsWaitToo(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ctx, ch := waitingContext{t.Context(), gmp.NewChan[int](0)}, gmp.NewChan[int](0)
		const rounds = 3 // a context that is waited on again stays watched
		c.start(func() {
			for range rounds {
				var v int
				expectEqual(t, "Select", gmp.Select(ch.RecvCase(&v, nil), gmp.DoneCase(ctx)), 0)
				expectEqual(t, "its value", v, 1)
				v, _, _ = ch.RecvContext(ctx)
				expectEqual(t, "RecvContext", v, 2)
				wantErr(t, ch.SendContext(ctx, 3), nil)
			}
		})
		c.start(func() {
			for range rounds {
				ch.Send(1)
				ch.Send(2)
				expectRecv(t, ch.Receiver(), 3, true)
			}
		})
	})
}
