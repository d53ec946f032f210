package workload

import "time"

const nap = 100 * time.Millisecond

var blocking = withBatch(Workload{
	Name:       "blocking",
	Size:       5000,
	Describe:   describe("%d tasks that each call time.Sleep(100ms)"),
	Demand:     func(n int) Demand { return Demand{LiveTasks: n + 1, Blocked: time.Duration(n) * nap} },
	Operations: each("task", 1),
	Want:       func(n int) uint64 { return uint64(n) },
}, func(n int) batch { return napping(n, time.Sleep) })

// fullNaps takes one nap, and returns 1 unless it was cut short.
func fullNaps(sleep func(time.Duration)) uint64 {
	start := time.Now()
	sleep(nap)
	if time.Since(start) < nap {
		return 0
	}
	return 1
}
