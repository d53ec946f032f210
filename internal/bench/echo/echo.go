// Package echo measures echo servers on loopback: what a request costs them, how
// long it takes, and what an idle connection weighs.
//
// The caller's process is the client. Each server has a process of its own, so
// that all of that process's time and memory is the server's.
package echo

import (
	"errors"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

const (
	maxConnections = 20_000 // within Linux's default range of ports
	maxWindow      = time.Minute
	maxProcs       = 1024
)

// A Plan says what to measure.
type Plan struct {
	Servers []Server // the first is the one that the others are compared to
	// ServeArgs, followed by a server's name, make this executable call [Serve].
	ServeArgs []string

	Procs  int           // each server's
	Busy   []int         // numbers of busy connections
	Idle   int           // the number of idle ones
	Count  int           // turns that each server gets, after a warm-up
	Window time.Duration // the length of a turn
}

// DefaultPlan returns a plan that lacks only ServeArgs.
func DefaultPlan() Plan {
	return Plan{
		Servers: []Server{{"net", startNet}, {"gmpnet", startGMPNet}}, Procs: runtime.GOMAXPROCS(0),
		Busy: []int{100, 1000}, Idle: 10_000, Count: 25, Window: 150 * time.Millisecond,
	}
}

func (plan Plan) check() error {
	connections := append([]int{plan.Idle}, plan.Busy...)
	switch {
	case plan.Procs < 1 || plan.Procs > maxProcs:
		return fmt.Errorf("procs must be from 1 to %d", maxProcs)
	case slices.Min(connections) < 1 || slices.Max(connections) > maxConnections:
		return fmt.Errorf("a number of connections must be from 1 to %d", maxConnections)
	case plan.Count < 1:
		return errors.New("count must be at least 1")
	case plan.Window <= 0 || plan.Window > maxWindow:
		return fmt.Errorf("window must be above 0 and at most %v", maxWindow)
	}
	return nil
}

// Measure carries out the plan.
func Measure(plan Plan, progress measure.Progress) (*Report, error) {
	if err := plan.check(); err != nil {
		return nil, err
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // spinning threads would take time from the server
	r := &Report{Host: measure.ThisHost(), Procs: plan.Procs}
	progress.Start(len(plan.Servers) * (len(plan.Busy)*(1+plan.Count) + 1))
	defer progress.Finish()
	for _, n := range plan.Busy {
		progress.Describe(fmt.Sprint(n, " busy connections"))
		rows, err := plan.measureBusy(n, progress)
		if err != nil {
			return nil, fmt.Errorf("%d busy connections: %w", n, err)
		}
		r.Busy = append(r.Busy, rows...)
	}
	progress.Describe(fmt.Sprint(plan.Idle, " idle connections"))
	for _, server := range plan.Servers {
		row, err := plan.measureIdle(server)
		if err != nil {
			return nil, fmt.Errorf("%d idle connections: on %s: %w", plan.Idle, server.Name, err)
		}
		r.Idle = append(r.Idle, row)
		progress.Advance(1)
	}
	return r, nil
}

// A turn is one window of load on one server.
type turn struct {
	cpu, interval time.Duration // for each request
	p50, p99      time.Duration
}

func (plan Plan) measureBusy(n int, progress measure.Progress) (rows []BusyRow, err error) {
	turns := make([][]turn, len(plan.Servers))
	var contenders []measure.Contender
	for i, server := range plan.Servers {
		s, failure := plan.start(server)
		if failure == nil {
			defer func() { err = errors.Join(err, s.stop()) }()
			failure = s.connect(n)
		}
		if failure != nil {
			return nil, fmt.Errorf("on %s: %w", server.Name, failure)
		}
		contenders = append(contenders, measure.Contender{Name: server.Name, Run: func() error {
			t, err := s.takeTurn(plan.Window)
			turns[i] = append(turns[i], t)
			return err
		}})
	}
	if _, err := measure.Alternate(contenders, measure.Sampling{Count: plan.Count}, func() { progress.Advance(1) }); err != nil {
		return nil, err
	}
	for i, server := range plan.Servers {
		rows = append(rows, summarize(server.Name, n, turns[i][1:])) // less the warm-up
	}
	return rows, nil
}

func (s *session) takeTurn(window time.Duration) (t turn, err error) {
	before, err := s.Ask(question{})
	if err != nil {
		return t, err
	}
	start := time.Now()
	latencies, err := s.load(window)
	if err != nil {
		return t, err
	}
	elapsed, n := time.Since(start), time.Duration(len(latencies))
	after, err := s.Ask(question{})
	slices.Sort(latencies)
	return turn{(after.CPU - before.CPU) / n, elapsed / n, latencies[n/2], latencies[n*99/100]}, err
}

func (plan Plan) measureIdle(server Server) (row IdleRow, err error) {
	s, err := plan.start(server)
	if err != nil {
		return row, err
	}
	defer func() { err = errors.Join(err, s.stop()) }()
	before, err := s.Ask(question{Weigh: true})
	if err != nil {
		return row, err
	}
	if err := s.connect(plan.Idle); err != nil {
		return row, err
	}
	after, err := s.Ask(question{Weigh: true})
	return IdleRow{server.Name, plan.Idle, float64(after.Bytes-before.Bytes) / float64(plan.Idle), after.Machines}, err
}
