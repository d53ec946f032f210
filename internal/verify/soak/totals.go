package soak

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

// Totals is what one engine has done.
type Totals struct {
	Engine           string
	Elapsed          time.Duration
	Rounds           int
	Counts           [units]uint64
	Steals, Handoffs uint64
}

func (t *Totals) add(r *round) {
	t.Rounds++
	for i := range r.ledgers {
		for u := range units {
			t.Counts[u] += r.ledgers[i][u].out.count.Load()
		}
	}
	stats := r.rt.Stats()
	t.Steals += stats.Steals
	t.Handoffs += stats.Handoffs
}

// operations returns how many things were counted both in and out. A message is
// one operation, though it was sent and received.
func (t Totals) operations() (n uint64) {
	for _, count := range t.Counts {
		n += count
	}
	return n
}

// WriteTotals prints a row for each engine, and the sum of their operations.
func WriteTotals(w io.Writer, engines []Totals) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "engine\ttime\trounds\t")
	for _, name := range unitNames {
		fmt.Fprint(table, name, "\t")
	}
	fmt.Fprintln(table, "steals\thand-offs")
	var operations uint64
	for _, t := range engines {
		fmt.Fprintf(table, "%s\t%v\t%d\t", t.Engine, t.Elapsed.Round(time.Second/10), t.Rounds)
		for _, count := range t.Counts {
			fmt.Fprint(table, count, "\t")
		}
		fmt.Fprintf(table, "%d\t%d\n", t.Steals, t.Handoffs)
		operations += t.operations()
	}
	left := "no goroutine or descriptor left"
	if !countsDescriptors {
		left = "no goroutine left"
	}
	fmt.Fprintf(table, "%d operations: none lost, doubled or hung, and %s\n", operations, left)
	return table.Flush()
}
