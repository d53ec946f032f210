package scenario

import (
	"bytes"
	"context"
	"fmt"
	"iter"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// awaitNative returns when n callers are blocked in Go, within Send, Recv or a mixed Select.
func awaitNative(t *testing.T, n int) {
	t.Helper()
	eventually(t, "the functions wait on native channels", func() bool {
		found := 0
		for stack := range goroutineStacks() {
			has := func(s string) bool { return bytes.Contains(stack, []byte(s)) }
			if has(" [select") && has("(*goSelect).run") || has(" [chan ") && (has("gmp.Send[") || has("gmp.Recv[")) {
				found++
			}
		}
		return found == n
	})
}

// eachWidth runs test with extra cases that are never ready: none, as many as one select
// statement has room for, and so many that it takes package reflect.
func eachWidth(t *testing.T, test func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case)) {
	for name, extra := range map[string][]gmp.Case{
		"narrow": nil,
		"full":   {gmp.RecvCase(make(chan struct{}), nil, nil), gmp.RecvCase(make(chan time.Time), nil, nil)},
		"wide":   {gmp.RecvCase(make(chan bool), nil, nil), gmp.SendCase(make(chan string), new(string))},
	} {
		t.Run(name, func(t *testing.T) {
			eachCaller(t, func(t *testing.T, c *crew) {
				test(t, c, func(cases ...gmp.Case) []gmp.Case { return slices.Concat(cases, extra) })
			})
		})
	}
}

func TestNativeSendAndRecvMeanWhatGosDo(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		expect := func(ch chan int, want int, wantOK bool) {
			if v, ok := gmp.Recv(ch); v != want || ok != wantOK {
				t.Errorf("Recv = %d, %v, want %d, %v", v, ok, want, wantOK)
			}
		}
		ch := make(chan int, 1)
		c.do(func() { gmp.Send(ch, 1) })
		c.start(func() { gmp.Send(ch, 2) })
		awaitNative(t, 1)
		c.do(func() { expect(ch, 1, true); expect(ch, 2, true) })
		c.wait()

		c.start(func() { expect(ch, 3, true); expect(ch, 0, false) })
		awaitNative(t, 1)
		ch <- 3
		awaitNative(t, 1)
		close(ch)
		c.wait()
		c.do(func() {
			expect(ch, 0, false)
			expectPanic(t, "send on closed channel", func() { gmp.Send(ch, 1) })
		})
	})
}

func TestNilNativeChannelIsNeverReady(t *testing.T) {
	var none chan int
	expectParksForever(t,
		func() { gmp.Send(none, 1) },
		func() { gmp.Recv(none) },
		func() { gmp.Select(gmp.RecvCase(none, nil, nil), gmp.SendCase(none, new(int))) })
}

func TestMixedSelectTakesDefaultOnlyIfNothingIsReady(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		c.do(func() {
			native, ours := make(chan int, 1), gmp.NewChan[int](1)
			v, ok := -1, false
			cases := padded(gmp.DefaultCase(), gmp.RecvCase(native, &v, &ok), ours.RecvCase(&v, &ok))
			expect := func(chosen, value int, open bool) {
				expectEqual(t, "Select, its value and ok", fmt.Sprint(gmp.Select(cases...), v, ok), fmt.Sprint(chosen, value, open))
			}
			expect(0, -1, false)
			native <- 1
			expect(1, 1, true)
			ours.Send(2)
			expect(2, 2, true)
			expect(0, 2, true)
			close(native)
			expect(1, 0, false)
		})
	})
}

