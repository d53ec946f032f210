package workload

import (
	"context"
	"fmt"

	"github.com/gmp/gmp/parallel"
)

const (
	stepsPerMillisecond = 1000 * stepsPerMicrosecond
	briefSteps          = stepsPerMicrosecond / 20
)

var (
	unevenRamp = uneven("ramp", 2000, "that grow from nothing to 200µs", func(i, n int) int {
		return int(200 * stepsPerMicrosecond * int64(i) / int64(n))
	})
	unevenFront  = uneven("front", 1_000_000, "of 50ns, but for the first 0.02%, of 1ms", func(i, n int) int { return slowIf(i < n/5000) })
	unevenTail   = uneven("tail", 1_000_000, "of 50ns, but for the last 0.02%, of 1ms", func(i, n int) int { return slowIf(i >= n-n/5000) })
	unevenSpikes = uneven("spikes", 1_000_000, "of 50ns, but for a random 0.02%, of 1ms", func(i, _ int) int { return slowIf(scramble(i+1)%5000 == 0) })
	unevenFew    = uneven("few", 24, "of 1 to 16ms", func(i, _ int) int { return int(scramble(i)%16+1) * stepsPerMillisecond })
)

func slowIf(slow bool) int {
	if slow {
		return stepsPerMillisecond
	}
	return briefSteps
}

// uneven is a range whose item i takes steps(i, n). Its ideal split is the time of a plain loop,
// shared evenly among the processors, unless the longest item takes more than that.
func uneven(name string, size int, shape string, steps func(i, n int) int) Contest {
	return Contest{Name: "uneven-" + name, Size: size, Open: func(n int) Field {
		lengths, out := make([]int, n), make([]uint64, n)
		total, longest := 0.0, 1
		for i := range lengths {
			lengths[i] = steps(i, n)
			total, longest = total+float64(lengths[i]), max(longest, lengths[i])
		}
		return Field{
			Description: fmt.Sprintf("%d items %s", n, shape),
			Prepare:     func() { clear(out) },
			Check: func(uint64) error {
				for i, got := range out {
					if got != predict(uint64(i), lengths[i]) {
						return fmt.Errorf("wrong result at index %d", i)
					}
				}
				return nil
			},
			Ours: []Entry{{Name: "For", Run: func() (uint64, error) {
				return 0, parallel.For(context.Background(), 0, n, func(i int) error { out[i] = compute(uint64(i), lengths[i]); return nil })
			}}},
			Peers: []Peer{{
				Name: "ideal split", Target: 1 / 1.1,
				Share: func(procs int) float64 { return max(1/float64(procs), float64(longest)/max(total, 1)) },
				Run: func() uint64 {
					for i := range out {
						out[i] = compute(uint64(i), lengths[i])
					}
					return 0
				},
			}},
		}
	}}
}
