package echo

import (
	"fmt"
	"time"

	"golang.org/x/perf/benchmath"

	"github.com/gmp/gmp/internal/bench/measure"
)

// A Report has its rows in the order of the plan's servers.
type Report struct {
	Host  measure.Host `json:"host"`
	Procs int          `json:"procs"`
	Busy  []BusyRow    `json:"busy"`
	Idle  []IdleRow    `json:"idle"`
}

// A BusyRow has a sample from each turn of one server.
type BusyRow struct {
	Server      string `json:"server"`
	Connections int    `json:"connections"`
	// CPU is the server's user and system time for each request, and Interval the
	// elapsed time.
	CPU      measure.Timing `json:"cpu_per_request"`
	Interval measure.Timing `json:"time_per_request"`
	P50      measure.Timing `json:"p50"`
	P99      measure.Timing `json:"p99"`
}

// An IdleRow says what one server holds for connections that say nothing.
type IdleRow struct {
	Server      string `json:"server"`
	Connections int    `json:"connections"`
	// Bytes is the live heap and stack for each connection.
	Bytes    float64 `json:"bytes"`
	Machines int     `json:"machines,omitempty"`
}

func summarize(server string, connections int, turns []turn) BusyRow {
	timing := func(of func(turn) time.Duration) measure.Timing {
		var samples []time.Duration
		for _, t := range turns {
			samples = append(samples, of(t))
		}
		return measure.Summarize(samples)
	}
	return BusyRow{
		Server: server, Connections: connections,
		CPU:      timing(func(t turn) time.Duration { return t.cpu }),
		Interval: timing(func(t turn) time.Duration { return t.interval }),
		P50:      timing(func(t turn) time.Duration { return t.p50 }),
		P99:      timing(func(t turn) time.Duration { return t.p99 }),
	}
}

// Tables implements measure.Report.
func (r *Report) Tables() []measure.Table { return []measure.Table{r.busyTable(), r.idleTable()} }

func (r *Report) busyTable() measure.Table {
	first := r.Idle[0].Server
	table := measure.Table{
		Title:  fmt.Sprintf("%v\n%d-byte echoes, %d processors, a one-thread client in another process, every reply checked", r.Host, messageSize, r.Procs),
		Labels: 1,
		Header: []string{"server", "connections", "per second", "per CPU second", "/ " + first, "p50", "p99", "/ " + first},
		Notes:  []string{"Medians of alternating turns, and of each round's ratio; ~ means they do not tell it from 1. CPU is the server's."},
	}
	rate := func(each measure.Timing) string { return fmt.Sprintf("%.0fk", 1e6/float64(max(each.Median, 1))) }
	latency := func(t measure.Timing) string { return fmt.Sprintf("%.3fms", t.Median.Seconds()*1e3) }
	var base BusyRow
	for _, row := range r.Busy {
		var efficiency, tail string
		if row.Server == first {
			base = row
		} else {
			efficiency, tail = over(base.CPU, row.CPU), over(row.P99, base.P99)
		}
		table.Rows = append(table.Rows, []string{
			row.Server, fmt.Sprint(row.Connections), rate(row.Interval), rate(row.CPU), efficiency, latency(row.P50), latency(row.P99), tail,
		})
	}
	return table
}

// over is the median of the rounds' ratios. A computer's speed drifts by more than
// the servers differ, but less within a round.
func over(a, b measure.Timing) string {
	ratios := make([]float64, len(a.Samples))
	for i := range ratios {
		ratios[i] = float64(a.Samples[i]) / float64(max(b.Samples[i], 1))
	}
	median := benchmath.AssumeNothing.Summary(benchmath.NewSample(ratios, &benchmath.DefaultThresholds), 0.95)
	return measure.FormatRatio(median.Center, median.Lo > 1 || median.Hi < 1)
}

func (r *Report) idleTable() measure.Table {
	base := r.Idle[0]
	table := measure.Table{
		Title:  fmt.Sprintf("live heap and stack with %d idle connections", base.Connections),
		Labels: 1,
		Header: []string{"server", "bytes each", "/ " + base.Server, "machines"},
	}
	for _, row := range r.Idle {
		cells := []string{row.Server, fmt.Sprintf("%.0f", row.Bytes), "", ""}
		if row.Server != base.Server {
			cells[2] = fmt.Sprintf("%.2f", row.Bytes/base.Bytes)
		}
		if row.Machines > 0 {
			cells[3] = fmt.Sprint(row.Machines)
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