func TestWaitingMixedSelectPerformsOneCaseAndLeavesNoWaiter(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		in, out, closing := gmp.NewChan[int](0), gmp.NewChan[int](0), gmp.NewChan[int](0)
		nativeIn, nativeOut, signal := make(chan int), make(chan int), make(chan struct{})
		ourTimer, goTimer := gmp.NewTimer(time.Hour), time.NewTimer(time.Hour)
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var got int
		var fired time.Time
		seven := 7
		for _, test := range []struct {
			name    string
			c       gmp.Case
			trigger func()
			want    int
		}{
			{"TrySend", in.RecvCase(&got, nil), func() { expectEqual(t, "TrySend", in.TrySend(1), true) }, 1},
			{"Send", in.RecvCase(&got, nil), func() { in.Send(2) }, 2},
			{"a select with a default", in.RecvCase(&got, nil), func() {
				expectEqual(t, "the partner's Select", gmp.Select(padded(in.SendCase(&seven), gmp.DefaultCase())...), 0)
			}, 7},
			{"Recv", out.SendCase(&seven), func() { expectRecv(t, out.Receiver(), 7, true) }, -1},
			{"Close", closing.RecvCase(&got, nil), closing.Close, 0},
			{"a context", gmp.DoneCase(ctx), cancel, -1},
			{"gmp's timer", ourTimer.C.RecvCase(nil, nil), func() { ourTimer.Reset(time.Millisecond) }, -1},
			{"Go's timer", gmp.RecvCase(goTimer.C, &fired, nil), func() { goTimer.Reset(time.Millisecond) }, -1},
			{"a native send", gmp.RecvCase(nativeIn, &got, nil), func() { gmp.Send(nativeIn, 3) }, 3},
			{"a native receive", gmp.SendCase(nativeOut, &seven), func() { expectEqual(t, "the value sent", <-nativeOut, 7) }, -1},
			{"a native close", gmp.RecvCase(nativeIn, &got, nil), func() { close(nativeIn) }, 0},
			{"a signal", gmp.RecvCase(signal, nil, nil), func() { close(signal) }, -1},
		} {
			idle, nativeIdle := gmp.NewChan[int](0), make(chan struct{})
			got = -1
			c.start(func() {
				expectEqual(t, test.name+": Select", gmp.Select(padded(idle.RecvCase(&got, nil), test.c, gmp.RecvCase(nativeIdle, nil, nil))...), 1)
				expectEqual(t, test.name+": the value", got, test.want)
			})
			awaitNative(t, 1)
			c.do(test.trigger)
			c.wait()
			expectEqual(t, test.name+": TrySend afterwards", idle.TrySend(1) || in.TrySend(1), false)
			expectNotReady(t, out.Receiver())
		}
		expectEqual(t, "whether Go's timer gave no time", fired.IsZero(), false)
	})
}

func TestMixedSelectPanicsIfItSendsOnAClosedChannel(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		native, ours := make(chan int), gmp.NewChan[int](0)
		panics := func(cases ...gmp.Case) func() {
			return func() {
				expectPanic(t, "send on closed channel", func() { gmp.Select(padded(cases...)...) })
				expectEqual(t, "the next Select", gmp.Select(gmp.Case{}, gmp.DefaultCase()), 1)
			}
		}
		if race.Enabled { // which reports a close beneath a sender
			close(native)
		} else {
			c.start(panics(gmp.SendCase(native, new(int)), ours.RecvCase(nil, nil)))
			c.start(func() { expectPanic(t, "send on closed channel", func() { gmp.Send(native, 1) }) })
			awaitNative(t, 2)
			close(native)
			c.wait()
			expectEqual(t, "TrySend afterwards", ours.TrySend(1), false)
		}
		c.do(panics(gmp.SendCase(native, new(int)), gmp.DefaultCase()))

		c.start(panics(gmp.RecvCase(make(chan int), nil, nil), ours.SendCase(new(int))))
		awaitNative(t, 1)
		ours.Close()
	})
}

func TestMixedSelectCarriesANilInterface(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		ch := make(chan error)
		for _, sent := range []error{nil, context.Canceled} {
			sides := []func(){
				func() { gmp.Select(padded(gmp.SendCase(ch, &sent))...) },
				func() {
					got, ok := context.DeadlineExceeded, false
					gmp.Select(padded(gmp.RecvCase(ch, &got, &ok))...)
					expectEqual(t, "whether the value arrived", ok && got == sent, true)
				},
			}
			for first := range sides {
				c.start(sides[first])
				awaitNative(t, 1)
				c.start(sides[1-first])
				c.wait()
			}
		}
	})
}

func TestMixedSelectIsUniformAmongReadyCases(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		closed, nativeClosed, roomy := gmp.NewChan[int](0), make(chan int), make(chan struct{}, math.MaxInt32)
		closed.Close()
		close(nativeClosed)
		no := gmp.RecvCase(make(chan int), nil, nil)
		// Choosing a kind first would favour the case that is alone of its kind.
		cases := []gmp.Case{
			no, no, gmp.RecvCase(nativeClosed, nil, nil), gmp.SendCase(roomy, new(struct{})),
			gmp.RecvCase(nativeClosed, nil, nil), no, closed.RecvCase(nil, nil),
		}
		ready := []int{2, 3, 4, 6}
		trials := scaled(40_000)
		counts := make([]int, len(cases))
		for range trials {
			counts[gmp.Select(cases...)]++
		}
		const sigmas, p = 7, 0.25
		for _, i := range ready {
			if math.Abs(float64(counts[i])-float64(trials)*p) > sigmas*math.Sqrt(float64(trials)*p*(1-p)) {
				t.Errorf("case %d is not chosen a quarter of the time: %v", i, counts)
			}
		}
	})
}

