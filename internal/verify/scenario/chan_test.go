package scenario

import (
	"context"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/gmp/gmp"
)

func expectRecv[T comparable](t *testing.T, ch gmp.Receiver[T], want T, wantOK bool) {
	t.Helper()
	if v, ok := ch.Recv(); v != want || ok != wantOK {
		t.Errorf("Recv = %v, %v, want %v, %v", v, ok, want, wantOK)
	}
}

func expectNotReady[T any](t *testing.T, ch gmp.Receiver[T]) {
	t.Helper()
	if v, ok, ready := ch.TryRecv(); ok || ready {
		t.Errorf("TryRecv = %v, %v, %v, want nothing ready", v, ok, ready)
	}
}

func TestChanDeliversInOrder(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		n := scaled(1000)
		for _, capacity := range []int{0, 1, 7} {
			ch := gmp.NewChan[int](capacity)
			c.start(func() {
				for i := range n {
					ch.Send(i)
				}
				ch.Close()
			})
			c.start(func() {
				next := 0
				for v := range ch.All() {
					expectEqual(t, "value", v, next)
					next++
				}
				expectEqual(t, "values received", next, n)
			})
		}
	})
}

func TestChanDeliversEachValueOnceAmongMany(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		const senders, receivers = 4, 4
		each := scaled(600)
		for _, capacity := range []int{0, 3} {
			ch := gmp.NewChan[int](capacity)
			seen := make(tally, senders*each)
			var finished atomic.Int32
			for s := range senders {
				c.start(func() {
					for i := range each {
						ch.Send(s*each + i)
					}
					if finished.Add(1) == senders {
						ch.Close()
					}
				})
			}
			for range receivers {
				c.start(func() {
					var least [senders]int
					for v := range ch.All() {
						if v < least[v/each] {
							t.Errorf("%d was overtaken by a later value of its sender", v)
						}
						least[v/each] = v
						seen[v].Add(1)
					}
				})
			}
			c.wait()
			seen.expectEachOnce(t)
		}
	})
}

func TestChanServesWaitingSendersInOrder(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for _, capacity := range []int{0, 2} {
			ch := gmp.NewChan[int](capacity)
			for i := range capacity {
				ch.Send(i)
			}
			for i := range 3 {
				c.park(func() { ch.Send(capacity + i) })
			}
			expectEqual(t, "Len with senders waiting", ch.Len(), capacity)
			c.do(func() {
				for i := range capacity + 3 {
					expectRecv(t, ch.Receiver(), i, true)
				}
			})
			c.wait()
		}
	})
}

func TestChanServesWaitingReceiversInOrder(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](1)
		for i := range 3 {
			c.park(func() { expectRecv(t, ch.Receiver(), i, true) })
		}
		c.do(func() {
			for i := range 3 {
				expectEqual(t, "TrySend to a waiting receiver", ch.TrySend(i), true)
			}
			expectEqual(t, "Len", ch.Len(), 0)
		})
	})
}

// The race detector is the judge of this one.
func TestChanOrdersMemoryBothWays(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[struct{}](0)
		var beforeSend, beforeRecv int
		c.start(func() {
			beforeSend = 1
			ch.Send(struct{}{})
			expectEqual(t, "the receiver's write", beforeRecv, 1)
		})
		c.start(func() {
			beforeRecv = 1
			ch.Recv()
			expectEqual(t, "the sender's write", beforeSend, 1)
		})
	})
}

func TestChanTryFormsLenAndCap(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		for capacity := range 3 {
			ch := gmp.NewChan[int](capacity)
			expectEqual(t, "Cap", ch.Cap(), capacity)
			for i := range capacity {
				expectEqual(t, "TrySend with room", ch.TrySend(i), true)
				expectEqual(t, "Len", ch.Len(), i+1)
			}
			expectEqual(t, "TrySend without room", ch.TrySend(-1), false)
			for i := range capacity {
				expectEqual(t, "TryRecv", fmt.Sprint(ch.TryRecv()), fmt.Sprint(i, true, true))
			}
			expectNotReady(t, ch.Receiver())
		}
	})
}

func TestClosedChanDrainsAndThenGivesZero(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch := gmp.NewChan[int](2)
		ch.Send(7)
		ch.Close()
		expectEqual(t, "Len", ch.Len(), 1)
		expectRecv(t, ch.Receiver(), 7, true)
		expectRecv(t, ch.Receiver(), 0, false)
		expectEqual(t, "TryRecv", fmt.Sprint(ch.TryRecv()), "0 false true")
		expectEqual(t, "RecvContext", fmt.Sprint(ch.RecvContext(t.Context())), "0 false <nil>")
	})
}

func TestCloseWakesEveryReceiver(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](0)
		for range 3 {
			c.park(func() { expectRecv(t, ch.Receiver(), 0, false) })
			c.park(func() { expectEqual(t, "RecvContext", fmt.Sprint(ch.RecvContext(t.Context())), "0 false <nil>") })
		}
		c.do(ch.Close)
	})
}

