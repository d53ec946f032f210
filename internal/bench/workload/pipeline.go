package workload

import "github.com/gmp/gmp"

const (
	pipelineStages = 3
	bufferSize     = 128
)

var pipeline = Workload{
	Name:       "pipeline",
	Size:       300_000,
	Describe:   describe("%d items through three stages, buffered"),
	Demand:     fixedTasks(pipelineStages + 2),
	Operations: each("item", 1),
	Want: func(n int) (checksum uint64) {
		for i := range uint64(n) {
			checksum = fold(checksum, i+pipelineStages)
		}
		return checksum
	},
	OnGoroutines: pipelineOnGoroutines,
	OnGMP:        asTask(pipelineOnGMP),
}

func pipelineOnGoroutines(n int) (checksum uint64) {
	source := make(chan uint64, bufferSize)
	go func() {
		for i := range uint64(n) {
			source <- i
		}
		close(source)
	}()
	last := source
	for range pipelineStages {
		in, out := last, make(chan uint64, bufferSize)
		go func() {
			for v := range in {
				out <- v + 1
			}
			close(out)
		}()
		last = out
	}
	for v := range last {
		checksum = fold(checksum, v)
	}
	return checksum
}

func pipelineOnGMP(n int) (checksum uint64) {
	source := gmp.NewChan[uint64](bufferSize)
	gmp.Go(func() {
		for i := range uint64(n) {
			source.Send(i)
		}
		source.Close()
	})
	last := source
	for range pipelineStages {
		in, out := last, gmp.NewChan[uint64](bufferSize)
		gmp.Go(func() {
			for v := range in.All() {
				out.Send(v + 1)
			}
			out.Close()
		})
		last = out
	}
	for v := range last.All() {
		checksum = fold(checksum, v)
	}
	return checksum
}
