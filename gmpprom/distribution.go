package gmpprom

import (
	"time"

	"github.com/gmp/gmp"
)

// numBounds is how many of gmp's bounds are kept, since each is a series for each
// group: every other one, from a microsecond to a minute.
const numBounds = 14

func bound(i int) time.Duration { return 1024 * time.Nanosecond << (2 * i) }

// A distribution is a histogram as it is exported.
type distribution struct {
	counts  [numBounds + 1]float64 // not cumulative; the last has no bound
	seconds float64
}

func distributionOf(h gmp.Histogram) distribution {
	d, i := distribution{seconds: h.SumSeconds()}, 0
	for upTo, n := range h.Buckets {
		if i < numBounds && upTo > bound(i) {
			i++
		}
		d.counts[i] += float64(n)
	}
	return d
}

func (d distribution) with(other distribution, op operation) distribution {
	op.apply(d.counts[:], other.counts[:])
	return distribution{d.counts, op(d.seconds, other.seconds)}
}
