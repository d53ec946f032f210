package workload

import "time"

// A linear congruential generator (Knuth's constants) stands for computation. Each
// step needs the one before, so it cannot be hurried, yet the outcome has a closed
// form to check against.
const (
	multiplier = 6364136223846793005
	increment  = 1442695040888963407

	// A step is a multiply and an add, four cycles, so this is right at 3.2 GHz.
	// It is not calibrated: the work must be the same in every run.
	stepsPerMicrosecond = 800
)

// stepsFor returns the number of steps that take about d.
func stepsFor(d time.Duration) int { return int(d.Microseconds()) * stepsPerMicrosecond }

// compute advances x step by step. It is not inlined, so that both sides of a
// comparison run the same instructions at the same alignment.
//
//go:noinline
func compute(x uint64, steps int) uint64 {
	for range steps {
		x = x*multiplier + increment
	}
	return x
}

// predict returns what compute would, by repeated squaring.
func predict(x uint64, steps int) uint64 {
	mul, add := uint64(multiplier), uint64(increment)
	for ; steps > 0; steps /= 2 {
		if steps%2 == 1 {
			x = x*mul + add
		}
		mul, add = mul*mul, add*mul+add
	}
	return x
}

// fold adds v to a checksum that depends on the order of its values.
func fold(checksum, v uint64) uint64 { return checksum*31 + v }

// sumBelow returns 0 + 1 + ... + n-1.
func sumBelow(n int) uint64 { return uint64(n) * uint64(n-1) / 2 }

// share returns the i'th of parts nearly equal ranges that cover [0, n).
func share(n, parts, i int) (lo, hi int) {
	each, extra := n/parts, n%parts
	return i*each + min(i, extra), (i+1)*each + min(i+1, extra)
}
