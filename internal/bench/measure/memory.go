package measure

import (
	"fmt"

	"github.com/gmp/gmp/internal/bench/workload"
)

// A MemoryReport says what one task, channel or timer costs.
type MemoryReport struct {
	Host  Host         `json:"host"`
	Size  int          `json:"size"`
	Costs []MemoryCost `json:"costs"`
}

// A MemoryCost is in bytes for each member of a population. Goroutines and
// Ratio are zero if ordinary Go has no counterpart.
type MemoryCost struct {
	Population string  `json:"population"`
	Goroutines float64 `json:"goroutines_bytes,omitempty"`
	GMP        float64 `json:"gmp_bytes"`
	// Ratio is gmp's bytes over the goroutines'.
	Ratio float64 `json:"ratio,omitempty"`
}

// Memory weighs every population, at a million times scale.
func Memory(scale float64, progress Progress) (*MemoryReport, error) {
	r := &MemoryReport{Host: ThisHost(), Size: workload.Scaled(1_000_000, scale)}
	progress.Start(len(workload.Populations()))
	defer progress.Finish()
	for _, p := range workload.Populations() {
		progress.Describe(p.Name)
		ours, err := weighRequest{p.Name, onGMP, r.Size}.send()
		if err != nil {
			return nil, err
		}
		var theirs Weight
		if p.OnGoroutines != nil {
			if theirs, err = (weighRequest{p.Name, onGoroutines, r.Size}).send(); err != nil {
				return nil, err
			}
		}
		r.Costs = append(r.Costs, MemoryCost{
			Population: p.Name,
			Goroutines: ratio(theirs.Bytes, int64(r.Size)),
			GMP:        ratio(ours.Bytes, int64(r.Size)),
			Ratio:      ratio(ours.Bytes, theirs.Bytes),
		})
		progress.Advance(1)
	}
	return r, nil
}

// Tables implements Report.
func (r *MemoryReport) Tables() []Table {
	t := Table{
		Title:  fmt.Sprintf("%s\nbytes of live heap and stack for each of %d", r.Host, r.Size),
		Labels: 1,
		Header: []string{"population", "goroutines", "gmp", "gmp / goroutines"},
		Notes:  []string{"Tasks share one closure, so the figures leave it out. Channels and timers include a pointer to each."},
	}
	for _, c := range r.Costs {
		row := []string{c.Population, "-", fmt.Sprintf("%.1f", c.GMP), "-"}
		if c.Goroutines != 0 {
			row[1], row[3] = fmt.Sprintf("%.1f", c.Goroutines), fmt.Sprintf("%.2f", c.Ratio)
		}
		t.Rows = append(t.Rows, row)
	}
	return []Table{t}
}
