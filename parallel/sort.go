package parallel

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
)

// sortPiece is how many elements are sorted, partitioned or merged between two scheduling points.
const sortPiece = 1024

// Sort is [slices.Sort], in parallel and in place.
func Sort[S ~[]E, E cmp.Ordered](x S) {
	quicksort[E]{cmp.Compare[E], partitionOrdered[E], slices.Sort[[]E], serialLength(len(x))}.run(x)
}

// SortFunc is [slices.SortFunc], in parallel and in place. If cmp panics, x still has all its elements.
func SortFunc[S ~[]E, E any](x S, cmp func(a, b E) int) {
	mustHave(cmp != nil, "SortFunc")
	partition := func(x []E) (int, int) { return partitionFunc(x, cmp) }
	quicksort[E]{cmp, partition, func(x []E) { slices.SortFunc(x, cmp) }, serialLength(len(x))}.run(x)
}

// serialLength returns the most elements that one task sorts alone, out of n. Under a director that is a
// fraction of them, so that a small test has comparisons to interleave, and a large one has few tasks.
func serialLength(n int) int {
	const exploredPieces = 8
	if sched.Current().Director() != nil {
		return max(n/exploredPieces, shortRun)
	}
	return sortPiece
}

// sortWith calls sort in a task if n elements are worth that. Either way a panic is a *PanicError.
func sortWith(n int, sort func()) {
	if n <= sortPiece || sched.Current() != nil {
		wrapPanic(sort)
	} else {
		inTask(func(*sched.Task) { sort() })
	}
}

type quicksort[E any] struct {
	cmp func(a, b E) int
	// partition takes x[0] as the pivot. Then x[:lo] and x[hi:] are all that is left to sort.
	partition    func(x []E) (lo, hi int)
	serial       func(x []E)
	serialLength int
}

func (q quicksort[E]) run(x []E) {
	sortWith(len(x), func() {
		if len(x) <= q.serialLength || !q.sortIfMonotonic(x) {
			q.sort(x, 2*bits.Len(uint(len(x))))
		}
	})
}

// sortIfMonotonic costs next to nothing unless x is nearly so.
func (q quicksort[E]) sortIfMonotonic(x []E) bool {
	falling := q.cmp(x[0], x[len(x)-1]) > 0
	for i := 1; i < len(x); i++ {
		if order := q.cmp(x[i-1], x[i]); order != 0 && order > 0 != falling {
			return false
		}
		if i%sortPiece == 0 {
			gmp.Checkpoint()
		}
	}
	if falling {
		slices.Reverse(x)
	}
	return true
}

// sort leaves x to the serial sort, whose worst case is good, if its pivots have been bad for too long.
func (q quicksort[E]) sort(x []E, depth int) {
	if len(x) <= q.serialLength || depth == 0 {
		q.serial(x)
		return
	}
	q.choosePivot(x)
	lo, hi := q.partition(x)
	gmp.Join(func() { q.sort(x[:lo], depth-1) }, func() { q.sort(x[hi:], depth-1) })
}

// choosePivot moves to x[0] the median of a sample, whose places are uneven so as not to fall into step with a pattern.
func (q quicksort[E]) choosePivot(x []E) {
	var room [63]int
	sample := room[:min(len(x)/sortPiece*2+7, len(room))]
	stride := len(x) / len(sample)
	for i := range sample {
		sample[i] = i*stride + int(uint32(i+len(x))*2654435761>>8)%stride
	}
	slices.SortFunc(sample, func(a, b int) int { return q.cmp(x[a], x[b]) })
	median := sample[len(sample)/2]
	x[0], x[median] = x[median], x[0]
}

// partitionOrdered swaps every element, which is quicker than a branch that cannot be predicted.
func partitionOrdered[E cmp.Ordered](x []E) (lo, hi int) {
	pivot := x[0]
	lo = gather(x[1:], pivot, false)
	x[0], x[lo] = x[lo], pivot
	if hi = lo + 1; lo < len(x)/8 { // many may equal the pivot
		hi += gather(x[hi:], pivot, true)
	}
	return lo, hi
}

// gather moves to the front the elements that are below the pivot or, if asked, equal to it, and counts them.
func gather[E cmp.Ordered](x []E, pivot E, equal bool) (n int) {
	for lo := 0; lo < len(x); lo += sortPiece {
		gmp.Checkpoint()
		for i, v := range x[lo:min(lo+sortPiece, len(x))] {
			x[lo+i], x[n] = x[n], v
			if equal {
				n += oneIf(!cmp.Less(pivot, v))
			} else {
				n += oneIf(cmp.Less(v, pivot))
			}
		}
	}
	return n
}

func oneIf(b bool) int {
	if b {
		return 1
	}
	return 0
}

// partitionFunc compares a block at each end, noting without a branch which elements are on the wrong side,
// and then swaps those. Elements that equal the pivot count as wrong on both, and so are shared out evenly.
func partitionFunc[E any](x []E, cmp func(a, b E) int) (lo, hi int) {
	const block = 128
	var leftRoom, rightRoom [block]uint8
	var left, right []uint8
	pivot := x[0]
	lo, hi = 1, len(x)
	for hi-lo >= 2*block {
		gmp.Checkpoint()
		if n := 0; len(left) == 0 {
			for i := range block {
				leftRoom[n] = uint8(i)
				n += oneIf(cmp(x[lo+i], pivot) >= 0)
			}
			left = leftRoom[:n]
		}
		if n := 0; len(right) == 0 {
			for i := range block {
				rightRoom[n] = uint8(i)
				n += oneIf(cmp(x[hi-1-i], pivot) <= 0)
			}
			right = rightRoom[:n]
		}
		pairs := min(len(left), len(right))
		for i := range pairs {
			a, b := &x[lo+int(left[i])], &x[hi-1-int(right[i])]
			*a, *b = *b, *a
		}
		if left = left[pairs:]; len(left) == 0 {
			lo += block
		}
		if right = right[pairs:]; len(right) == 0 {
			hi -= block
		}
	}
	for i := lo; i < hi; i++ {
		if cmp(x[i], pivot) < 0 {
			x[lo], x[i] = x[i], x[lo]
			lo++
		}
	}
	x[0], x[lo-1] = x[lo-1], pivot
	return lo - 1, lo
}
