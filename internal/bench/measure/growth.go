package measure

import (
	"fmt"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/workload"
)

const growthFactor = 10

// A GrowthReport says what ten times the tasks, channels or timers cost.
type GrowthReport struct {
	Host      Host        `json:"host"`
	Count     int         `json:"count"`
	SmallSize int         `json:"small_size"`
	LargeSize int         `json:"large_size"`
	Rows      []GrowthRow `json:"results"`
}

// A GrowthRow has the medians for one population, on goroutines or on gmp.
type GrowthRow struct {
	Population  string  `json:"population"`
	On          string  `json:"on"`
	Small       Weight  `json:"small"`
	Large       Weight  `json:"large"`
	TimeRatio   float64 `json:"time_ratio"`
	MemoryRatio float64 `json:"memory_ratio"`
}

// Growth weighs every population count times, at 100,000 times scale and at ten times that.
func Growth(scale float64, count int, progress Progress) (*GrowthReport, error) {
	small := workload.Scaled(100_000, scale)
	r := &GrowthReport{Host: ThisHost(), Count: count, SmallSize: small, LargeSize: workload.Scaled(small, growthFactor)}
	for _, p := range workload.Populations() {
		if p.OnGoroutines != nil {
			r.Rows = append(r.Rows, GrowthRow{Population: p.Name, On: string(onGoroutines)})
		}
		r.Rows = append(r.Rows, GrowthRow{Population: p.Name, On: string(onGMP)})
	}
	progress.Start(len(r.Rows) * count)
	defer progress.Finish()
	for i := range r.Rows {
		progress.Describe(r.Rows[i].Population + " on " + r.Rows[i].On)
		if err := r.fill(&r.Rows[i], progress); err != nil {
			return nil, err
		}
	}
	return r, nil
}

// fill alternates the two sizes, since it is their ratio that matters.
func (r *GrowthReport) fill(row *GrowthRow, progress Progress) error {
	var weights [2][]Weight
	for range r.Count {
		for i, size := range [2]int{r.SmallSize, r.LargeSize} {
			w, err := weighRequest{row.Population, side(row.On), size}.send()
			if err != nil {
				return err
			}
			weights[i] = append(weights[i], w)
		}
		progress.Advance(1)
	}
	row.Small, row.Large = medianWeight(weights[0]), medianWeight(weights[1])
	row.TimeRatio = ratio(row.Large.Time, row.Small.Time)
	row.MemoryRatio = ratio(row.Large.Bytes, row.Small.Bytes)
	return nil
}

func medianWeight(weights []Weight) Weight {
	var sizes []int64
	var times []time.Duration
	for _, w := range weights {
		sizes, times = append(sizes, w.Bytes), append(times, w.Time)
	}
	slices.Sort(sizes)
	return Weight{Bytes: sizes[len(sizes)/2], Time: Summarize(times).Median}
}

// Tables implements Report.
func (r *GrowthReport) Tables() []Table {
	t := Table{
		Title:  fmt.Sprintf("%s\nfrom %d to %d of each, median of %d", r.Host, r.SmallSize, r.LargeSize, r.Count),
		Labels: 2,
		Header: []string{"population", "on", "time 1x", "time 10x", "ratio", "memory 1x", "memory 10x", "ratio"},
	}
	for _, row := range r.Rows {
		t.Rows = append(t.Rows, []string{
			row.Population, row.On,
			formatDuration(row.Small.Time), formatDuration(row.Large.Time), fmt.Sprintf("%.1f", row.TimeRatio),
			formatBytes(row.Small.Bytes), formatBytes(row.Large.Bytes), fmt.Sprintf("%.1f", row.MemoryRatio),
		})
	}
	return []Table{t}
}
