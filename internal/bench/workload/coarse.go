package workload

import "time"

var coarseLengths = [...]time.Duration{
	100 * time.Microsecond, 300 * time.Microsecond, time.Millisecond, 3 * time.Millisecond, 10 * time.Millisecond,
}

var coarse = withBatch(Workload{
	Name:       "coarse",
	Size:       100,
	Describe:   describe("%d tasks of 100µs to 10ms of computation"),
	Demand:     func(n int) Demand { return Demand{LiveTasks: n + 1} },
	Operations: each("task", 1),
	Want: func(n int) (sum uint64) {
		for i := range n {
			sum += predict(uint64(i), coarseSteps(i))
		}
		return sum
	},
}, func(n int) batch {
	return batch{tasks: n, rounds: 1, task: func(i int) uint64 { return compute(uint64(i), coarseSteps(i)) }}
})

func coarseSteps(task int) int { return stepsFor(coarseLengths[task%len(coarseLengths)]) }
