//go:build countwrites

package sharing

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

// A Survey is which counts to make. Its numbers are positive, but for GOMAXPROCS.
type Survey struct {
	Programs []workload.Workload
	Procs    []int
	// GOMAXPROCS, if zero, is set to Procs for each run. The scheduler then takes the paths that
	// it would with that many cores, and the kernel shares out those that there are.
	GOMAXPROCS int
	// Scale multiplies the larger size.
	Scale float64
	// Runs is how many there are of each. The one with the median of untimed writes is kept.
	Runs int
}

// Run makes the counts.
func (s Survey) Run(progress measure.Progress) (Report, error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	report := Report{Host: measure.ThisHost(), GOMAXPROCS: s.GOMAXPROCS}
	progress.Start(len(s.Programs))
	defer progress.Finish()
	for _, w := range s.Programs {
		progress.Describe(w.Name)
		result := Result{Workload: w.Name, Operation: w.Operations.Name}
		for _, procs := range s.Procs {
			runtime.GOMAXPROCS(cmp.Or(s.GOMAXPROCS, procs))
			pair := Pair{Procs: procs}
			var err error
			if pair.Small, err = s.median(w, procs, s.Scale/sizeRatio); err == nil {
				pair.Large, err = s.median(w, procs, s.Scale)
			}
			if err != nil {
				return Report{}, fmt.Errorf("%s on %d processors: %w", w.Name, procs, err)
			}
			result.Pairs = append(result.Pairs, pair)
		}
		report.Results = append(report.Results, result)
		progress.Advance(1)
	}
	return report, nil
}

func (s Survey) median(w workload.Workload, procs int, scale float64) (Tally, error) {
	n := workload.Scaled(w.Size, scale)
	operations, check := w.Operations.Count(n), w.Checker(n)
	if operations == 0 {
		return Tally{}, fmt.Errorf("size %d has no %s to count by: raise the scale", n, w.Operations.Name)
	}
	var tallies []Tally
	for range s.Runs {
		runtime.GC()
		t, err := Count(procs, func(rt *gmp.Runtime) error {
			got, err := w.OnGMP(rt, n)
			return cmp.Or(err, check(got))
		})
		if err != nil {
			return Tally{}, err
		}
		t.Operations = operations
		tallies = append(tallies, t)
	}
	slices.SortFunc(tallies, func(a, b Tally) int { return cmp.Compare(a.UntimedWrites(), b.UntimedWrites()) })
	return tallies[len(tallies)/2], nil
}
