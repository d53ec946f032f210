// Package histogram counts durations in buckets that double in width.
package histogram

import "math/bits"

// buckets is the number of buckets. Bucket i holds durations below Bound(i)
// nanoseconds, and the last holds all the rest.
const buckets = 32

// Bound returns the upper end of bucket i: 64 ns for the first.
func Bound(i int) int64 { return 1 << (i + firstBits) }

const firstBits = 6

// A Histogram is a plain value; its zero is empty.
type Histogram struct {
	Counts [buckets]uint64
	Sum    float64
}

// Add records a duration that stands for weight observations.
func (h *Histogram) Add(ns int64, weight uint64) {
	ns = max(ns, 0)
	h.Counts[min(bits.Len64(uint64(ns)>>firstBits), buckets-1)] += weight
	h.Sum += float64(ns) * float64(weight)
}

// Merge adds other's observations.
func (h *Histogram) Merge(other *Histogram) {
	for i, n := range other.Counts {
		h.Counts[i] += n
	}
	h.Sum += other.Sum
}

// Remove takes away observations that h includes.
func (h *Histogram) Remove(earlier *Histogram) {
	for i, n := range earlier.Counts {
		h.Counts[i] -= n
	}
	h.Sum -= earlier.Sum
}

// Count returns the number of observations.
func (h *Histogram) Count() (total uint64) {
	for _, n := range h.Counts {
		total += n
	}
	return total
}

// Quantile estimates the q'th quantile, taking observations to be spread evenly
// within a bucket. It is 0 if there are none.
func (h *Histogram) Quantile(q float64) int64 {
	rank := min(max(q, 0), 1) * float64(h.Count())
	var low int64
	for i, n := range h.Counts {
		if n > 0 && rank <= float64(n) {
			return low + int64(float64(Bound(i)-low)*rank/float64(n))
		}
		rank -= float64(n)
		low = Bound(i)
	}
	return 0
}
