package main

import (
	"fmt"
	"strconv"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/sharing"
)

// quietCores is the fewest of two cores with which the timings mean much.
const quietCores = 1.8

// A projection is the model's inputs. The first of its counts is on two processors.
type projection struct {
	host   measure.Host
	costs  costs
	counts []sharing.Pair
}

func ratesOf(p sharing.Pair) rates {
	t := p.Large
	return rates{p.Procs, t.PerOperation(t.Moves()), t.PerOperation(t.Migrations + t.Steals), t.PerOperation(t.ByKind[sharing.Wide].Writes)}
}

// Tables implements [measure.Report].
func (p projection) Tables() []measure.Table {
	c, messages := p.costs, float64(p.counts[0].Large.Operations)
	m := fit(float64(c.onOne.Median)/messages, float64(c.onTwo.Median)/messages, float64(c.transfer), ratesOf(p.counts[0]))
	measured := measure.Table{
		Title:  fmt.Sprintf("Measured: the sieve, of %.0f messages\n%v", messages, p.host),
		Labels: 1,
		Header: []string{"cost", "time"},
		Rows: [][]string{
			{"on one core", c.onOne.String()},
			{"on two cores", c.onTwo.String()},
			{"a cache line's transfer", c.transfer.String()},
			{"a migration or steal (fitted)", fmt.Sprintf("%.0fns", m.relocation)},
		},
		Notes: []string{fmt.Sprintf("Two spinning threads got %.2f cores.", c.cores)},
	}
	counted := measure.Table{
		Title:  "Counted, per 1,000 messages",
		Header: []string{"Procs", "moves", "migrations", "steals", "runtime-wide writes", "time while counting"},
	}
	projected := measure.Table{
		Title:  "PROJECTED, not measured",
		Header: []string{"cores", "low", "high", "speed-up over one core"},
		Notes:  []string{"Neither end is a bound. docs/performance.md has the model, and what it cannot know."},
	}
	if c.cores < quietCores {
		projected.Notes = append(projected.Notes, "UNRELIABLE: the two cores were not seen to be free. Run this on a quiet computer.")
	}
	for i, pair := range p.counts {
		t, procs := pair.Large, strconv.Itoa(pair.Procs)
		row := []string{procs}
		for _, count := range []int{t.Moves(), t.Migrations, t.Steals, t.ByKind[sharing.Wide].Writes} {
			row = append(row, t.PerThousand(count))
		}
		counted.Rows = append(counted.Rows, append(row, milliseconds(float64(t.Elapsed))))
		if i > 0 {
			low, high := m.project(ratesOf(pair))
			projected.Rows = append(projected.Rows, []string{
				procs, milliseconds(low * messages), milliseconds(high * messages), fmt.Sprintf("%.1f to %.1f", m.alone/low, m.alone/high),
			})
		}
	}
	return []measure.Table{measured, counted, projected}
}

func milliseconds(nanoseconds float64) string { return fmt.Sprintf("%.0fms", nanoseconds/1e6) }
