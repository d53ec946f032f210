package shares

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

const crowd = 10_000

// nanosEach calls batch, which does size operations, for about d, and returns the
// median cost of one.
func nanosEach(d time.Duration, size int, batch func()) float64 {
	var samples []time.Duration
	for end := time.Now().Add(d); len(samples) == 0 || time.Now().Before(end); {
		start := time.Now()
		batch()
		samples = append(samples, time.Since(start))
	}
	return float64(median(samples)) / float64(size)
}

func median[T time.Duration | float64](samples []T) T {
	slices.Sort(samples)
	return samples[len(samples)/2]
}

func checkpointCost(window time.Duration) (figures []Figure, err error) {
	// On the fast engine a batch is long enough to include the occasional slow path.
	size := 1_000_000
	if gmp.Engine() != "fast" {
		size = 1000
	}
	timeIn := func(where string) func() error {
		return func() error {
			cost := nanosEach(window/4, size, func() {
				for range size {
					gmp.Checkpoint()
				}
			})
			figures = append(figures, figure("a call in "+where, cost, "ns").atMost(10))
			return nil
		}
	}
	err = withGroups(cores(), []gmp.GroupConfig{{}}, func(rt *gmp.Runtime, g []*gmp.Group) error {
		return errors.Join(
			rt.Run(context.Background(), timeIn("the root group")),
			g[0].Run(context.Background(), timeIn("another group")),
			timeIn("an ordinary goroutine")())
	})
	return figures, err
}

// manyGroups has a crowd of groups work at once, and then sit idle beside one that
// works. It compares that with a runtime that has only the one.
func manyGroups(window time.Duration) (figures []Figure, err error) {
	err = withGroups(cores(), make([]gmp.GroupConfig, crowd), func(_ *gmp.Runtime, groups []*gmp.Group) error {
		start := time.Now()
		if err := workInEach(groups); err != nil {
			return err
		}
		figures = append(figures, figure(fmt.Sprint("a job of 10 units in each of ", crowd, " at once"), time.Since(start).Seconds()*1e3, "ms"))

		time.Sleep(window / 2) // Giving back stacks is the end of the work, not idleness.
		idle, err := watch(window)
		if err != nil {
			return err
		}
		if idle.haveCores {
			figures = append(figures, figure("CPU used while they are all idle, of one core", 100*idle.cores, "%").atMost(1))
		}
		return withGroups(cores(), make([]gmp.GroupConfig, 1), func(_ *gmp.Runtime, sole []*gmp.Group) error {
			var slowdowns []float64
			for range 9 {
				crowded, errCrowded := spawnCost(groups[0], window/10)
				alone, errAlone := spawnCost(sole[0], window/10)
				if err := errors.Join(errCrowded, errAlone); err != nil {
					return err
				}
				slowdowns = append(slowdowns, ratio(crowded, alone))
			}
			figures = append(figures, figure("time to run tasks beside them, over time without", median(slowdowns), "").atMost(1.1))
			return nil
		})
	})
	return figures, err
}

func workInEach(groups []*gmp.Group) error {
	var running sync.WaitGroup
	var units atomic.Int64
	for _, g := range groups {
		running.Add(1)
		err := g.Go(func() {
			defer running.Done()
			var m meter
			for range 10 {
				m.work()
				gmp.Checkpoint()
			}
			units.Add(m.units.Load())
		})
		if err != nil {
			return err
		}
	}
	if running.Wait(); units.Load() != int64(10*len(groups)) {
		return fmt.Errorf("%d groups did %d units of work", len(groups), units.Load())
	}
	return nil
}

// spawnCost times short jobs with children: waking, searching and going idle are
// where a scheduler would walk its groups.
func spawnCost(g *gmp.Group, d time.Duration) (nanos float64, err error) {
	const children = 100
	nanos = nanosEach(d, children, func() {
		err = errors.Join(err, g.Run(context.Background(), func() error {
			var wg gmp.WaitGroup
			for range children {
				wg.Go(func() {})
			}
			wg.Wait()
			return nil
		}))
	})
	return nanos, err
}
