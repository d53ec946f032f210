package workload

import (
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp"
)

const tasksAtEachEnd = 8

var manyToMany = Workload{
	Name:         "manytomany",
	Size:         750_000,
	Describe:     describe("%d items from 8 senders to 8 receivers over one buffered channel"),
	Demand:       fixedTasks(2*tasksAtEachEnd + 1),
	Operations:   each("item", 1),
	Want:         sumBelow,
	OnGoroutines: manyToManyOnGoroutines,
	OnGMP:        asTask(manyToManyOnGMP),
}

func manyToManyOnGoroutines(n int) uint64 {
	items := make(chan uint64, bufferSize)
	var total atomic.Uint64
	var senders, receivers sync.WaitGroup
	for i := range tasksAtEachEnd {
		senders.Go(func() {
			for v, end := share(n, tasksAtEachEnd, i); v < end; v++ {
				items <- uint64(v)
			}
		})
		receivers.Go(func() {
			var sum uint64
			for v := range items {
				sum += v
			}
			total.Add(sum)
		})
	}
	senders.Wait()
	close(items)
	receivers.Wait()
	return total.Load()
}

func manyToManyOnGMP(n int) uint64 {
	items := gmp.NewChan[uint64](bufferSize)
	var total atomic.Uint64
	var senders, receivers gmp.WaitGroup
	for i := range tasksAtEachEnd {
		senders.Go(func() {
			for v, end := share(n, tasksAtEachEnd, i); v < end; v++ {
				items.Send(uint64(v))
			}
		})
		receivers.Go(func() {
			var sum uint64
			for v := range items.All() {
				sum += v
			}
			total.Add(sum)
		})
	}
	senders.Wait()
	items.Close()
	receivers.Wait()
	return total.Load()
}
