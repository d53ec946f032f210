package workload

// Enough to give two pairs to each of 64 processors.
const pairCount = 128

var pairs = Workload{
	Name:         "pairs",
	Size:         2000,
	Describe:     describe("128 pingpong pairs, %d round trips each"),
	Demand:       fixedTasks(2*pairCount + 1),
	Operations:   each("round trip", pairCount),
	Want:         func(n int) uint64 { return pairCount * pingpongAnswer(n) },
	OnGoroutines: func(n int) uint64 { return manyPairs(n, pingpongOnGoroutines).onGoroutines() },
	OnGMP:        asTask(func(n int) uint64 { return manyPairs(n, pingpongOnGMP).onGMP() }),
}

func manyPairs(n int, play func(n int) uint64) batch {
	return batch{tasks: pairCount, rounds: 1, task: func(int) uint64 { return play(n) }}
}
