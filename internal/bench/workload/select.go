package workload

import "github.com/gmp/gmp"

const selectWays = 4

// Values are weighted by the case that received them, so a select that names the wrong case is caught.
var fourWaySelect = Workload{
	Name:       "select",
	Size:       100_000,
	Describe:   describe("%d selects over four unbuffered channels, each with its own sender"),
	Demand:     fixedTasks(selectWays + 1),
	Operations: each("select", 1),
	Want: func(n int) (sum uint64) {
		for way := range selectWays {
			lo, hi := share(n, selectWays, way)
			sum += uint64(way+1) * (sumBelow(hi) - sumBelow(lo))
		}
		return sum
	},
	OnGoroutines: selectOnGoroutines,
	OnGMP:        asTask(selectOnGMP),
}

func selectOnGoroutines(n int) (sum uint64) {
	var ways [selectWays]chan uint64
	for way := range ways {
		c := make(chan uint64)
		ways[way] = c
		go func() {
			for v, end := share(n, selectWays, way); v < end; v++ {
				c <- uint64(v)
			}
		}()
	}
	for range n {
		select {
		case v := <-ways[0]:
			sum += 1 * v
		case v := <-ways[1]:
			sum += 2 * v
		case v := <-ways[2]:
			sum += 3 * v
		case v := <-ways[3]:
			sum += 4 * v
		}
	}
	return sum
}

func selectOnGMP(n int) (sum uint64) {
	var received uint64
	var ways [selectWays]gmp.Case
	for way := range ways {
		c := gmp.NewChan[uint64](0)
		ways[way] = c.RecvCase(&received, nil)
		gmp.Go(func() {
			for v, end := share(n, selectWays, way); v < end; v++ {
				c.Send(uint64(v))
			}
		})
	}
	for range n {
		way := gmp.Select(ways[:]...)
		sum += uint64(way+1) * received
	}
	return sum
}