func TestMixedSelectDoesNotMeetItself(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		native, ours := make(chan int), gmp.NewChan[int](0)
		cases := []gmp.Case{gmp.SendCase(native, new(int)), gmp.RecvCase(native, nil, nil), ours.SendCase(new(int)), ours.RecvCase(nil, nil)}
		for range 8 {
			var chosen [2]int
			c.start(func() { chosen[0] = gmp.Select(cases...) })
			awaitNative(t, 1)
			c.start(func() { chosen[1] = gmp.Select(cases...) })
			c.wait()
			expectEqual(t, "the first's case", chosen[0], chosen[1]^1)
		}
	})
}

// Receivers of one ticker follow a leader, who must pass the lead on however its select ends.
func TestMixedSelectsShareATicker(t *testing.T) {
	eachCaller(t, func(t *testing.T, c *crew) {
		const each = 3
		ticker, leave, never := gmp.NewTicker(time.Hour), make(chan int), make(chan int)
		for i := range 2 * each {
			other := []chan int{leave, never}[i/each]
			c.start(func() {
				expectEqual(t, "Select", gmp.Select(gmp.RecvCase(other, nil, nil), ticker.C.RecvCase(nil, nil)), i/each)
			})
			awaitNative(t, i+1)
		}
		close(leave)
		eventually(t, "the first have left", func() bool { return c.active.Load() == each })
		ticker.Reset(100 * time.Microsecond)
	})
}

// A nativeWait is a way to wait on a native channel, and the way to end one such wait.
type nativeWait struct{ wait, end func(chan int) }

func giveOne(c chan int) { c <- 1 }
func takeOne(c chan int) { <-c }

var nativeWaits = map[string]nativeWait{
	"Recv":   {func(c chan int) { gmp.Recv(c) }, giveOne},
	"Send":   {func(c chan int) { gmp.Send(c, 1) }, takeOne},
	"Select": {func(c chan int) { gmp.Select(gmp.RecvCase(c, nil, nil), gmp.NewChan[int](0).RecvCase(nil, nil)) }, giveOne},
}

// The clock is held, so the monitor hands off nobody.
func TestNativeWaitGivesUpItsProcessorWhateverTheMachineLimit(t *testing.T) {
	for name, way := range nativeWaits {
		for _, policy := range gmp.Policies() {
			if policy == gmp.KernelThreads { // where every task needs a thread, waiting or not
				continue
			}
			t.Run(name+"/"+policy.String(), func(t *testing.T) {
				const waiters = 20
				rt := newTimelessRuntime(t, gmp.Config{Procs: 1, MaxMachines: 2, Policy: policy})
				c, ch := &crew{t: t, places: []*gmp.Runtime{rt.Runtime}}, make(chan int)
				for range waiters {
					c.start(func() { way.wait(ch) })
				}
				awaitNative(t, waiters)
				expectEqual(t, "hand-offs", rt.Stats().Handoffs, waiters)
				c.do(func() {
					for range waiters {
						way.end(ch)
					}
				})
				eventually(t, "they have ended", func() bool {
					rt.pass(time.Millisecond)
					return c.active.Load() == 0
				})
			})
		}
	}
}

func TestNativeWaitReturnsOnlyWithAProcessor(t *testing.T) {
	for name, way := range nativeWaits {
		t.Run(name, func(t *testing.T) {
			rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
			c, ch := &crew{t: t, places: []*gmp.Runtime{rt.Runtime}}, make(chan int)
			var returned atomic.Bool
			c.start(func() {
				way.wait(ch)
				returned.Store(true)
			})
			awaitNative(t, 1)
			c.start(func() {
				way.end(ch)
				eventually(t, "the waiter has gone on", func() bool { return rt.Stats().Queued == 1 || returned.Load() })
				expectEqual(t, "whether it returned while another had the processor", returned.Load(), false)
			})
			c.wait()
		})
	}
}

