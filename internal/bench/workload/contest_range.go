package workload

import (
	"context"
	"fmt"

	"github.com/gmp/gmp/parallel"
)

const briefTarget = 1 / 1.2

var briefFor = Contest{Name: "brief-for", Size: 100_000_000, Open: func(n int) Field {
	ctx, out := context.Background(), make([]byte, n)
	return Field{
		Description: fmt.Sprintf("store %d hashes, of about 1ns each", n),
		ByCPU:       true,
		Prepare:     func() { clear(out) },
		Check: func(uint64) error {
			for i, got := range out {
				if got != byte(scramble(i)) {
					return fmt.Errorf("wrong result at index %d", i)
				}
			}
			return nil
		},
		Ours: []Entry{
			{Name: "ForSpans", Run: func() (uint64, error) {
				return 0, parallel.ForSpans(ctx, 0, n, func(lo, hi int) error { storeHashes(out, lo, hi); return nil })
			}},
			{Name: "For", Run: func() (uint64, error) {
				return 0, parallel.For(ctx, 0, n, func(i int) error { out[i] = byte(scramble(i)); return nil })
			}},
		},
		Peers: []Peer{{Name: "plain loop", Target: briefTarget, Run: func() uint64 { storeHashes(out, 0, n); return 0 }}},
	}
}}

// storeHashes and sumHashes are not inlined, for the reason that compute is not.
//
//go:noinline
func storeHashes(out []byte, lo, hi int) {
	for i := lo; i < hi; i++ {
		out[i] = byte(scramble(i))
	}
}

//go:noinline
func sumHashes(lo, hi int) (sum uint64) {
	for i := lo; i < hi; i++ {
		sum += scramble(i)
	}
	return sum
}

func add(a, b uint64) uint64 { return a + b }

var briefReduce = Contest{Name: "brief-reduce", Size: 100_000_000, Open: func(n int) Field {
	ctx := context.Background()
	return Field{
		Description: fmt.Sprintf("add up %d hashes, of about 1ns each", n),
		ByCPU:       true,
		Check:       equals(sumHashes(0, n)),
		Ours: []Entry{
			{Name: "ReduceSpans", Run: func() (uint64, error) {
				return parallel.ReduceSpans(ctx, 0, n, 0, func(lo, hi int) (uint64, error) { return sumHashes(lo, hi), nil }, add)
			}},
			{Name: "Reduce", Run: func() (uint64, error) {
				return parallel.Reduce(ctx, 0, n, 0, func(i int) (uint64, error) { return scramble(i), nil }, add)
			}},
		},
		Peers: []Peer{{Name: "plain loop", Target: briefTarget, Run: func() uint64 { return sumHashes(0, n) }}},
	}
}}

// The match is far from the middle, so that halving the range gains nothing.
var findContest = Contest{Name: "find", Size: 4_000_000, Open: func(n int) Field {
	const steps = stepsPerMicrosecond / 20
	wanted := predict(uint64(n), steps)
	matches := func(i int) bool { return compute(uint64(i), steps) == wanted }
	end := Scaled(n, 10)
	return Field{
		Description: fmt.Sprintf("the only match, at %d of %d, with a test of up to 50ns", n, end),
		Check:       equals(uint64(n)),
		Ours: []Entry{{Name: "Find", Run: func() (uint64, error) {
			i, _, err := parallel.Find(context.Background(), 0, end, func(i int) (bool, error) { return matches(i), nil })
			return uint64(i), err
		}}},
		Peers: []Peer{{Name: "plain loop", Run: func() uint64 {
			i := 0
			for i < end && !matches(i) {
				i++
			}
			return uint64(i)
		}}},
	}
}}
