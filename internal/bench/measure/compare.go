package measure

import (
	"errors"
	"fmt"
	"runtime"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
)

// A Plan is a cell for every workload, number of processors and policy.
type Plan struct {
	Workloads []workload.Workload
	Procs     []int
	Policies  []gmp.Policy
	// Scale multiplies each workload's size.
	Scale     float64
	QueueSize int
	Steal     gmp.StealAmount
	Sampling
}

// A Comparison is the outcome of a Plan.
type Comparison struct {
	Host      Host            `json:"host"`
	Scale     float64         `json:"scale"`
	Count     int             `json:"count"`
	Allowance time.Duration   `json:"allowance_ns,omitempty"`
	QueueSize int             `json:"queue_size,omitempty"`
	Steal     gmp.StealAmount `json:"steal"`
	Results   []Result        `json:"results"`
}

// A Result is one workload on one number of processors.
type Result struct {
	Workload    string `json:"workload"`
	Description string `json:"description"`
	Size        int    `json:"size"`
	Procs       int    `json:"procs"`
	// Oversubscribed reports more processors than cores.
	Oversubscribed bool   `json:"oversubscribed"`
	Goroutines     Timing `json:"goroutines"`
	Cells          []Cell `json:"policies"`
}

// A Cell is what one policy did. If it was skipped, only the reason is set.
type Cell struct {
	Policy  gmp.Policy `json:"policy"`
	Skipped string     `json:"skipped,omitempty"`
	*Measured
}

// Measured is the part of a Cell that comes from running it.
type Measured struct {
	Time Timing `json:"time"`
	// Ratio is the goroutines' time over gmp's: above 1, gmp is faster.
	Ratio float64 `json:"ratio"`
	// Significant reports that the samples tell Ratio from 1.
	Significant bool     `json:"significant"`
	Counters    Counters `json:"counters"`
}

// Compare carries out a plan. It changes GOMAXPROCS while it runs, and stops at
// the first wrong result.
func Compare(plan Plan, progress Progress) (*Comparison, error) {
	c := &Comparison{
		Host: ThisHost(), Scale: plan.Scale, Count: plan.Count, Allowance: plan.Allowance,
		QueueSize: plan.QueueSize, Steal: plan.Steal,
	}
	progress.Start(len(plan.Workloads) * len(plan.Procs) * (1 + len(plan.Policies)) * (1 + plan.Count))
	defer progress.Finish()
	for _, w := range plan.Workloads {
		for _, procs := range plan.Procs {
			label := fmt.Sprintf("%s, procs=%d", w.Name, procs)
			progress.Describe(label)
			result, err := plan.run(w, procs, progress)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", label, err)
			}
			c.Results = append(c.Results, result)
		}
	}
	return c, nil
}

func (p Plan) config(policy gmp.Policy, procs int) gmp.Config {
	return gmp.Config{Procs: procs, Policy: policy, QueueSize: p.QueueSize, Steal: p.Steal}
}

// Check finds a bad setting now, and not minutes into the run.
func (p Plan) Check() error {
	for _, policy := range p.Policies {
		for _, procs := range p.Procs {
			rt, err := NewRuntime(p.config(policy, procs))
			if err != nil {
				return err
			}
			if err := Shutdown(rt); err != nil {
				return err
			}
		}
	}
	return nil
}

// run alternates goroutines with every policy. Both sides get the same GOMAXPROCS,
// so neither has a spare core for the collector that the other lacks.
func (p Plan) run(w workload.Workload, procs int, progress Progress) (r Result, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(procs))
	n := workload.Scaled(w.Size, p.Scale)
	r = Result{
		Workload: w.Name, Description: w.Describe(n), Size: n,
		Procs: procs, Oversubscribed: procs > runtime.NumCPU(),
		Cells: make([]Cell, len(p.Policies)),
	}
	contenders := []Contender{OnGoroutines(w, n)}
	var entrants []*entrant
	for i, policy := range p.Policies {
		cell := &r.Cells[i]
		*cell = Cell{Policy: policy, Skipped: reasonToSkip(policy, w.Demand(n))}
		if cell.Skipped != "" {
			progress.Advance(1 + p.Count)
			continue
		}
		e := &entrant{cell: cell}
		if e.rt, err = NewRuntime(p.config(policy, procs)); err != nil {
			return r, err
		}
		defer func() { err = errors.Join(err, Shutdown(e.rt)) }()
		entrants = append(entrants, e)
		contenders = append(contenders, e.contender(w, n))
	}

	timings, err := Alternate(contenders, p.Sampling, func() { progress.Advance(1) })
	if err != nil {
		return r, err
	}
	r.Goroutines = timings[0]
	for i, e := range entrants {
		e.record(timings[1+i], r.Goroutines)
	}
	return r, nil
}

// An entrant is a cell being measured. It keeps one runtime for all its samples,
// as the goroutines do.
type entrant struct {
	cell     *Cell
	rt       *gmp.Runtime
	warmedUp gmp.Stats
}

func (e *entrant) contender(w workload.Workload, n int) Contender {
	c := OnGMP(e.cell.Policy.String(), e.rt, w, n)
	c.WarmedUp = func() { e.warmedUp = e.rt.Stats() }
	return c
}

func (e *entrant) record(t, goroutines Timing) {
	e.cell.Measured = &Measured{
		Time:        t,
		Ratio:       goroutines.Over(t),
		Significant: t.DiffersFrom(goroutines),
		Counters:    countersBetween(e.warmedUp, e.rt.Stats(), len(t.Samples)),
	}
}
