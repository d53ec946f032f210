package measure

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp"
)

// Tables gives every cell with its counters and then, if the number of processors
// was varied, how each workload's times vary with it.
func (c *Comparison) Tables() []Table {
	tables := []Table{c.cellTable()}
	for _, results := range c.byWorkload() {
		if len(results) > 1 {
			tables = append(tables, scalingTable(results))
		}
	}
	return tables
}

// byWorkload splits the results into one run for each workload.
func (c *Comparison) byWorkload() (runs [][]Result) {
	for i, r := range c.Results {
		if i == 0 || r.Workload != c.Results[i-1].Workload {
			runs = append(runs, nil)
		}
		runs[len(runs)-1] = append(runs[len(runs)-1], r)
	}
	return runs
}

func (c *Comparison) cellTable() Table {
	t := Table{
		Title:  c.Host.String() + "\n" + c.settings(),
		Labels: 2,
		Header: []string{
			"workload", "policy", "procs", "goroutines", "gmp", "ratio", "switches", "steals",
			"migrations", "hand-offs", "locks", "lock wait", "delay p50", "p99",
		},
		Notes: []string{
			"ratio is goroutine time / gmp time: above 1, gmp is faster. Counters are per run.",
			"locks and lock wait are for the global lock; delay is from a task's wake until it runs.",
		},
	}
	cutShort := map[int][]string{} // workloads, by how many samples the allowance left them
	for _, r := range c.Results {
		if r.Oversubscribed {
			t.note(fmt.Sprintf("* more processors than the %d cores.", c.Host.Cores))
		}
		for _, cell := range r.Cells {
			row := []string{r.Workload, cell.Policy.String(), r.procsLabel(), r.Goroutines.String()}
			if cell.Skipped != "" {
				t.Rows = append(t.Rows, append(row, "skipped"))
				t.note(fmt.Sprintf("%s is skipped under %s: %s.", r.Workload, cell.Policy, cell.Skipped))
				continue
			}
			t.Rows = append(t.Rows, append(row, cell.columns()...))
			if cell.Policy == gmp.UserThreads && r.Procs > 1 {
				t.note("user-threads has one processor whatever procs says.")
			}
			if !cell.Significant {
				t.note("~ the samples do not tell this ratio from 1 (Mann-Whitney U test, p > 0.05).")
			}
			n := min(len(cell.Time.Samples), len(r.Goroutines.Samples))
			switch {
			case n == c.Count:
			case c.Allowance == 0:
				t.note(fmt.Sprintf("%s under %s, procs=%d: time ran out after %d of %d samples.", r.Workload, cell.Policy, r.Procs, n, c.Count))
			case !slices.Contains(cutShort[n], r.Workload):
				cutShort[n] = append(cutShort[n], r.Workload)
			}
		}
	}
	for _, n := range slices.Sorted(maps.Keys(cutShort)) {
		t.note(fmt.Sprintf("%d of %d samples: %s.", n, c.Count, strings.Join(cutShort[n], ", ")))
	}
	if len(cutShort) > 0 {
		t.note("So few samples cannot tell any ratio from 1. Name a workload, or give --count, to take them all.")
	}
	return t
}

func (c *Comparison) settings() string {
	s := fmt.Sprintf("median of %d, every result checked", c.Count)
	if c.Allowance != 0 {
		s = fmt.Sprintf("median of 1 to %d after a warm-up, as %v for each cell allows, every result checked", c.Count, c.Allowance)
	}
	if c.Scale != 1 {
		s += fmt.Sprintf(", scale %.4g", c.Scale)
	}
	if c.QueueSize != 0 {
		s += fmt.Sprintf(", queue size %d", c.QueueSize)
	}
	if c.Steal != gmp.StealDefault {
		s += fmt.Sprintf(", steal %s", c.Steal)
	}
	return s
}

func (m *Measured) columns() []string {
	k := m.Counters
	p50, p99 := "-", "-"
	if k.RunDelay.Samples > 0 {
		p50, p99 = formatDuration(k.RunDelay.P50), formatDuration(k.RunDelay.P99)
	}
	return []string{
		m.Time.String(), FormatRatio(m.Ratio, m.Significant), formatCount(k.Switches), formatCount(k.Steals),
		formatCount(k.Migrations), formatCount(k.Handoffs), formatCount(k.GlobalLocks), formatDuration(k.GlobalLockWait),
		p50, p99,
	}
}

func (r Result) procsLabel() string {
	if r.Oversubscribed {
		return "*" + strconv.Itoa(r.Procs)
	}
	return strconv.Itoa(r.Procs)
}

// scalingTable has a column of medians for each of one workload's results.
func scalingTable(results []Result) Table {
	first := results[0]
	t := Table{Title: first.Workload + ": " + first.Description, Labels: 1, Header: []string{"procs"}}
	goroutines := []string{"goroutines"}
	for _, cell := range first.Cells {
		t.Rows = append(t.Rows, []string{cell.Policy.String()})
	}
	for _, r := range results {
		t.Header = append(t.Header, r.procsLabel())
		goroutines = append(goroutines, formatDuration(r.Goroutines.Median))
		for i, cell := range r.Cells {
			median := "skipped"
			if cell.Skipped == "" {
				median = formatDuration(cell.Time.Median)
			}
			t.Rows[i] = append(t.Rows[i], median)
		}
	}
	t.Rows = slices.Insert(t.Rows, 0, goroutines)
	return t
}
