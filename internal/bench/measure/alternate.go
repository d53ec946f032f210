// Package measure times and weighs workloads, and writes the results as tables,
// JSON, benchstat input and charts.
//
// [Alternate] is the method; [Compare] applies it to gmp and goroutines, and [Contests]
// to package parallel and its peers. [Memory], [Growth] and [Idle] ask other questions,
// each in a fresh process. All return a [Report].
package measure

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"runtime/pprof"
	"time"

	"github.com/gmp/gmp/internal/sched/cputime"
)

// Sampling says how many times to run each contender.
type Sampling struct {
	// Count is the number of samples, after the warm-up.
	Count int
	// Budget, if not zero, ends a contender's sampling once its runs have taken
	// this long. A warm-up that uses it all becomes the only sample.
	Budget time.Duration
	// Allowance, if not zero, ends everyone's sampling with the round in which their
	// runs reach this long on average. It never cuts the warm-up or the first sample.
	Allowance time.Duration
	// ByCPU measures the CPU time of the whole process, and not the time that passes.
	ByCPU bool
}

// Alternate times the contenders in turn, round after round, so that a change in
// the computer's load or clock speed falls on all of them alike. It calls
// afterTurn 1+Count times for each contender.
func Alternate(contenders []Contender, s Sampling, afterTurn func()) ([]Timing, error) {
	samples := make([][]time.Duration, len(contenders))
	spent := make([]time.Duration, len(contenders))
	withinBudget := func(i int) bool { return s.Budget == 0 || spent[i] < s.Budget }
	var spentByAll time.Duration
	for round := range 1 + s.Count {
		allowed := round < 2 || s.Allowance == 0 || spentByAll < s.Allowance*time.Duration(len(contenders))
		for i, c := range contenders {
			if allowed && withinBudget(i) {
				took, err := timeOnce(c, s.ByCPU)
				if err != nil {
					return nil, fmt.Errorf("on %s: %w", c.Name, err)
				}
				spent[i] += took
				spentByAll += took
				if round > 0 || !withinBudget(i) {
					samples[i] = append(samples[i], took)
				} else if c.WarmedUp != nil {
					c.WarmedUp()
				}
			}
			afterTurn()
		}
	}
	timings := make([]Timing, len(contenders))
	for i := range timings {
		timings[i] = Summarize(samples[i])
	}
	return timings, nil
}

func timeOnce(c Contender, byCPU bool) (took time.Duration, err error) {
	if c.Prepare != nil {
		c.Prepare()
	}
	runtime.GC() // Nobody pays for the garbage of the one before.
	// The label lets one CPU profile be split by contender.
	pprof.Do(context.Background(), pprof.Labels("on", c.Name), func(context.Context) {
		if byCPU {
			took, err = cpuTimeOf(c.Run)
			return
		}
		start := time.Now()
		err = c.Run()
		took = time.Since(start)
	})
	if err == nil && c.Check != nil {
		err = c.Check()
	}
	return took, err
}

func cpuTimeOf(run func() error) (time.Duration, error) {
	before, errBefore := cputime.Process()
	err := run()
	// Machines spin on after the run, and the kernel's count for a running thread is a tick old.
	time.Sleep(time.Millisecond)
	after, errAfter := cputime.Process()
	return after - before, cmp.Or(err, errBefore, errAfter)
}
