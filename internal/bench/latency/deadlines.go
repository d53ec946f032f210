package latency

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

// deadline is the latency above which a request is a miss. A late request is still
// served, so that the percentiles say how late.
const deadline = 100 * time.Millisecond

// Deadlines is the table of requests beside work that never calls gmp.
type Deadlines struct {
	Requests int           `json:"requests"` // in each row
	Spacing  time.Duration `json:"spacing_ns"`
	Deadline time.Duration `json:"deadline_ns"`
	Rows     []DeadlineRow `json:"rows"`
}

// A DeadlineRow is one library, run in one way.
type DeadlineRow struct {
	Work string `json:"work"`
	// JobTime is how long one job took, with nothing beside it.
	JobTime time.Duration `json:"job_ns"`
	RunBy   string        `json:"run_by"`
	Misses  int           `json:"misses"`
	P50     time.Duration `json:"p50_ns"`
	P99     time.Duration `json:"p99_ns"`
	// WorkDone is JobsPerSecond as a fraction of the same library's on one plain
	// goroutine for each core.
	JobsPerSecond float64 `json:"jobs_per_second"`
	WorkDone      float64 `json:"work_done"`
}

// A trial gives the rows their turns.
type trial struct {
	service      *service
	arrangements []arrangement
	send         func() ([]time.Duration, error) // one schedule
	progress     measure.Progress
}

func measureDeadlines(chosen []library, requests int, clientArgs []string, progress measure.Progress) (_ *Deadlines, err error) {
	s, err := startService()
	if err != nil {
		return nil, err
	}
	defer s.server.Close()
	c, err := measure.StartChild[schedule, []time.Duration](clientArgs)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()
	if _, err := c.Ask(s.schedule(1)); err != nil { // a warm-up
		return nil, err
	}
	t := trial{s, arrangements(runtime.GOMAXPROCS(0)), func() ([]time.Duration, error) { return c.Ask(s.schedule(requests)) }, progress}
	rows, err := t.rows(chosen)
	if err != nil {
		return nil, err
	}
	return &Deadlines{Requests: requests, Spacing: spacing, Deadline: deadline, Rows: rows}, nil
}

func (t trial) rows(chosen []library) ([]DeadlineRow, error) {
	t.progress.Describe("idle")
	latencies, err := t.send()
	if err != nil {
		return nil, err
	}
	t.progress.Advance(1)
	rows := []DeadlineRow{newDeadlineRow(noWork.name, latencies)}
	for _, l := range chosen {
		t.progress.Describe(l.name)
		more, err := t.rowsOf(l)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", l.name, err)
		}
		rows = append(rows, more...)
	}
	return rows, nil
}

func (t trial) rowsOf(l library) (rows []DeadlineRow, err error) {
	j, err := l.prepare(l.size)
	if err != nil {
		return nil, err
	}
	start := time.Now()
	if err := j(); err != nil {
		return nil, err
	}
	alone := time.Since(start)

	var baseline float64
	for _, a := range t.arrangements {
		var latencies []time.Duration
		rate, err := a.during(t.service, j, func() (err error) {
			latencies, err = t.send()
			return err
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", a.runBy, err)
		}
		if a.baseline {
			baseline = rate
		}
		row := newDeadlineRow(l.name, latencies)
		row.JobTime, row.RunBy, row.JobsPerSecond = alone, a.runBy, rate
		rows = append(rows, row)
		t.progress.Advance(1)
	}
	if baseline > 0 {
		for i := range rows {
			rows[i].WorkDone = rows[i].JobsPerSecond / baseline
		}
	}
	return rows, nil
}

func newDeadlineRow(work string, latencies []time.Duration) DeadlineRow {
	slices.Sort(latencies)
	inTime, _ := slices.BinarySearch(latencies, deadline+1)
	return DeadlineRow{Work: work, Misses: len(latencies) - inTime, P50: percentile(latencies, 50), P99: percentile(latencies, 99)}
}

func (d *Deadlines) table() measure.Table {
	table := measure.Table{
		Title: fmt.Sprintf("beside libraries that never call gmp: %d requests from another process, about %v apart, with a deadline of %v",
			d.Requests, d.Spacing, d.Deadline),
		Labels: 2,
		Header: []string{"background", "run by", "misses", "p50", "p99", "jobs/s", "work done"},
		Notes: []string{
			"Latency is from when a request was due. In gmp's rows the handler is a job of the heavier group.",
			"In brackets is the time of one job alone. Every job's result and every response was checked.",
			workDoneNote,
		},
	}
	for _, row := range d.Rows {
		cells := []string{row.Work, row.RunBy, fmt.Sprint(row.Misses), millis(row.P50), millis(row.P99)}
		if row.Work != noWork.name {
			cells[0] = fmt.Sprintf("%s (%v)", row.Work, row.JobTime.Round(time.Millisecond))
			cells = append(cells, fmt.Sprintf("%.1f", row.JobsPerSecond), percent(row.WorkDone))
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
