package shares

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

// jobs keeps a queue of jobs in each group. One does the given number of units, never calls
// gmp, and queues its successor.
func jobs(groups []*gmp.Group, each, units int) *load {
	l := new(load)
	for _, g := range groups {
		for range each {
			m := new(meter)
			l.meters = append(l.meters, m)
			var job func()
			job = func() {
				for i := 0; i < units && !l.stopped.Load(); i++ {
					m.work()
				}
				if l.stopped.Load() || g.Go(job) != nil {
					l.running.Done()
				}
			}
			l.running.Add(1)
			if err := g.Go(job); err != nil {
				l.running.Done()
				l.err = err
			}
		}
	}
	return l
}

func keyed(g *gmp.Group, n int) (members []*gmp.Group) {
	for i := range n {
		members = append(members, g.Keyed(strconv.Itoa(i)))
	}
	return members
}

func tiers(window time.Duration) (figures []Figure, err error) {
	const free = 1000
	for _, c := range []struct {
		name    string
		preempt bool
		job     time.Duration
	}{
		{"jobs of 0.1 ms", false, 100 * time.Microsecond},
		{"jobs of 5 ms with Preempt", true, 5 * time.Millisecond},
		{"jobs of 20 ms with Preempt", true, 20 * time.Millisecond},
	} {
		configs := []gmp.GroupConfig{{Weight: 10, Preempt: c.preempt}, {Weight: 1, Preempt: c.preempt}}
		err := withGroups(cores(), configs, func(_ *gmp.Runtime, g []*gmp.Group) error {
			units := int(c.job / unitTime())
			r, err := watch(window, jobs(keyed(g[0], 2), 2*cores(), units), jobs(keyed(g[1], free), 1, units))
			name := fmt.Sprintf("a paid tier's part at 10:1, beside %d free tenants: %s", free, c.name)
			figures = append(figures, figure(name, 100*ratio(r.rates[0], r.rates[0]+r.rates[1]), "%").atLeast(86).atMost(96))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return figures, nil
}

func keys(window time.Duration) (figures []Figure, err error) {
	if figures, err = keyMemory(int(window / (2 * time.Microsecond))); err != nil {
		return nil, err
	}
	var ratios, fewCosts []float64
	for range 5 {
		few, errFew := turnCost(10, window/10)
		many, errMany := turnCost(crowd, window/10)
		if err := errors.Join(errFew, errMany); err != nil {
			return nil, err
		}
		ratios, fewCosts = append(ratios, ratio(many, few)), append(fewCosts, few)
	}
	return append(figures, figure("a turn of one empty job, among 10 busy groups", median(fewCosts), "ns"),
		figure(fmt.Sprint("the same among ", crowd, ", over that"), median(ratios), "").atMost(2)), nil
}

// turnCost keeps n groups busy on one processor. Each job starts one in the group that ran
// last, so a turn is one job, and the other groups are all waiting.
func turnCost(n int, d time.Duration) (nanos float64, err error) {
	err = withGroups(1, []gmp.GroupConfig{{}}, func(rt *gmp.Runtime, tier []*gmp.Group) error {
		var turns atomic.Int64
		var stopped atomic.Bool
		var last atomic.Pointer[func()]
		defer tier[0].Wait(context.Background())
		defer stopped.Store(true)
		for _, g := range keyed(tier[0], n) {
			var job, restart func()
			restart = func() { g.Go(job) }
			job = func() {
				turns.Add(1)
				if previous := last.Swap(&restart); previous != nil && !stopped.Load() {
					(*previous)()
				}
			}
			if err := g.Go(job); err != nil {
				return err
			}
		}
		time.Sleep(d / 2)
		start, before := time.Now(), turns.Load()
		for time.Sleep(d); turns.Load() == before; time.Sleep(d) { // the kernel can keep a thread off a core for a whole window
			if time.Since(start) > 10*time.Second {
				return fmt.Errorf("%d groups stopped taking turns", n)
			}
		}
		nanos = ratio(float64(time.Since(start)), float64(turns.Load()-before))
		return nil
	})
	return nanos, err
}

func keyMemory(n int) (figures []Figure, err error) {
	liveHeap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	err = withGroups(cores(), []gmp.GroupConfig{{MaxQueued: 256}}, func(_ *gmp.Runtime, tier []*gmp.Group) error {
		var ran atomic.Int64
		before, peak := liveHeap(), 0.0
		for i := range n {
			if err := tier[0].Keyed(strconv.Itoa(i)).Submit(context.Background(), func() { ran.Add(1) }); err != nil {
				return err
			}
			if (i+1)%max(n/8, 1) == 0 {
				peak = max(peak, liveHeap()-before)
			}
		}
		if err := tier[0].Wait(context.Background()); err != nil || ran.Load() != int64(n) {
			return errors.Join(err, fmt.Errorf("%d of %d jobs ran", ran.Load(), n))
		}
		figures = append(figures, figure(fmt.Sprint("most memory held, over a job for each of ", n, " keys"), peak, "MiB").atMost(16))
		return nil
	})
	return figures, err
}

// overload offers three times what the group can do, with a deadline.
func overload(window time.Duration) (figures []Figure, err error) {
	const deadline = 100 * time.Millisecond
	for _, c := range []struct {
		name   string
		config gmp.GroupConfig
		job    func() error
	}{
		{"computing for 5 ms", gmp.GroupConfig{}, func() error { compute(5 * time.Millisecond); return nil }},
		{"the same with Preempt", gmp.GroupConfig{Preempt: true}, func() error { compute(5 * time.Millisecond); return nil }},
		{"waiting for 10 ms, 8 at once", gmp.GroupConfig{MaxActive: 8}, func() error { time.Sleep(10 * time.Millisecond); return nil }},
	} {
		shedding := c.config
		shedding.MaxQueueDelay = deadline / 2
		err := withGroups(cores(), []gmp.GroupConfig{c.config, shedding}, func(_ *gmp.Runtime, g []*gmp.Group) error {
			capacity, err := closedLoop(g[0], 16*cores(), window, c.job)
			if err != nil {
				return err
			}
			inTime, err := openLoop(g[1], 3*capacity, window, deadline, c.job)
			name := "answers in time at 3 times capacity, over capacity: " + c.name
			figures = append(figures, figure(name, 100*ratio(float64(inTime), float64(capacity)), "%").atLeast(90))
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	return figures, nil
}

// openLoop spreads n jobs over d, and counts those that end in time, and within d.
func openLoop(g *gmp.Group, n int64, d, deadline time.Duration, job func() error) (inTime int64, err error) {
	var calls sync.WaitGroup
	var answered atomic.Int64
	errs, start := make([]error, n), time.Now()
	for i := range errs {
		due := start.Add(d * time.Duration(i) / time.Duration(n))
		time.Sleep(time.Until(due))
		calls.Go(func() {
			ctx, cancel := context.WithDeadline(context.Background(), due.Add(deadline))
			defer cancel()
			switch err := g.TryRun(ctx, job); {
			case err == nil && time.Since(due) <= deadline && time.Since(start) <= d:
				answered.Add(1)
			case err != nil && err != ctx.Err() && !errors.Is(err, gmp.ErrFull):
				errs[i] = err
			}
		})
	}
	calls.Wait()
	return answered.Load(), errors.Join(errs...)
}
