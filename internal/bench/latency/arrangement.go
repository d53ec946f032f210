package latency

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	backgroundWeight = 1
	requestWeight    = 100
)

// An arrangement is a way of running a library's jobs beside the service.
type arrangement struct {
	runBy    string
	jobs     int              // kept submitted at once
	group    *gmp.GroupConfig // the jobs'; if nil, they and the requests are on goroutines
	baseline bool
}

func arrangements(procs int) []arrangement {
	onGMP := func(how string, config gmp.GroupConfig) arrangement {
		config.Name, config.Weight = "background", backgroundWeight
		return arrangement{runBy: fmt.Sprintf("gmp, weights %d:%d%s", backgroundWeight, requestWeight, how), jobs: procs, group: &config}
	}
	plain := arrangement{runBy: goroutines(procs, ""), jobs: procs, baseline: true}
	weighted, preempted := onGMP("", gmp.GroupConfig{}), onGMP(", Preempt", gmp.GroupConfig{Preempt: true})
	if procs == 1 { // there is no core to leave free
		return []arrangement{plain, weighted, preempted}
	}
	return []arrangement{
		plain,
		{runBy: goroutines(procs-1, ", leaving a core free"), jobs: procs - 1},
		weighted,
		preempted,
		onGMP(fmt.Sprint(", Preempt, MaxProcs ", procs-1), gmp.GroupConfig{Preempt: true, MaxProcs: procs - 1}),
	}
}

// during keeps j running beside s for as long as f takes, and returns the jobs done a second.
func (a arrangement) during(s *service, j job, f func() error) (_ float64, err error) {
	runtime.GC() // Nobody pays for the garbage of the one before.
	if a.group == nil {
		return keepRunning(a.jobs, func(j job) error { return j() }, j, f)
	}
	rt, err := measure.NewRuntime(gmp.Config{Procs: runtime.GOMAXPROCS(0)})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, measure.Shutdown(rt)) }()
	background, err := rt.NewGroup(*a.group)
	if err != nil {
		return 0, err
	}
	requests, err := rt.NewGroup(gmp.GroupConfig{Name: "requests", Weight: requestWeight})
	if err != nil {
		return 0, err
	}
	s.group.Store(requests)
	defer s.group.Store(nil)
	return keepRunning(a.jobs, func(j job) error { return background.Run(context.Background(), j) }, j, f)
}

// keepRunning has n goroutines each run j again as soon as it ends, until f returns.
func keepRunning(n int, run func(job) error, j job, f func() error) (jobsPerSecond float64, err error) {
	ctx, stop := context.WithCancel(context.Background())
	spans, errs := make([][]span, n), make([]error, n)
	var running sync.WaitGroup
	start := time.Now()
	for i := range n {
		running.Go(func() {
			for errs[i] == nil && ctx.Err() == nil {
				errs[i] = run(func() error {
					began := time.Since(start)
					err := j()
					spans[i] = append(spans[i], span{began, time.Since(start)})
					return err
				})
			}
		})
	}
	err = f()
	window := time.Since(start)
	stop()
	running.Wait()

	var done float64
	for _, ran := range spans {
		for _, s := range ran {
			done += s.partBefore(window)
		}
	}
	return done / max(window, 1).Seconds(), errors.Join(err, errors.Join(errs...))
}

// A span is when a job ran.
type span struct{ began, ended time.Duration }

// partBefore is how much of the job counts as done at t. A row has only a few
// dozen jobs, so to count whole ones would hide differences of several percent.
func (s span) partBefore(t time.Duration) float64 {
	switch {
	case s.ended <= t:
		return 1
	case s.began >= t:
		return 0
	}
	return float64(t-s.began) / float64(s.ended-s.began)
}
