package parallel_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp/parallel"
)

var patterns = map[string]func(i, n int) int{
	"random":        func(int, int) int { return rand.Int() },
	"few values":    func(int, int) int { return rand.IntN(3) },
	"equal":         func(int, int) int { return 7 },
	"rising":        func(i, _ int) int { return i },
	"falling":       func(i, _ int) int { return -i / 2 },
	"nearly rising": func(i, n int) int { return (i + 1) % n },
	"organ pipe":    func(i, n int) int { return min(i, n-i) },
	"saw":           func(i, _ int) int { return i % 128 },
	"mostly least":  func(i, _ int) int { return max(rand.IntN(1000)-950, 0) },
}

type record struct{ key, place int }

func byKey(a, b record) int { return cmp.Compare(a.key, b.key) }

func byKeyAndPlace(a, b record) int { return cmp.Or(byKey(a, b), cmp.Compare(a.place, b.place)) }

func records(n int, key func(i, n int) int) (all []record) {
	for i := range n {
		all = append(all, record{key(i, n), i})
	}
	return all
}

func sameElements(a, b []record) bool {
	return slices.Equal(slices.SortedFunc(slices.Values(a), byKeyAndPlace), slices.SortedFunc(slices.Values(b), byKeyAndPlace))
}

func TestSortsAgreeWithPackageSlices(t *testing.T) {
	for name, key := range patterns {
		for _, n := range []int{0, 1, 2, 13, 1024, 1025, 40_000} {
			given := records(n, key)
			want := slices.SortedStableFunc(slices.Values(given), byKey)

			got := slices.Clone(given)
			if parallel.SortStableFunc(got, byKey); !slices.Equal(got, want) {
				t.Errorf("SortStableFunc of %d, %s", n, name)
			}

			var comparisons atomic.Int64
			got = slices.Clone(given)
			parallel.SortFunc(got, func(a, b record) int { comparisons.Add(1); return byKey(a, b) })
			if !slices.IsSortedFunc(got, byKey) || !sameElements(got, given) {
				t.Errorf("SortFunc of %d, %s", n, name)
			}
			if most := 2 * float64(n) * math.Log2(float64(n+1)); float64(comparisons.Load()) > most {
				t.Errorf("SortFunc of %d, %s, made %d comparisons", n, name, comparisons.Load())
			}

			var keys []int
			for _, r := range given {
				keys = append(keys, r.key)
			}
			if parallel.Sort(keys); !slices.EqualFunc(keys, want, func(k int, r record) bool { return k == r.key }) {
				t.Errorf("Sort of %d, %s", n, name)
			}
		}
	}
}

func TestSortPutsNaNsFirst(t *testing.T) {
	x := make([]float64, 20_000)
	for i := range x {
		if x[i] = rand.NormFloat64(); i%3 == 0 {
			x[i] = math.NaN()
		}
	}
	if parallel.Sort(x); !slices.IsSorted(x) || !math.IsNaN(x[len(x)/3]) || math.IsNaN(x[len(x)/3+1]) {
		t.Error("they are not")
	}
}

func TestBadComparisonLosesNoElement(t *testing.T) {
	const n = 20_000
	given := records(n, patterns["random"])
	for name, sort := range map[string]func([]record, func(a, b record) int){
		"SortFunc": parallel.SortFunc[[]record], "SortStableFunc": parallel.SortStableFunc[[]record],
	} {
		for _, after := range []int64{1, n / 2, 5 * n, 12 * n} {
			var comparisons atomic.Int64
			got := slices.Clone(given)
			wantExplosion(t, func() {
				sort(got, func(a, b record) int {
					if comparisons.Add(1) == after {
						explode()
					}
					return byKey(a, b)
				})
			})
			if !sameElements(got, given) {
				t.Errorf("%s lost some in a panic after %d comparisons", name, after)
			}
		}
		for _, nonsense := range []func() int{func() int { return rand.IntN(3) - 1 }, func() int { return 1 }, func() int { return -1 }} {
			got := slices.Clone(given[:n/4])
			if sort(got, func(a, b record) int { return nonsense() }); !sameElements(got, given[:n/4]) {
				t.Errorf("%s lost some to a comparison that is no order", name)
			}
		}
	}
}
