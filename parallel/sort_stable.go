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
	m := &mergesort[E]{cmp, serialLength(len(x))}
	sortWith(len(x), func() { m.sort(x, make([]E, len(x))) })
}

type mergesort[E any] struct {
	cmp          func(a, b E) int
	serialLength int
}

// shortRun is the most elements that are sorted without merging.
const shortRun = 12

func (m *mergesort[E]) sort(x, spare []E) {
	mid := len(x) / 2
	switch {
	case len(x) <= shortRun:
		slices.SortStableFunc(x, m.cmp)
		return
	case len(x) <= m.serialLength:
		m.sort(x[:mid], spare[:mid])
		m.sort(x[mid:], spare[mid:])
	default:
		gmp.Join(func() { m.sort(x[:mid], spare[:mid]) }, func() { m.sort(x[mid:], spare[mid:]) })
	}
	if m.cmp(x[mid-1], x[mid]) <= 0 {
		return
	}
	copyInParallel(spare, x)
	merged := false
	defer func() {
		if !merged {
			copy(x, spare)
		}
	}()
	m.merge(x, spare[:mid], spare[mid:])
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
func (m *mergesort[E]) merge(to, a, b []E) {
	if len(to) <= 4*m.serialLength {
		m.mergeSerially(to, a, b)
		return
	}
	i, j := len(a)/2, len(b)/2
	if len(a) >= len(b) {
		j = sort.Search(len(b), func(j int) bool { return m.cmp(b[j], a[i]) >= 0 })
	} else {
		i = sort.Search(len(a), func(i int) bool { return m.cmp(a[i], b[j]) > 0 })
	}
	gmp.Join(func() { m.merge(to[:i+j], a[:i], b[:j]) }, func() { m.merge(to[i+j:], a[i:], b[j:]) })
}

func (m *mergesort[E]) mergeSerially(to, a, b []E) {
	cmp, i, j := m.cmp, 0, 0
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
