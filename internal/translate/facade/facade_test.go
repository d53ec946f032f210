package facade

import (
	"context"
	"errors"
	"os"
	"reflect"
	"runtime"
	"sync/atomic"
	"testing"
	"time"
	"unsafe"
	"weak"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

// inspect calls f with the bucket of c locked.
func inspect[T any](c <-chan T, f func(*bucket, address) bool) bool {
	a := addressOf(From(c).c)
	b := bucketOf(a)
	b.object.Lock()
	defer b.object.Unlock()
	return f(b, a)
}

func await[T any](c <-chan T, condition func(*bucket, address) bool) {
	for !inspect(c, condition) {
		runtime.Gosched()
	}
}

func isAwaited(b *bucket, a address) bool { return b.find(a) != nil }
func isFreed(b *bucket, a address) bool   { return b.find(a) == nil && !b.hasCloseWatcher(a) }

func TestBucketFillsACacheLine(t *testing.T) {
	if size := unsafe.Sizeof(bucket{}); size > 64 {
		t.Errorf("a bucket has %d bytes", size)
	}
}

func TestEachValueArrivesOnceByEveryRoute(t *testing.T) {
	const each = 300
	for _, capacity := range []int{0, 1, 7} {
		c, never := make(chan int, capacity), make(chan int)
		sends := []func(int){
			To(c).Send,
			func(v int) { Reflect(reflect.ValueOf(c)).Send(reflect.ValueOf(v)) },
			func(v int) {
				a, b := To(c).Case(v), From(never).Case()
				b.Add(a.Add(Select())).Wait()
			},
			func(v int) {
				if a := To(c).Case(v); a.Poll() < 0 {
					To(c).Send(v)
				}
			},
		}
		receives := []func() (int, bool){
			From(c).RecvOK,
			func() (int, bool) {
				v, ok := Reflect(reflect.ValueOf(c)).Recv()
				return int(v.Int()), ok
			},
			func() (int, bool) {
				a, b := From(never).Case(), From(c).Case()
				b.Add(a.Add(Select())).Wait()
				return b.TakeOK()
			},
			func() (int, bool) {
				if a := From(c).Case(); a.Poll() == 0 {
					return a.TakeOK()
				}
				return From(c).RecvOK()
			},
		}
		var senders, receivers WaitGroup
		var sent, received atomic.Int64
		for _, start := range []func(func()){Go, func(f func()) { go f() }} {
			for i := range sends {
				senders.Add(1)
				receivers.Add(1)
				start(func() {
					defer senders.Done()
					for range each {
						sends[i](int(sent.Add(1)))
					}
				})
				start(func() {
					defer receivers.Done()
					for v, ok := receives[i](); ok; v, ok = receives[i]() {
						received.Add(int64(v))
					}
				})
			}
		}
		senders.Wait()
		Close(c)
		receivers.Wait()
		if n := sent.Load(); received.Load() != n*(n+1)/2 {
			t.Errorf("capacity %d: the values from 1 to %d add up to %d", capacity, n, received.Load())
		}
		if !inspect(c, isFreed) || !inspect(never, isFreed) {
			t.Errorf("capacity %d: a queue is left", capacity)
		}
	}
}

func TestChannelsThatShareABucketStayApart(t *testing.T) {
	seen := map[*bucket]chan int{}
	var a, b chan int
	for a == nil {
		b = make(chan int)
		a, seen[bucketOf(addressOf(b))] = seen[bucketOf(addressOf(b))], b
	}
	Go(func() { To(a).Send(1) })
	await(a, isAwaited)
	Go(func() { To(b).Send(2) })
	await(b, isAwaited)
	if x, y := From(a).Recv(), From(b).Recv(); x != 1 || y != 2 {
		t.Errorf("received %d and %d", x, y)
	}
}

func TestNativeContextWakesAParkedTask(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	woke := make(chan struct{})
	Go(func() {
		FromAny(ctx.Done()).Recv()
		close(woke)
	})
	await(ctx.Done(), (*bucket).hasCloseWatcher)
	cancel()
	<-woke
	await(ctx.Done(), isFreed)
}

func TestCloseWatcherTakesNoValue(t *testing.T) {
	c := make(chan struct{})
	Go(func() { FromAny(c).Recv() })
	await(c, (*bucket).hasCloseWatcher)
	To(c).Send(struct{}{})
	for lingers := true; lingers; lingers = !inspect(c, isFreed) {
		if send := To(c).Case(struct{}{}); send.Poll() == 0 {
			t.Fatal("a send succeeded with no receiver")
		}
	}
}

func TestCancellationCrossesNativeContextsAtOnce(t *testing.T) {
	cause := errors.New("why")
	native, cancel := context.WithCancelCause(t.Context())
	ours, stop := ContextWithTimeout(native, time.Hour)
	defer stop()
	grandchild, stopNative := context.WithCancel(ours)
	defer stopNative()
	cancel(cause)
	if ours.Err() != context.Canceled || context.Cause(ours) != cause {
		t.Errorf("its error is %v, for the cause %v", ours.Err(), context.Cause(ours))
	}
	<-grandchild.Done()
	if context.Cause(grandchild) != cause {
		t.Errorf("the grandchild's cause is %v", context.Cause(grandchild))
	}
}

func TestSignalWakesAParkedTask(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("a process cannot interrupt itself")
	}
	c, got := make(chan os.Signal), make(chan os.Signal)
	SignalNotify(c, os.Interrupt)
	defer SignalStop(c)
	Go(func() { got <- From(c).Recv() })
	await(c, isAwaited)
	self, _ := os.FindProcess(os.Getpid())
	if err := self.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if s := <-got; s != os.Interrupt {
		t.Errorf("received %v", s)
	}
}

func TestResetWakesWhoeverWouldOversleep(t *testing.T) {
	timer, fired := TimeNewTimer(time.Hour), make(chan struct{})
	rt, err := gmp.New(gmp.Config{Procs: 1})
	if err != nil {
		t.Fatal(err)
	}
	defer rt.Shutdown(t.Context())
	rt.Go(func() {
		FromAny(timer.C).Recv()
		close(fired)
	})
	for s := rt.Stats(); s.Parked == 0 || s.IdleProcs == 0; s = rt.Stats() {
		runtime.Gosched()
	}
	if !timer.Reset(0) {
		t.Error("it was not active")
	}
	<-fired
}

func TestAbandonedTickerIsGarbage(t *testing.T) {
	source := weak.Make(TimeNewTicker(time.Millisecond).source)
	runtime.GC()
	if source.Value() != nil {
		t.Error("it is still reachable")
	}
}

func TestOperationsAllocateNothing(t *testing.T) {
	c, never, allocations := make(chan int, 1), make(chan string), make(chan float64)
	Go(func() {
		if sched.Current() == nil {
			t.Error("Go did not start a task")
		}
		allocations <- testing.AllocsPerRun(100, func() {
			To(c).Send(1)
			a, b := From(c).Case(), To(never).Case("")
			b.Add(a.Add(Select())).Wait()
			a.Take()
		})
	})
	if n := <-allocations; n > 0 {
		t.Errorf("%v allocations", n)
	}
}