func TestClosePanicsEveryWaitingSender(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](1)
		ch.Send(1)
		v := 2
		for _, send := range []func(){
			func() { ch.Send(v) },
			func() { ch.SendContext(t.Context(), v) },
			func() { gmp.Select(ch.SendCase(&v)) },
		} {
			c.park(func() { expectPanic(t, "send on closed channel", send) })
		}
		c.do(ch.Close)
		expectEqual(t, "what is left", fmt.Sprint(slices.Collect(ch.All())), "[1]")
	})
}

// Waiters are reused, so whatever the last wait left in one must not show.
func TestCloseGivesZeroWhateverTheReceiverWaitedForBefore(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		cond, unsigned := gmp.NewCond(new(gmp.Mutex)), gmp.NewChan[uint64](0)
		c.park(func() {
			cond.L.Lock()
			cond.Wait()
			cond.Wait()
			expectRecv(t, unsigned.Receiver(), 0, false)
		})
		for range 2 {
			cond.Signal()
			c.awaitParked(1)
		}
		unsigned.Close()
		c.wait()

		sem, signed := gmp.NewSemaphore(5), gmp.NewChan[int64](0)
		sem.TryAcquire(5)
		c.park(func() {
			sem.Acquire(t.Context(), 5)
			expectEqual(t, "RecvContext", fmt.Sprint(signed.RecvContext(t.Context())), "0 false <nil>")
		})
		sem.Release(5)
		c.awaitParked(1)
		signed.Close()
	})
}

func TestChanMisusePanicsAsGoDoes(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		closed, v := gmp.NewChan[int](1), 0
		closed.Close()
		for _, misuse := range []struct {
			want string
			f    func()
		}{
			{"send on closed channel", func() { closed.Send(v) }},
			{"send on closed channel", func() { closed.TrySend(v) }},
			{"send on closed channel", func() { closed.SendContext(t.Context(), v) }},
			{"send on closed channel", func() { gmp.Select(closed.SendCase(&v), gmp.DefaultCase()) }},
			{"close of closed channel", closed.Close},
			{"close of nil channel", (*gmp.Chan[int])(nil).Close},
			{"gmp: NewChan with a negative capacity", func() { gmp.NewChan[int](-1) }},
		} {
			expectPanic(t, misuse.want, misuse.f)
			if _, ok := panicValue(misuse.f).(runtime.Error); !ok {
				t.Errorf("%q is not a runtime.Error", misuse.want)
			}
		}
		expectRecv(t, closed.Receiver(), 0, false) // no panic left it locked
	})
}

func TestNilChanIsNeverReady(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		var ch *gmp.Chan[int]
		c.do(func() {
			expectEqual(t, "Len + Cap", ch.Len()+ch.Cap(), 0)
			expectEqual(t, "TrySend", ch.TrySend(1), false)
			expectNotReady(t, ch.Receiver())
		})
		ctx, cancel := context.WithCancel(t.Context())
		c.park(func() { expectEqual(t, "SendContext", ch.SendContext(ctx, 1), context.Canceled) })
		c.park(func() { expectEqual(t, "RecvContext", fmt.Sprint(ch.RecvContext(ctx)), "0 false context canceled") })
		c.do(cancel)
	})
}

func TestNilChanParksForever(t *testing.T) {
	var ch *gmp.Chan[int]
	expectParksForever(t, func() { ch.Send(1) }, func() { ch.Recv() }, func() { ch.RecvContext(context.Background()) })
}

func TestChanAllTakesNothingAfterBreak(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch := gmp.NewChan[int](2)
		ch.Send(1)
		ch.Send(2)
		for range ch.All() {
			break
		}
		expectRecv(t, ch.Receiver(), 2, true)
	})
}

func TestDoneContextLeavesReadyChanAlone(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		ch := gmp.NewChan[int](2)
		ch.Send(1)
		expectEqual(t, "SendContext", ch.SendContext(cancelledContext(), 2), context.Canceled)
		expectEqual(t, "RecvContext", fmt.Sprint(ch.RecvContext(cancelledContext())), "0 false context canceled")
		expectEqual(t, "Len", ch.Len(), 1)
	})
}

func TestContextDeadlineEndsChanWaitWithoutTrace(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		soon := func() context.Context {
			ctx, cancel := context.WithTimeout(t.Context(), time.Millisecond)
			t.Cleanup(cancel)
			return ctx
		}
		ch := gmp.NewChan[int](0)
		expectEqual(t, "SendContext", ch.SendContext(soon(), 1), context.DeadlineExceeded)
		expectNotReady(t, ch.Receiver())
		_, _, err := ch.RecvContext(soon())
		expectEqual(t, "RecvContext's error", err, context.DeadlineExceeded)
		expectEqual(t, "TrySend", ch.TrySend(1), false)
	})
}

