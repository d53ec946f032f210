package histogram

import (
	"math"
	"testing"
)

func TestDurationLandsInTheFirstBucketWhoseBoundExceedsIt(t *testing.T) {
	want := map[int64]int{-5: 0, 0: 0, math.MaxInt64: buckets - 1}
	for i := range buckets {
		want[Bound(i)-1], want[Bound(i)] = i, min(i+1, buckets-1)
	}
	for ns, bucket := range want {
		var h Histogram
		if h.Add(ns, 3); h.Counts[bucket] != 3 || h.Count() != 3 || h.Sum != 3*float64(max(ns, 0)) {
			t.Errorf("3 of %d ns gave %v, want them in bucket %d", ns, h, bucket)
		}
	}
}

func TestRemoveUndoesMerge(t *testing.T) {
	var first, second, both Histogram
	first.Add(100, 2)
	second.Add(5000, 7)
	both.Add(100, 2)
	both.Add(5000, 7)
	h := first
	if h.Merge(&second); h != both {
		t.Errorf("Merge gave %v, want %v", h, both)
	}
	if h.Remove(&first); h != second {
		t.Errorf("Remove gave %v, want %v", h, second)
	}
}

func TestQuantileInterpolatesWithinOccupiedBuckets(t *testing.T) {
	var h Histogram
	if got := h.Quantile(0.5); got != 0 {
		t.Errorf("the median of nothing is %d, want 0", got)
	}
	h.Add(100, 2)  // 64 to 128
	h.Add(1500, 2) // 1024 to 2048
	for q, want := range map[float64]int64{-1: 64, 0: 64, 0.25: 96, 0.5: 128, 0.75: 1536, 1: 2048, 2: 2048} {
		if got := h.Quantile(q); got != want {
			t.Errorf("Quantile(%v) = %d, want %d", q, got, want)
		}
	}
}
