// Package soak runs everything that gmp offers at once, for a long time, and
// checks that nothing is lost, doubled, hung or left behind.
//
// A soak is a series of passes, and a pass is one round for each policy and
// number of processors. A round (round.go) is the life of one runtime: workers
// perform random activities (activity.go) while the runtime is disturbed from
// outside (disturb.go). Then it is shut down, its books are balanced (ledger.go)
// and the process is searched for leftovers (leftovers.go).
//
// The seed fixes what each round does, but not how its tasks interleave.
package soak

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gmp/gmp"
)

// Config says what to soak.
type Config struct {
	Seed        uint64
	Duration    time.Duration // at least one pass is made, however short this is
	HangTimeout time.Duration // how long without progress is a hang
	Policies    []gmp.Policy
	Procs       []int
}

const (
	longestShare  = 100 * time.Millisecond // short rounds, because starting and stopping are tested too
	defaultShares = 7                      // a round's length under the default policy; the others have one
	reportEvery   = time.Minute
)

func (c Config) check() error {
	switch {
	case c.Duration <= 0:
		return fmt.Errorf("the duration is %v: want more than 0", c.Duration)
	case c.HangTimeout <= 0:
		return fmt.Errorf("the patience is %v: want more than 0", c.HangTimeout)
	case len(c.Policies) == 0 || len(c.Procs) == 0:
		return errors.New("want at least one policy and one number of processors")
	case slices.Min(c.Procs) < 1 || slices.Max(c.Procs) > mostProcs:
		return fmt.Errorf("the numbers of processors are %v: want 1 to %d", c.Procs, mostProcs)
	}
	return nil
}

func shares(policy gmp.Policy) time.Duration {
	if policy == gmp.DefaultPolicy {
		return defaultShares
	}
	return 1
}

// run soaks this process's engine, and writes its progress and any dump to log.
func run(c Config, mix []activity, log io.Writer) (Totals, error) {
	totals := Totals{Engine: gmp.Engine()}
	if err := c.check(); err != nil {
		return totals, err
	}
	var sharesInPass time.Duration
	for _, policy := range c.Policies {
		sharesInPass += shares(policy) * time.Duration(len(c.Procs))
	}
	share := min(longestShare, c.Duration/sharesInPass)

	start, nextReport := time.Now(), reportEvery
	for seed := c.Seed; ; seed++ {
		for _, policy := range c.Policies {
			for _, procs := range c.Procs {
				if seed != c.Seed && totals.Elapsed >= c.Duration {
					return totals, nil
				}
				r := newRound(seed, policy, procs, mix)
				if err := r.run(share*shares(policy), c.HangTimeout, log); err != nil {
					return totals, fmt.Errorf("%w\nTo repeat the round: gmp soak --seed %d --engine %s --policy %v --procs %d",
						err, seed, totals.Engine, policy, procs)
				}
				totals.add(r)
				if totals.Elapsed = time.Since(start); totals.Elapsed >= nextReport {
					nextReport += reportEvery
					fmt.Fprintf(log, "%s engine: %d operations in %v\n", totals.Engine, totals.operations(), totals.Elapsed.Round(time.Second))
				}
			}
		}
	}
}
