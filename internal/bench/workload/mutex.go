package workload

import (
	"sync"

	"github.com/gmp/gmp"
)

const mutexRivals = 8

var mutex = Workload{
	Name:         "mutex",
	Size:         1_000_000,
	Describe:     describe("%d additions to one total by 8 tasks, under one mutex"),
	Demand:       fixedTasks(mutexRivals + 1),
	Operations:   each("addition", 1),
	Want:         sumBelow,
	OnGoroutines: mutexOnGoroutines,
	OnGMP:        asTask(mutexOnGMP),
}

func mutexOnGoroutines(n int) uint64 {
	var shared struct {
		sync.Mutex
		total uint64
	}
	var wg sync.WaitGroup
	for i := range mutexRivals {
		wg.Go(func() {
			for v, end := share(n, mutexRivals, i); v < end; v++ {
				shared.Lock()
				shared.total += uint64(v)
				shared.Unlock()
			}
		})
	}
	wg.Wait()
	return shared.total
}

func mutexOnGMP(n int) uint64 {
	var shared struct {
		gmp.Mutex
		total uint64
	}
	var wg gmp.WaitGroup
	for i := range mutexRivals {
		wg.Go(func() {
			for v, end := share(n, mutexRivals, i); v < end; v++ {
				shared.Lock()
				shared.total += uint64(v)
				shared.Unlock()
			}
		})
	}
	wg.Wait()
	return shared.total
}
