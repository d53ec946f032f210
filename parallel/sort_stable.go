package parallel

import (
	"slices"
	"sort"

	"github.com/gmp/gmp"
)

// SortStableFunc is [slices.SortStableFunc], in parallel. It allocates a copy of x. If cmp
// panics, x still has all its elements.
func SortStableFunc[S ~[]E, E any](x S, cmp func(a, b E) int) {
	mustHave(cmp != nil, "SortStableFunc")
	sortWith(len(x), func() { mergesort[E](cmp).sort(x, make([]E, len(x))) })
}

type mergesort[E any] func(a, b E) int

// shortRun is the most elements that are sorted without merging.
const shortRun = 12

func (cmp mergesort[E]) sort(x, spare []E) {
	mid := len(x) / 2
	switch {
	case len(x) <= shortRun:
		slices.SortStableFunc(x, cmp)
		return
	case len(x) <= sortPiece:
		cmp.sort(x[:mid], spare[:mid])
		cmp.sort(x[mid:], spare[mid:])
	default:
		gmp.Join(func() { cmp.sort(x[:mid], spare[:mid]) }, func() { cmp.sort(x[mid:], spare[mid:]) })
	}
	if cmp(x[mid-1], x[mid]) <= 0 {
		return
	}
	copyInParallel(spare, x)
	merged := false
	defer func() {
		if !merged {
			copy(x, spare)
		}
	}()
	cmp.merge(x, spare[:mid], spare[mid:])
	merged = true
}

func copyInParallel[E any](to, from []E) {
	if mid := len(from) / 2; mid > 16*sortPiece {
		gmp.Join(func() { copyInParallel(to[:mid], from[:mid]) }, func() { copyInParallel(to[mid:], from[mid:]) })
	} else {
		copy(to, from)
	}
}

// merge halves the longer run, and splits the other where its middle element would go.
func (cmp mergesort[E]) merge(to, a, b []E) {
	if len(to) <= 4*sortPiece {
		cmp.mergeSerially(to, a, b)
		return
	}
	i, j := len(a)/2, len(b)/2
	if len(a) >= len(b) {
		j = sort.Search(len(b), func(j int) bool { return cmp(b[j], a[i]) >= 0 })
	} else {
		i = sort.Search(len(a), func(i int) bool { return cmp(a[i], b[j]) > 0 })
	}
	gmp.Join(func() { cmp.merge(to[:i+j], a[:i], b[:j]) }, func() { cmp.merge(to[i+j:], a[i:], b[j:]) })
}

func (cmp mergesort[E]) mergeSerially(to, a, b []E) {
	i, j := 0, 0
	for i < len(a) && j < len(b) {
		if cmp(b[j], a[i]) < 0 {
			to[i+j] = b[j]
			j++
		} else {
			to[i+j] = a[i]
			i++
		}
	}
	copy(to[i+j:], a[i:])
	copy(to[len(a)+j:], b[j:])
}
