package measure

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// An IdleReport says what a runtime costs once its work is done.
type IdleReport struct {
	Host   Host          `json:"host"`
	Window time.Duration `json:"window_ns"`
	// CPU is the user and system time of the whole process during the window.
	CPU           time.Duration `json:"cpu_ns"`
	PercentOfCore float64       `json:"percent_of_core"`
}

// Idle gives a runtime a burst of work and then watches it for the window.
func Idle(window time.Duration, progress Progress) (*IdleReport, error) {
	progress.Start(1)
	defer progress.Finish()
	progress.Describe("idling for " + window.String())
	return AskOnce[*IdleReport](window, []string{ProbeCommand, "idle"})
}

func watchIdle(window time.Duration) (_ *IdleReport, err error) {
	rt, err := NewRuntime(gmp.Config{})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, Shutdown(rt)) }()
	// Machines, stacks, timers and the monitor must all have been in use.
	err = rt.Run(context.Background(), func() error {
		gmp.For(0, 100, func(int) { gmp.Sleep(time.Millisecond) })
		return nil
	})
	if err != nil {
		return nil, err
	}
	time.Sleep(window / 10) // Spinning down is the end of the work, not idleness.

	before, err := cputime.Process()
	if err != nil {
		return nil, err
	}
	time.Sleep(window)
	after, err := cputime.Process()
	if err != nil {
		return nil, err
	}
	used := after - before
	return &IdleReport{Host: ThisHost(), Window: window, CPU: used, PercentOfCore: 100 * ratio(used, window)}, nil
}

// Tables implements Report.
func (r *IdleReport) Tables() []Table {
	return []Table{{
		Title:  r.Host.String() + "\na process with an idle runtime",
		Header: []string{"idle for", "CPU used", "of one core"},
		Rows:   [][]string{{formatDuration(r.Window), formatDuration(r.CPU), fmt.Sprintf("%.3f%%", r.PercentOfCore)}},
	}}
}
