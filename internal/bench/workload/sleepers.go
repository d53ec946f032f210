package workload

import (
	"time"

	"github.com/gmp/gmp"
)

var sleepers = Workload{
	Name:         "sleepers",
	Size:         100_000,
	Describe:     describe("%d tasks that each sleep 100ms on their scheduler's own timers"),
	Demand:       func(n int) Demand { return Demand{LiveTasks: n + 1} },
	Operations:   each("task", 1),
	Want:         func(n int) uint64 { return uint64(n) },
	OnGoroutines: func(n int) uint64 { return napping(n, time.Sleep).onGoroutines() },
	OnGMP:        asTask(func(n int) uint64 { return napping(n, gmp.Sleep).onGMP() }),
}

func napping(n int, sleep func(time.Duration)) batch {
	return batch{tasks: n, rounds: 1, task: func(int) uint64 { return fullNaps(sleep) }}
}
