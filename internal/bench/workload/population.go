package workload

import (
	"context"
	"fmt"
	"log/slog"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

// A Population is a program for weighing: it makes n of something, calls atPeak
// while all of them exist, then lets them go and counts those that behaved.
type Population struct {
	Name string
	// Config is what the runtime given to OnGMP must be made with.
	Config gmp.Config
	// OnGoroutines is nil if ordinary Go has no counterpart.
	OnGoroutines func(n int, atPeak func()) (count int)
	OnGMP        func(rt *gmp.Runtime, n int, atPeak func()) (count int, err error)
}

var (
	// queuedTasks have been accepted and have not started. They share one closure.
	queuedTasks = Population{
		Name: "queued tasks",
		// This policy has the same queues as the rest, but no hand-off, so one
		// blocked task holds the others back. That is a stall, and on purpose.
		Config: gmp.Config{Policy: gmp.UserThreads, Logger: slog.New(slog.DiscardHandler)},
		OnGMP:  queuedOnGMP,
	}
	// parkedTasks all wait to receive from one channel.
	parkedTasks = Population{Name: "parked tasks", OnGoroutines: parkedOnGoroutines, OnGMP: populateAsTask(parkedOnGMP)}
	// heldChannels each hold one value.
	heldChannels = Population{Name: "channels", OnGoroutines: channelsOnGoroutines, OnGMP: populateAsTask(channelsOnGMP)}
	// pendingTimers are stopped before they fire.
	pendingTimers = Population{Name: "timers", OnGoroutines: timersOnGoroutines, OnGMP: populateAsTask(timersOnGMP)}
)

// Populations returns every population.
func Populations() []Population {
	return []Population{queuedTasks, parkedTasks, heldChannels, pendingTimers}
}

func populateAsTask(program func(n int, atPeak func()) int) func(*gmp.Runtime, int, func()) (int, error) {
	return func(rt *gmp.Runtime, n int, atPeak func()) (count int, err error) {
		err = rt.Run(context.Background(), func() error {
			count = program(n, atPeak)
			return nil
		})
		return count, err
	}
}

func queuedOnGMP(rt *gmp.Runtime, n int, atPeak func()) (int, error) {
	holding, released := make(chan struct{}), make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	defer release()
	err := rt.Go(func() {
		close(holding)
		<-released
	})
	if err != nil {
		return 0, err
	}
	<-holding

	var ran atomic.Int64
	var wg sync.WaitGroup
	task := func() { ran.Add(1); wg.Done() }
	wg.Add(n)
	for range n {
		if err := rt.Go(task); err != nil {
			return 0, err
		}
	}
	atPeak()
	if early := ran.Load(); early > 0 {
		return 0, fmt.Errorf("%d tasks did not stay in the queue", early)
	}
	release()
	wg.Wait()
	return int(ran.Load()), nil
}

func parkedOnGoroutines(n int, atPeak func()) int {
	var woken atomic.Int64
	var started, ended sync.WaitGroup
	gate := make(chan struct{})
	task := func() {
		started.Done()
		<-gate
		woken.Add(1)
		ended.Done()
	}
	started.Add(n)
	ended.Add(n)
	for range n {
		go task()
	}
	started.Wait()
	atPeak()
	close(gate)
	ended.Wait()
	return int(woken.Load())
}

func parkedOnGMP(n int, atPeak func()) int {
	var woken atomic.Int64
	var started, ended gmp.WaitGroup
	gate := gmp.NewChan[struct{}](0)
	task := func() {
		started.Done()
		gate.Recv()
		woken.Add(1)
		ended.Done()
	}
	started.Add(n)
	ended.Add(n)
	for range n {
		gmp.Go(task)
	}
	started.Wait()
	atPeak()
	gate.Close()
	ended.Wait()
	return int(woken.Load())
}

func channelsOnGoroutines(n int, atPeak func()) (intact int) {
	channels := make([]chan int, n)
	for i := range channels {
		channels[i] = make(chan int, 1)
		channels[i] <- i
	}
	atPeak()
	for i, c := range channels {
		if v := <-c; v == i {
			intact++
		}
	}
	return intact
}

func channelsOnGMP(n int, atPeak func()) (intact int) {
	channels := make([]*gmp.Chan[int], n)
	for i := range channels {
		channels[i] = gmp.NewChan[int](1)
		channels[i].Send(i)
	}
	atPeak()
	for i, c := range channels {
		if v, _ := c.Recv(); v == i {
			intact++
		}
	}
	return intact
}

// Go keeps a timer with a channel out of its heap until someone waits on it, so
// only timers with a function are comparable.
func timersOnGoroutines(n int, atPeak func()) (stopped int) {
	timers := make([]*time.Timer, n)
	for i := range timers {
		timers[i] = time.AfterFunc(scatteredTimeout(i), func() {})
	}
	atPeak()
	for _, t := range timers {
		if t.Stop() {
			stopped++
		}
	}
	return stopped
}

func timersOnGMP(n int, atPeak func()) (stopped int) {
	timers := make([]*gmp.Timer, n)
	for i := range timers {
		timers[i] = gmp.AfterFunc(scatteredTimeout(i), func() {})
	}
	atPeak()
	for _, t := range timers {
		if t.Stop() {
			stopped++
		}
	}
	return stopped
}

// scatteredTimeout keeps deadlines out of order, since in order is a heap's best case.
func scatteredTimeout(i int) time.Duration {
	return distantTimeout + time.Duration(compute(uint64(i), 1)%uint64(distantTimeout))
}
