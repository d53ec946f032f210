package latency

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

// A Row pools all the turns of one kind of background work.
type Row struct {
	Work     string        `json:"work"`
	RunBy    string        `json:"run_by"`
	Requests int           `json:"requests"`
	P50      time.Duration `json:"p50_ns"`
	P90      time.Duration `json:"p90_ns"`
	P99      time.Duration `json:"p99_ns"`
	// BytesPerSecond is what was hashed or compressed. WorkDone is that as a
	// fraction of the same work's rate on one plain goroutine for each core.
	BytesPerSecond float64 `json:"bytes_per_second"`
	WorkDone       float64 `json:"work_done"`
}

// A tally is a row's turns so far.
type tally struct {
	latencies []time.Duration
	bytes     int64
	elapsed   time.Duration
}

// measureRounds serves on loopback, and gives each load a turn, round after round.
func measureRounds(loads []background, plan Plan, clientArgs []string, progress measure.Progress) (_ []Row, err error) {
	listener, err := net.ListenTCP("tcp", loopback(0))
	if err != nil {
		return nil, err
	}
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, "ok\n")
	})}
	go server.Serve(listener)
	defer server.Close()
	c, err := measure.StartChild[burst, []time.Duration](clientArgs)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, c.Stop()) }()

	burst := burst{Port: listener.Addr().(*net.TCPAddr).Port, Window: plan.Window, Rate: plan.Rate}
	warmUp := burst
	warmUp.Window = connections * time.Second / time.Duration(plan.Rate)
	if _, err := c.Ask(warmUp); err != nil {
		return nil, err
	}
	tallies := make([]tally, len(loads))
	// All at once, so that every row has the same heap, and so as many collections.
	workers := make([][]worker, len(loads))
	for i, load := range loads {
		workers[i] = load.prepare()
	}
	for round := range plan.Rounds {
		progress.Describe(fmt.Sprint("round ", round+1))
		for i, load := range loads {
			t := &tallies[i]
			bytes, elapsed, err := load.during(workers[i], func() error {
				latencies, err := c.Ask(burst)
				t.latencies = append(t.latencies, latencies...)
				return err
			})
			if err != nil {
				return nil, fmt.Errorf("%s, %s: %w", load.work.name, load.runBy, err)
			}
			t.bytes, t.elapsed = t.bytes+bytes, t.elapsed+elapsed
			progress.Advance(1)
		}
	}
	return summarize(loads, tallies), nil
}

func summarize(loads []background, tallies []tally) (rows []Row) {
	baselines := map[string]float64{}
	for i, load := range loads {
		t := tallies[i]
		slices.Sort(t.latencies)
		row := Row{
			Work: load.work.name, RunBy: load.runBy, Requests: len(t.latencies),
			P50: percentile(t.latencies, 50), P90: percentile(t.latencies, 90), P99: percentile(t.latencies, 99),
			BytesPerSecond: float64(t.bytes) / max(t.elapsed, 1).Seconds(),
		}
		if rows = append(rows, row); load.baseline {
			baselines[row.Work] = row.BytesPerSecond
		}
	}
	for i, row := range rows {
		if baseline := baselines[row.Work]; baseline > 0 {
			rows[i].WorkDone = row.BytesPerSecond / baseline
		}
	}
	return rows
}

func (r *Report) roundsTable() measure.Table {
	table := measure.Table{
		Title:  fmt.Sprintf("an ordinary net/http handler, at %d requests a second from another process", r.Rate),
		Labels: 2,
		Header: []string{"background", "run by", "requests", "p50", "p90", "p99", "MB/s", "work done"},
		Notes:  []string{workDoneNote},
	}
	for _, row := range r.Rows {
		cells := []string{row.Work, row.RunBy, fmt.Sprint(row.Requests), millis(row.P50), millis(row.P90), millis(row.P99)}
		if row.Work != noWork.name {
			cells = append(cells, fmt.Sprintf("%.0f", row.BytesPerSecond/1e6), percent(row.WorkDone))
		}
		table.Rows = append(table.Rows, cells)
	}
	return table
}
