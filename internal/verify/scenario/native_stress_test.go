package scenario

import (
	"context"
	"runtime"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// pinned returns f made to run locked to its thread.
func pinned(f func()) func() {
	return func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		f()
	}
}

// Every way to send meets every way to receive, on channels of both kinds.
func TestMixedSelectsDeliverEachValueOnce(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		for _, capacity := range []int{0, 1} {
			native, ours := make(chan int, capacity), gmp.NewChan[int](capacity)
			mixedSend := func(v int) { gmp.Select(padded(gmp.SendCase(native, &v), ours.SendCase(&v))...) }
			senders := []func(int){
				mixedSend,
				func(v int) { pinned(func() { mixedSend(v) })() },
				func(v int) {
					for gmp.Select(padded(gmp.DefaultCase(), ours.SendCase(&v), gmp.SendCase(native, &v))...) == 0 {
						gmp.Sleep(time.Microsecond)
					}
				},
				func(v int) { gmp.Send(native, v) },
				ours.Send,
			}
			each := scaled(400)
			seen := make(tally, len(senders)*each)
			var sending gmp.WaitGroup
			sending.Add(len(senders))
			for i, send := range senders {
				c.start(func() {
					defer sending.Done()
					for v := range each {
						send(i*each + v)
					}
				})
			}

			mixedRecv := func(distraction func() gmp.Case) func() {
				return func() {
					var v int
					var ok bool
					cases := padded(gmp.RecvCase(native, &v, &ok), ours.RecvCase(&v, &ok), gmp.Case{})
					for open := 2; open > 0; {
						cases[2] = distraction()
						switch i := gmp.Select(cases...); {
						case i == 2:
						case ok:
							seen[v].Add(1)
						default:
							cases[i] = gmp.Case{}
							open--
						}
					}
				}
			}
			const moment = 20 * time.Microsecond
			none := func() gmp.Case { return gmp.Case{} }
			c.start(mixedRecv(none))
			c.start(pinned(mixedRecv(none)))
			c.start(mixedRecv(func() gmp.Case { return gmp.After(moment).RecvCase(nil, nil) }))
			c.start(mixedRecv(func() gmp.Case { return gmp.RecvCase(time.After(moment), nil, nil) }))
			c.start(mixedRecv(func() gmp.Case {
				ctx, cancel := context.WithCancel(context.Background())
				time.AfterFunc(moment, cancel)
				return gmp.DoneCase(ctx)
			}))
			for _, recv := range []func() (int, bool){ours.Recv, func() (int, bool) { return gmp.Recv(native) }} {
				c.start(func() {
					for v, ok := recv(); ok; v, ok = recv() {
						seen[v].Add(1)
					}
				})
			}
			c.start(func() {
				sending.Wait()
				close(native)
				ours.Close()
			})
			c.wait()
			seen.expectEachOnce(t)
		}
	})
}

// With nobody else to help, two selects that missed each other would hang.
func TestTwoMixedSelectsAgreeOnWhereTheyMet(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		native, ours := make(chan int), gmp.NewChan[int](0)
		rounds := scaled(2000)
		c.start(func() {
			var onNative int
			cases := padded(gmp.SendCase(native, &onNative), ours.RecvCase(new(int), nil))
			for onNative = 0; onNative < rounds; onNative++ {
				gmp.Select(cases...)
			}
		})
		c.start(func() {
			var got int
			cases := padded(ours.SendCase(new(int)), gmp.RecvCase(native, &got, nil))
			for round := range rounds {
				if gmp.Select(cases...) == 1 {
					expectEqual(t, "the other's round", got, round)
				}
			}
		})
	})
}

func TestOneOfSeveralTriesFindsAWaitingMixedSelect(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		for range 20 {
			native, a, b := make(chan int), gmp.NewChan[int](0), gmp.NewChan[int](0)
			chosen := -1
			c.start(func() {
				chosen = gmp.Select(gmp.RecvCase(native, nil, nil), a.RecvCase(nil, nil), b.RecvCase(nil, nil))
			})
			awaitNative(t, 1)
			var winners journal[int]
			for i, try := range []func() bool{
				func() bool { return gmp.Select(gmp.SendCase(native, new(int)), gmp.DefaultCase()) == 0 },
				func() bool { return a.TrySend(1) },
				func() bool { return b.TrySend(1) },
			} {
				c.start(func() {
					if try() {
						winners.add(i)
					}
				})
			}
			c.wait()
			winners.expect(t, chosen)
		}
	})
}

// One channel always holds a value, though not always the same one.
func TestMixedSelectSeesItsCasesAtOneInstant(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		first, second, ours := make(chan int, 1), make(chan struct{}, 1), gmp.NewChan[int](1)
		cases := padded(gmp.DefaultCase(), gmp.RecvCase(first, nil, nil), gmp.RecvCase(second, nil, nil), ours.RecvCase(nil, nil))
		drain := func(c gmp.Case) { gmp.Select(c, gmp.DefaultCase()) }
		var defaults atomic.Int64
		for range scaled(100) {
			first <- 1
			c.start(func() {
				second <- struct{}{}
				drain(cases[1])
				ours.Send(1)
				drain(cases[2])
			})
			c.start(func() {
				if gmp.Select(cases...) == 0 {
					defaults.Add(1)
				}
			})
			c.wait()
			drain(cases[3])
		}
		expectEqual(t, "defaults taken while a case was ready", defaults.Load(), 0)
	})
}
