package workload

import (
	"time"

	"github.com/gmp/gmp"
)

var stageSteps = stepsFor(50 * time.Microsecond)

// This is where the next slot does harm: a scheduler that keeps the two stages
// together runs them in turn, at half the speed.
var stages = Workload{
	Name:       "stages",
	Size:       1000,
	Describe:   describe("%d items through two stages of 50µs each, unbuffered"),
	Demand:     fixedTasks(2),
	Operations: each("item", 1),
	Want: func(n int) (checksum uint64) {
		for i := range uint64(n) {
			checksum = fold(checksum, predict(i, 2*stageSteps))
		}
		return checksum
	},
	OnGoroutines: stagesOnGoroutines,
	OnGMP:        asTask(stagesOnGMP),
}

func stagesOnGoroutines(n int) (checksum uint64) {
	items := make(chan uint64)
	go func() {
		for i := range uint64(n) {
			items <- compute(i, stageSteps)
		}
		close(items)
	}()
	for v := range items {
		checksum = fold(checksum, compute(v, stageSteps))
	}
	return checksum
}

func stagesOnGMP(n int) (checksum uint64) {
	items := gmp.NewChan[uint64](0)
	gmp.Go(func() {
		for i := range uint64(n) {
			items.Send(compute(i, stageSteps))
		}
		items.Close()
	})
	for v := range items.All() {
		checksum = fold(checksum, compute(v, stageSteps))
	}
	return checksum
}
