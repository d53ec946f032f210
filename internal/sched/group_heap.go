package sched

import "math"

// waitingShares keeps apart the groups whose tasks may overrun, since those are at times all
// passed over.
type waitingShares struct{ brief, lengthy shareHeap }

func (w *waitingShares) len() int { return len(w.brief) + len(w.lengthy) }

func (w *waitingShares) at(i int) *share {
	if i < len(w.brief) {
		return w.brief[i].share
	}
	return w.lengthy[i-len(w.brief)].share
}

// A shareHeap is a 4-ary heap by virtual time. That is kept beside the pointer, so that
// sifting past thousands of groups reads none of them.
type shareHeap []rankedShare

type rankedShare struct {
	vtime float64
	share *share
}

const heapArity = 4

func (h shareHeap) least() float64 {
	if len(h) == 0 {
		return math.Inf(1)
	}
	return h[0].vtime
}

func (h *shareHeap) push(s *share) {
	*h = append(*h, rankedShare{})
	h.settle(len(*h)-1, rankedShare{s.vtime, s})
}

func (h *shareHeap) remove(i int) {
	end := len(*h) - 1
	last := (*h)[end]
	(*h)[end], *h = rankedShare{}, (*h)[:end]
	if i < end {
		h.settle(i, last)
	}
}

// settle fills the hole at i with r, moving the hole up or down to suit.
func (h shareHeap) settle(i int, r rankedShare) {
	fill := func(with rankedShare) { h[i], with.share.place = with, i }
	for ; i > 0 && r.vtime < h[(i-1)/heapArity].vtime; i = (i - 1) / heapArity {
		fill(h[(i-1)/heapArity])
	}
	for first := heapArity*i + 1; first < len(h); first = heapArity*i + 1 {
		least := first
		for child := first + 1; child < min(first+heapArity, len(h)); child++ {
			if h[child].vtime < h[least].vtime {
				least = child
			}
		}
		if r.vtime <= h[least].vtime {
			break
		}
		fill(h[least])
		i = least
	}
	fill(r)
}
