package gmphttp

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/gmp/gmp"
)

// topKeys bounds the page, since a group may have thousands of keys.
const topKeys = 5

// In these, a field of type delays hides the embedded Histogram of the same name.
type (
	runtimeStats struct {
		gmp.Stats
		RunDelay delays
		Groups   []*groupStats
	}
	groupStats struct {
		Name string
		gmp.GroupStats
		RunDelay, JobDelay delays

		// What is within the group, and so counted above too.
		Groups  []*groupStats `json:",omitempty"`
		Keys    int           `json:",omitempty"`
		TopKeys []*groupStats `json:",omitempty"`
	}
	delays struct {
		Count               uint64
		Mean, P50, P90, P99 time.Duration
	}
)

func serveStats(rt *gmp.Runtime, w http.ResponseWriter) {
	all := runtimeStats{Stats: rt.Stats()}
	all.RunDelay = delaysOf(all.Stats.RunDelay)
	within := map[*gmp.Group]*[]*groupStats{nil: &all.Groups}
	for _, g := range rt.Groups() { // each after its parent
		s, keyed := statsOf(g), g.KeyedGroups()
		s.Keys, s.TopKeys = len(keyed), heaviest(keyed)
		siblings := within[g.Parent()]
		*siblings, within[g] = append(*siblings, s), &s.Groups
	}
	w.Header().Set("Content-Type", "application/json")
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.Encode(all)
}

func statsOf(g *gmp.Group) *groupStats {
	s := g.Stats()
	return &groupStats{Name: g.Name(), GroupStats: s, RunDelay: delaysOf(s.RunDelay), JobDelay: delaysOf(s.JobDelay)}
}

func heaviest(groups []*gmp.Group) (top []*groupStats) {
	for _, g := range groups {
		top = append(top, statsOf(g))
		slices.SortFunc(top, func(a, b *groupStats) int { return cmp.Compare(b.CPUTime, a.CPUTime) })
		top = top[:min(len(top), topKeys)]
	}
	return top
}

func delaysOf(h gmp.Histogram) delays {
	return delays{h.Count(), h.Mean(), h.Quantile(0.5), h.Quantile(0.9), h.Quantile(0.99)}
}
