package measure

import (
	"bytes"
	"errors"
	"fmt"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/internal/observe/trace"
)

// A TracingReport says what it costs to record a trace.
type TracingReport struct {
	Host      Host          `json:"host"`
	Workloads []TracingCost `json:"workloads"`
}

// A TracingCost is one workload, with and without a trace.
type TracingCost struct {
	Workload string `json:"workload"`
	Off      Timing `json:"off"`
	On       Timing `json:"on"`
	// Events, Dropped and Bytes are means over the traced samples.
	Events  float64 `json:"events"`
	Dropped float64 `json:"dropped"`
	Bytes   float64 `json:"bytes"`
	// PerEvent is the difference of the medians, over the events that were kept.
	PerEvent float64 `json:"ns_per_event"`
}

// Tracing times the finest-grained workloads with and without a trace. There is
// one processor, so every event delays the result. The trace goes to memory, and
// starting and stopping it are timed too.
func Tracing(scale float64, count int, progress Progress) (*TracingReport, error) {
	workloads, err := workload.Named("pingpong", "spawn", "pipeline", "skynet")
	if err != nil {
		return nil, err
	}
	progress.Start(len(workloads) * 2 * (1 + count))
	defer progress.Finish()
	report := &TracingReport{Host: ThisHost()}
	for _, w := range workloads {
		progress.Describe(w.Name)
		cost, err := tracingCost(w, workload.Scaled(w.Size, scale), count, progress)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", w.Name, err)
		}
		report.Workloads = append(report.Workloads, cost)
	}
	return report, nil
}

func tracingCost(w workload.Workload, n, count int, progress Progress) (c TracingCost, err error) {
	rt, err := NewRuntime(gmp.Config{Procs: 1})
	if err != nil {
		return c, err
	}
	defer func() { err = errors.Join(err, Shutdown(rt)) }()
	var recorded bytes.Buffer
	off := OnGMP("tracing off", rt, w, n)
	on := Contender{Name: "tracing on", WarmedUp: recorded.Reset, Run: func() error {
		stop, err := rt.StartTrace(&recorded)
		if err != nil {
			return err
		}
		return errors.Join(off.Run(), stop())
	}}
	var unreadable error
	timings, err := Alternate([]Contender{off, on}, Sampling{Count: count}, func() {
		if progress.Advance(1); recorded.Len() > 0 {
			unreadable = errors.Join(unreadable, c.tally(&recorded, 1/float64(count)))
			recorded.Reset()
		}
	})
	if err = errors.Join(err, unreadable); err != nil {
		return c, err
	}
	c.Workload, c.Off, c.On = w.Name, timings[0], timings[1]
	c.PerEvent = float64(c.On.Median-c.Off.Median) / c.Events
	return c, nil
}

func (c *TracingCost) tally(recorded *bytes.Buffer, weight float64) error {
	c.Bytes += weight * float64(recorded.Len())
	file, err := trace.Read(recorded)
	if err != nil {
		return err
	}
	if file.CutShort || file.Len == 0 {
		return errors.New("the trace is incomplete")
	}
	c.Events += weight * float64(file.Len)
	c.Dropped += weight * float64(file.Dropped)
	return nil
}

// Tables implements Report.
func (r *TracingReport) Tables() []Table {
	t := Table{
		Title:  r.Host.String() + "\nthe cost of tracing to memory, on one processor",
		Labels: 1,
		Header: []string{"workload", "off", "on", "events", "dropped", "bytes/event", "time/event"},
	}
	for _, c := range r.Workloads {
		perEvent := time.Duration(c.PerEvent).String()
		if !c.On.DiffersFrom(c.Off) {
			perEvent = "~" + perEvent
			t.note("~ marks a difference that may be noise.")
		}
		t.Rows = append(t.Rows, []string{c.Workload, c.Off.String(), c.On.String(),
			formatCount(c.Events), formatCount(c.Dropped), fmt.Sprintf("%.1f", c.Bytes/c.Events), perEvent})
	}
	return []Table{t}
}
