// Package shares measures whether groups get the processor time that their
// configuration promises, and what groups cost.
//
// Shares are found by counting equal units of work, and by asking the operating
// system: gmp's own accounts are what is on trial.
package shares

import (
	"errors"
	"fmt"
	"math"
	"runtime"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
)

// A Report is the figures of the experiments that were run.
type Report struct {
	Host    measure.Host  `json:"host"`
	Window  time.Duration `json:"window_ns"`
	Figures []Figure      `json:"figures"`
}

// A Figure is one result, and the range that it should be in, if there is one.
type Figure struct {
	Experiment string   `json:"experiment"`
	Name       string   `json:"name"`
	Value      float64  `json:"value"`
	Unit       string   `json:"unit"`
	Min        *float64 `json:"min,omitempty"`
	Max        *float64 `json:"max,omitempty"`
}

func figure(name string, value float64, unit string) Figure {
	return Figure{Name: name, Value: value, Unit: unit}
}

func (f Figure) atLeast(v float64) Figure { f.Min = &v; return f }
func (f Figure) atMost(v float64) Figure  { f.Max = &v; return f }

// near is within a tenth.
func (f Figure) near(v float64) Figure { return f.atLeast(v * 9 / 10).atMost(v * 11 / 10) }

// An Experiment watches each of its arrangements for about a window.
type Experiment struct {
	Name string
	run  func(window time.Duration) ([]Figure, error)
}

// Experiments returns them all.
func Experiments() []Experiment {
	return []Experiment{
		{"reverse", besideGoroutines},
		{"weights", weights},
		{"cap", capped},
		{"start", startDelay},
		{"checkpoint", checkpointCost},
		{"groups", manyGroups},
		{"accounts", accounts},
		{"limits", limits},
		{"shutout", shutOut},
		{"inversion", inversion},
		{"tiers", tiers},
		{"keys", keys},
		{"overload", overload},
	}
}

// Measure runs the experiments, one after another.
func Measure(experiments []Experiment, window time.Duration, progress measure.Progress) (*Report, error) {
	report := &Report{Host: measure.ThisHost(), Window: window}
	progress.Start(len(experiments))
	defer progress.Finish()
	for _, e := range experiments {
		progress.Describe(e.Name)
		runtime.GC() // Nobody pays for the garbage of the one before.
		figures, err := e.run(window)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", e.Name, err)
		}
		for _, f := range figures {
			f.Experiment = e.Name
			report.Figures = append(report.Figures, f)
		}
		progress.Advance(1)
	}
	return report, nil
}

// Tables implements measure.Report.
func (r *Report) Tables() []measure.Table {
	table := measure.Table{
		Title:  fmt.Sprintf("%v\ngroups' shares and costs, each watched for %v", r.Host, r.Window),
		Labels: 2,
		Header: []string{"experiment", "figure", "measured", "goal", ""},
	}
	for _, f := range r.Figures {
		goal, verdict := "", ""
		switch {
		case f.Min != nil && f.Max != nil:
			goal = fmt.Sprintf("%.3g to %.3g%s", *f.Min, *f.Max, f.Unit)
		case f.Min != nil:
			goal = fmt.Sprintf("at least %g%s", *f.Min, f.Unit)
		case f.Max != nil:
			goal = fmt.Sprintf("at most %g%s", *f.Max, f.Unit)
		}
		if f.Min != nil && f.Value < *f.Min || f.Max != nil && f.Value > *f.Max {
			verdict = "missed"
		}
		table.Rows = append(table.Rows, []string{f.Experiment, f.Name, fmt.Sprintf("%.2f%s", f.Value, f.Unit), goal, verdict})
	}
	return []measure.Table{table}
}

// withGroups calls f with a fresh runtime that has the given groups.
func withGroups(procs int, configs []gmp.GroupConfig, f func(*gmp.Runtime, []*gmp.Group) error) (err error) {
	rt, err := measure.NewRuntime(gmp.Config{Procs: procs})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, measure.Shutdown(rt)) }()
	groups := make([]*gmp.Group, len(configs))
	for i, config := range configs {
		if groups[i], err = rt.NewGroup(config); err != nil {
			return err
		}
	}
	return f(rt, groups)
}

func cores() int { return runtime.GOMAXPROCS(0) }

// ratio stays finite if the divisor was starved, because JSON has no infinity.
func ratio(a, b float64) float64 { return a / math.Max(b, 1) }
