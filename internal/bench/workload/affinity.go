package workload

import (
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

// The long task stops when the pair has finished, so the time is the pair's.
var affinity = Workload{
	Name:         "affinity",
	Size:         100_000,
	Describe:     describe("%d round trips by a pair, beside a long task"),
	Demand:       fixedTasks(3),
	Operations:   each("round trip", 1),
	Want:         pingpongAnswer,
	OnGoroutines: affinityOnGoroutines,
	OnGMP:        asTask(affinityOnGMP),
}

func affinityOnGoroutines(n int) uint64 {
	var stop atomic.Bool
	var wg sync.WaitGroup
	wg.Go(func() { longTask(n, &stop, func() {}) }) // Go preempts it unasked.
	ball := pingpongOnGoroutines(n)
	stop.Store(true)
	wg.Wait()
	return ball
}

func affinityOnGMP(n int) uint64 {
	var stop atomic.Bool
	var wg gmp.WaitGroup
	wg.Go(func() { longTask(n, &stop, gmp.Checkpoint) })
	ball := pingpongOnGMP(n)
	stop.Store(true)
	wg.Wait()
	return ball
}

// longTask computes until told to stop, or for many times as long as n round trips
// should take. Without that bound, a policy that queues every wake behind it would
// need two time slices for each trip.
func longTask(n int, stop *atomic.Bool, checkpoint func()) {
	var x uint64
	for i := 0; i < n && !stop.Load(); i++ {
		x = compute(x, stepsFor(5*time.Microsecond))
		checkpoint()
	}
}
