package view

// A histogram counts durations by their first three figures. That is all that
// brief shows, so its percentiles read the same as those of the whole list.
type histogram struct {
	total  int64
	counts [17][]int64 // by exponent, then by figures
}

func (h *histogram) add(ns int64) {
	figures, exponent := threeFigures(ns)
	if h.counts[exponent] == nil {
		h.counts[exponent] = make([]int64, 1001)
	}
	h.counts[exponent][figures]++
	h.total++
}

// at returns the duration that has rank shorter ones before it, rounded.
func (h *histogram) at(rank int64) int64 {
	for exponent, counts := range h.counts {
		for figures, n := range counts {
			rank -= n
			if rank < 0 {
				return scale(int64(figures), exponent)
			}
		}
	}
	panic("view: rank beyond the histogram")
}

// threeFigures rounds ns to figures times a power of ten. Rounding up can make figures 1000.
func threeFigures(ns int64) (figures int64, exponent int) {
	var dropped int64
	for figures = ns; figures >= 1000; exponent++ {
		figures, dropped = figures/10, figures%10
	}
	if dropped >= 5 {
		figures++
	}
	return figures, exponent
}

func scale(figures int64, exponent int) int64 {
	for range exponent {
		figures *= 10
	}
	return figures
}
