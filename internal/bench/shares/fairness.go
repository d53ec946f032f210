package shares

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gmp/gmp"
)

// saturating is a number of tasks that keeps every processor's queue long.
func saturating() int { return 32 * cores() }

func besideGoroutines(window time.Duration) (figures []Figure, err error) {
	err = withGroups(cores(), []gmp.GroupConfig{{}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
		// Twice as long, because Go shares out time 10 ms at a go.
		r, err := watch(2*window, tasks(g[0], saturating()), goroutines(cores()))
		name := fmt.Sprintf("gmp's part of the work, beside %d busy goroutines", cores())
		figures = append(figures, figure(name, 100*ratio(r.rates[0], r.rates[0]+r.rates[1]), "%").atLeast(30))
		return err
	})
	return figures, err
}

func weights(window time.Duration) (figures []Figure, err error) {
	arrangements := []struct {
		name  string
		procs int
		light func(g *gmp.Group, heavyTasks int) *load
	}{
		{"as many tasks", cores(), tasks},
		{"100 times the tasks", cores(), func(g *gmp.Group, n int) *load { return tasks(g, 100*n) }},
		// A pair cannot use more than one processor, whatever its share.
		{"a ping-pong pair", min(cores(), 2), func(g *gmp.Group, _ int) *load { return pingPong(g) }},
	}
	for _, times := range []int{3, 10} {
		for _, a := range arrangements {
			err := withGroups(a.procs, []gmp.GroupConfig{{Weight: 100}, {Weight: 100 * times}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
				r, err := watch(window, a.light(g[0], 2*a.procs), tasks(g[1], 2*a.procs))
				name := fmt.Sprintf("1:%d, heavy over light, which has %s", times, a.name)
				figures = append(figures, figure(name, ratio(r.rates[1], r.rates[0]), "").near(float64(times)))
				return err
			})
			if err != nil {
				return nil, err
			}
		}
	}
	return figures, nil
}

func capped(window time.Duration) (figures []Figure, err error) {
	const maxCPU = 0.5
	oneCore, err := watch(window/2, goroutines(1))
	if err != nil {
		return nil, err
	}
	err = withGroups(cores(), []gmp.GroupConfig{{MaxCPU: maxCPU}, {}}, func(_ *gmp.Runtime, g []*gmp.Group) error {
		alone, errAlone := watch(window, tasks(g[0], saturating()))
		beside, errBeside := watch(window, tasks(g[0], saturating()), tasks(g[1], saturating()))
		add := func(how string, value float64) {
			figures = append(figures, figure(fmt.Sprint("MaxCPU ", maxCPU, ", ", how), value, " cores").near(maxCPU))
		}
		add("by work done", ratio(alone.rates[0], oneCore.rates[0]))
		if alone.haveCores {
			add("by the process's CPU time", alone.cores)
		}
		add("by its part of the work beside a busy group", float64(cores())*ratio(beside.rates[0], beside.rates[0]+beside.rates[1]))
		return errors.Join(errAlone, errBeside)
	})
	return figures, err
}

// startDelay times jobs from an ordinary goroutine's call of Go to their first line.
func startDelay(window time.Duration) (figures []Figure, err error) {
	var delays []time.Duration
	err = withGroups(cores(), []gmp.GroupConfig{{}, {}}, func(_ *gmp.Runtime, g []*gmp.Group) (err error) {
		busy, started := tasks(g[0], saturating()), make(chan time.Duration, 1)
		defer func() { err = errors.Join(err, stop(busy)) }()
		time.Sleep(window / 10)
		for end := time.Now().Add(2 * window); len(delays) == 0 || time.Now().Before(end); {
			time.Sleep(time.Millisecond + rand.N(2*time.Millisecond))
			submitted := time.Now()
			if err := g[1].Go(func() { started <- time.Since(submitted) }); err != nil {
				return err
			}
			delays = append(delays, <-started)
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	slices.Sort(delays)
	percentile := func(p int) Figure {
		name := fmt.Sprintf("p%d of %d starts in an idle group, beside a busy one", p, len(delays))
		return figure(name, delays[(len(delays)*p+99)/100-1].Seconds()*1e3, "ms")
	}
	return []Figure{percentile(50), percentile(90).atMost(1), percentile(99)}, nil
}
