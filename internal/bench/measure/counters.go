package measure

import (
	"time"

	"github.com/gmp/gmp"
)

// Counters explain a time. Each is the mean for one run.
type Counters struct {
	Spawned        float64       `json:"spawned"`
	Switches       float64       `json:"switches"`
	Steals         float64       `json:"steals"`
	Stolen         float64       `json:"stolen"`
	Spills         float64       `json:"spills"`
	Migrations     float64       `json:"migrations"`
	Handoffs       float64       `json:"handoffs"`
	Stalls         float64       `json:"stalls"`
	GlobalLocks    float64       `json:"global_locks"`
	GlobalLockWait time.Duration `json:"global_lock_wait_ns"`
	RunDelay       Delay         `json:"run_delay"`
}

// Delay summarizes the sampled times from a task's wake to its running, over all runs.
type Delay struct {
	Samples uint64        `json:"samples"`
	Mean    time.Duration `json:"mean_ns"`
	P50     time.Duration `json:"p50_ns"`
	P99     time.Duration `json:"p99_ns"`
}

func countersBetween(before, after gmp.Stats, runs int) Counters {
	perRun := func(before, after uint64) float64 { return float64(after-before) / float64(runs) }
	delay := after.RunDelay.Sub(before.RunDelay)
	return Counters{
		Spawned:        perRun(before.Spawned, after.Spawned),
		Switches:       perRun(before.Switches, after.Switches),
		Steals:         perRun(before.Steals, after.Steals),
		Stolen:         perRun(before.Stolen, after.Stolen),
		Spills:         perRun(before.Spills, after.Spills),
		Migrations:     perRun(before.Migrations, after.Migrations),
		Handoffs:       perRun(before.Handoffs, after.Handoffs),
		Stalls:         perRun(before.Stalls, after.Stalls),
		GlobalLocks:    perRun(before.GlobalLocks, after.GlobalLocks),
		GlobalLockWait: (after.GlobalLockWait - before.GlobalLockWait) / time.Duration(runs),
		RunDelay:       Delay{delay.Count(), delay.Mean(), delay.Quantile(0.5), delay.Quantile(0.99)},
	}
}
