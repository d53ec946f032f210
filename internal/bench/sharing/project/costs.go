package main

import (
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// costs are all that is timed.
type costs struct {
	onOne, onTwo measure.Timing // the whole sieve
	transfer     time.Duration  // of a cache line, from one core to another
	cores        float64        // the fewest that two spinning threads got, before the timings and after
}

func measureCosts(runs int) (c costs, err error) {
	if runtime.NumCPU() < 2 {
		return c, errors.New("timing needs two cores")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	before, coresBefore := bounceLine()
	timings, err := timeSieve(runs)
	if err != nil {
		return c, err
	}
	after, coresAfter := bounceLine()
	transfers := append(before, after...)
	if len(transfers) == 0 {
		return c, errors.New("two threads never ran at once: the computer is too busy")
	}
	return costs{timings[0], timings[1], measure.Summarize(transfers).Median, min(coresBefore, coresAfter)}, nil
}

// timeSieve times it on one core and on two. GOMAXPROCS follows, or on one the collector would have a core for nothing.
func timeSieve(runs int) (timings []measure.Timing, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	sieve, err := workload.Named("sieve")
	if err != nil {
		return nil, err
	}
	var contenders []measure.Contender
	for _, procs := range []int{1, 2} {
		rt, failure := measure.NewRuntime(gmp.Config{Procs: procs})
		if failure != nil {
			return nil, failure
		}
		defer func() { err = errors.Join(err, measure.Shutdown(rt)) }()
		c := measure.OnGMP(fmt.Sprint("Procs ", procs), rt, sieve[0], sieve[0].Size)
		run := c.Run
		c.Run = func() error {
			runtime.GOMAXPROCS(procs)
			return run()
		}
		contenders = append(contenders, c)
	}
	return measure.Alternate(contenders, measure.Sampling{Count: runs}, func() {})
}

// bounceLine has two threads take turns to write one word. It returns the time of a turn, in each
// of many batches, and the cores that the threads had meanwhile, or 0 if that is unknown.
func bounceLine() (transfers []time.Duration, cores float64) {
	const window, turnsEach, over = 500 * time.Millisecond, 256, -1
	ball := new(struct {
		_ [128]byte
		atomic.Int32
		_ [128]byte
	})
	// turn waits for the ball to be on one side, and sends it to the other.
	turn := func(side int32) bool {
		for {
			switch ball.Load() {
			case side:
				if ball.CompareAndSwap(side, 1-side) {
					return true
				}
			case over:
				return false
			}
		}
	}
	start := time.Now()
	cpuBefore, _ := cputime.Process()
	var players sync.WaitGroup
	players.Go(func() {
		for turn(1) {
		}
	})
	players.Go(func() {
		for {
			began := time.Now()
			for range turnsEach {
				if !turn(0) {
					return
				}
			}
			transfers = append(transfers, time.Since(began)/(2*turnsEach))
		}
	})
	time.Sleep(window)
	ball.Store(over)
	players.Wait()
	cpuAfter, _ := cputime.Process()
	return transfers, float64(cpuAfter-cpuBefore) / float64(time.Since(start))
}
