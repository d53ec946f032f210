package workload

const spawnBatch = 1000

// A task does only what it takes to prove that it ran, and ran once.
var spawn = withBatch(Workload{
	Name:       "spawn",
	Size:       250,
	Describe:   describe("%d batches of 1000 empty tasks and a WaitGroup"),
	Demand:     fixedTasks(spawnBatch + 1),
	Operations: each("task", spawnBatch),
	Want:       func(n int) uint64 { return uint64(n) * sumBelow(spawnBatch+1) },
}, func(n int) batch {
	return batch{tasks: spawnBatch, rounds: n, task: func(i int) uint64 { return uint64(i) + 1 }}
})
