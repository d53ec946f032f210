package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/gmp/gmp/internal/bench/measure"
)

type report struct {
	Host measure.Host `json:"host"`
	settings
	Results []result `json:"results"`
}

type result struct {
	Workload    string         `json:"workload"`
	Description string         `json:"description"`
	GMP         measure.Timing `json:"gmp"`
	Entries     []entry        `json:"peers"`
}

type entry struct {
	Peer  string         `json:"peer"`
	Limit int            `json:"limit,omitempty"`
	Time  measure.Timing `json:"time"`
	// Ratio is the peer's time over gmp's.
	Ratio       float64 `json:"ratio"`
	Significant bool    `json:"significant"`
}

func (r *report) Tables() []measure.Table {
	t := measure.Table{
		Title:  fmt.Sprintf("%s\n%d processors, median of %d, scale %g, every result checked", r.Host, r.Procs, r.Count, r.Scale),
		Labels: 2,
		Header: []string{"workload", "on", "limit", "time", "ratio"},
		Notes: []string{
			"ratio is the peer's time / gmp's: above 1, gmp is faster. ~ means the samples do not tell it from 1.",
			"Each peer is shown at the best limit tried. Where tasks wait, none is limited, so there is no semaphore.",
		},
	}
	for i, result := range r.Results {
		if i > 0 {
			t.Rows = append(t.Rows, nil)
		}
		t.Rows = append(t.Rows, []string{result.Workload, "gmp", "", result.GMP.String()})
		for _, e := range bestOfEachPeer(result.Entries) {
			limit := "none"
			if e.Limit != unlimited {
				limit = strconv.Itoa(e.Limit)
			}
			t.Rows = append(t.Rows, []string{"", e.Peer, limit, e.Time.String(), measure.FormatRatio(e.Ratio, e.Significant)})
		}
	}
	return []measure.Table{t}
}

// bestOfEachPeer returns one entry for each peer, fastest first.
func bestOfEachPeer(entries []entry) (best []entry) {
	byTime := func(a, b entry) int { return cmp.Compare(a.Time.Median, b.Time.Median) }
	for _, e := range slices.SortedStableFunc(slices.Values(entries), byTime) {
		if !slices.ContainsFunc(best, func(b entry) bool { return b.Peer == e.Peer }) {
			best = append(best, e)
		}
	}
	return best
}