func TestCancellationAsValueArrivesLosesNothing(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		ch := gmp.NewChan[int](0)
		seen := make(tally, scaled(2000))
		var cancels [2]atomic.Pointer[context.CancelFunc]
		// Each side sometimes cancels the other's wait just before it would end it.
		attempt := func(side int) context.Context {
			ctx, cancel := context.WithCancel(context.Background())
			cancels[side].Store(&cancel)
			if other := cancels[1-side].Load(); other != nil && rand.N(3) == 0 {
				(*other)()
			}
			return ctx
		}
		c.start(func() {
			for i := range seen {
				for ch.SendContext(attempt(0), i) != nil {
				}
			}
			ch.Close()
		})
		c.start(func() {
			for {
				if v, ok, err := ch.RecvContext(attempt(1)); ok {
					expectEqual(t, "the error beside a value", err, nil)
					seen[v].Add(1)
				} else if err == nil {
					return
				}
			}
		})
		c.wait()
		seen.expectEachOnce(t)
	})
}

func TestChanKeepsNoDeliveredValueAlive(t *testing.T) {
	type payload [1 << 10]byte
	eachCaller(t, func(t *testing.T, c *crew) {
		for capacity := range 2 {
			ch, end := gmp.NewChan[*payload](capacity), gmp.NewChan[bool](0)
			const values = 6
			sent := make(chan weak.Pointer[payload], values)
			c.start(func() {
				for i := range values {
					p := new(payload)
					if sent <- weak.Make(p); i%2 == 0 {
						ch.Send(p)
					} else {
						ch.SendContext(t.Context(), p)
					}
				}
				end.Recv()
			})
			c.park(func() {
				for range values / 2 {
					ch.RecvContext(t.Context())
					ch.Recv()
				}
				end.Recv()
			})
			for range values {
				p := <-sent
				eventually(t, "a value is collected", func() bool {
					if p.Value() == nil {
						return true
					}
					runtime.GC()
					return false
				})
			}
			end.Close()
			c.wait()
			runtime.KeepAlive(ch)
		}
	})
}

func TestTaskWokenFromElsewhereResumesOnItsOwnRuntime(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, first *gmp.Runtime) {
		c := &crew{t: t, places: []*gmp.Runtime{first, newRuntime(t, gmp.Config{Procs: 2}), nil}}
		const laps = 50
		var mu gmp.Mutex
		visits := 0
		ring := []*gmp.Chan[int]{gmp.NewChan[int](1), gmp.NewChan[int](1), gmp.NewChan[int](1)}
		for i, rt := range c.places {
			c.start(func() {
				for range laps {
					v, _ := ring[i].Recv()
					mu.Lock()
					ring[(i+1)%len(ring)].Send(v + 1)
					gmp.Yield()
					visits++
					mu.Unlock()
					if rt != nil {
						gmp.Go(func() {}) // counted by the runtime that we are on
					}
				}
			})
		}
		ring[0].Send(0)
		c.wait()
		expectRecv(t, ring[0].Receiver(), laps*len(ring), true)
		expectEqual(t, "visits", visits, laps*len(ring))
		for _, rt := range c.places[:2] {
			expectEqual(t, "tasks spawned", rt.Stats().Spawned, 1+laps)
		}
	})
}

func TestSendAndRecvAllocateNothing(t *testing.T) {
	for _, capacity := range []int{0, 4} {
		t.Run(fmt.Sprint("capacity ", capacity), func(t *testing.T) {
			ping, pong := gmp.NewChan[int](capacity), gmp.NewChan[string](capacity)
			expectNoAllocations(t, func() { ping.Send(1000); pong.Recv() }, func() { ping.Recv(); pong.Send("pong") })
		})
	}
	t.Run("with a context", func(t *testing.T) {
		ch, ctx := gmp.NewChan[int](0), t.Context()
		expectNoAllocations(t,
			func() { ch.SendContext(ctx, 1000); ch.RecvContext(ctx) },
			func() { ch.RecvContext(ctx); ch.SendContext(ctx, 1000) })
	})
}

func TestYieldAllocatesNothing(t *testing.T) { expectNoAllocations(t, gmp.Yield, gmp.Yield) }

// Retiring a stack wakes whichever sleeper is in its seat, to move it.
func TestTaskParkedOnNilChanSurvivesRetirements(t *testing.T) {
	out, err := inChild(t, func() {
		rt, _ := gmp.New(gmp.Config{Procs: 1})
		run(t, rt, func() {
			for i := range 50 {
				gmp.Go(func() {
					for range 1 + i%5 {
						gmp.Yield()
					}
					if i%2 == 0 {
						(*gmp.Chan[int])(nil).Recv()
					}
					runtime.Goexit()
				})
			}
		})
		eventually(t, "only the parked tasks have stacks", func() bool {
			s := rt.Stats()
			return s.Parked == 25 && s.Stacks <= 26 && s.Completed == 26
		})
	})
	if err != nil {
		t.Errorf("%v\n%s", err, out)
	}
}