func TestReadyNativeChannelCostsNoHandOff(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	run(t, rt.Runtime, func() {
		ch := make(chan int, 1)
		gmp.Send(ch, 1)
		gmp.Recv(ch)
		either := []gmp.Case{gmp.SendCase(ch, new(int)), gmp.RecvCase(ch, nil, nil)}
		gmp.Select(either...)
		gmp.Select(either...)
		gmp.Select(either[1], gmp.DefaultCase())
	})
	expectEqual(t, "hand-offs", rt.Stats().Handoffs, 0)
}

func TestNativeWaitInAPullBodyHandsOffThePuller(t *testing.T) {
	needFast(t)
	for name, way := range nativeWaits {
		t.Run(name, func(t *testing.T) {
			rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
			c, ch := &crew{t: t, places: []*gmp.Runtime{rt.Runtime}}, make(chan int)
			c.start(func() {
				next, stop := iter.Pull(func(yield func(int) bool) { way.wait(ch); yield(1) })
				defer stop()
				next()
			})
			awaitNative(t, 1)
			expectEqual(t, "hand-offs", rt.Stats().Handoffs, 1)
			c.start(func() { way.end(ch) })
			c.wait()
		})
	}
}

func TestMixedSelectOnReusedCasesAllocatesNothing(t *testing.T) {
	ping, pong := make(chan int), gmp.NewChan[string](0)
	signal, clock := gmp.RecvCase(t.Context().Done(), nil, nil), gmp.RecvCase(time.After(time.Hour), nil, nil)
	timer := gmp.After(time.Hour).RecvCase(nil, nil)
	sendPing, recvPing := gmp.SendCase(ping, new(1000)), gmp.RecvCase(ping, new(int), new(bool))
	sendPong, recvPong := pong.SendCase(new("pong")), pong.RecvCase(new(string), nil)
	never := gmp.RecvCase(make(chan int), nil, nil)
	expectNoAllocations(t,
		func() {
			gmp.Select(signal, sendPing, clock, timer)
			gmp.Select(recvPong, signal)
			gmp.Select(never, signal, clock, gmp.DefaultCase())
			gmp.Recv(ping)
		},
		func() {
			gmp.Select(recvPing, signal, clock)
			gmp.Select(sendPong, never, clock)
			gmp.Send(ping, 1000)
		})
}

func TestEndedMixedSelectKeepsNothingAlive(t *testing.T) {
	eachWidth(t, func(t *testing.T, c *crew, padded func(...gmp.Case) []gmp.Case) {
		type buffer [1 << 10]byte
		var sent weak.Pointer[buffer]
		ours, end := gmp.NewChan[int](0), gmp.NewChan[int](0)
		c.start(func() {
			func() {
				b := new(buffer)
				sent = weak.Make(b)
				gmp.Select(padded(gmp.SendCase(make(chan *buffer), &b), ours.RecvCase(nil, nil))...)
			}()
			end.Recv()
		})
		awaitNative(t, 1)
		ours.Send(1)
		eventually(t, "the value is collected", func() bool { runtime.GC(); return sent.Value() == nil })
		end.Close()
	})
}

func TestMixedSelectOfTheMostCases(t *testing.T) {
	const most = 65_534
	c := &crew{t: t, places: []*gmp.Runtime{newRuntime(t, gmp.Config{Procs: 1})}}
	last := make(chan int)
	cases := append(slices.Repeat([]gmp.Case{gmp.RecvCase(make(chan int), nil, nil)}, most-1), gmp.RecvCase(last, nil, nil))
	c.start(func() {
		expectPanic(t, "gmp: Select with too many native cases", func() { gmp.Select(append(cases, cases[0])...) })
		expectEqual(t, "Select", gmp.Select(cases...), most-1)
	})
	awaitNative(t, 1)
	close(last)
	c.wait()
}

func TestMixedSelectMisusePanics(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		closed := make(chan int)
		close(closed)
		expectPanic(t, "gmp: SendCase of a nil pointer", func() { gmp.SendCase(closed, nil) })
		expectPanic(t, "gmp: Select with two default cases", func() {
			gmp.Select(gmp.RecvCase(closed, nil, nil), gmp.DefaultCase(), gmp.DefaultCase())
		})
		expectEqual(t, "the next Select", gmp.Select(gmp.Case{}, gmp.DefaultCase()), 1)
	})
}
