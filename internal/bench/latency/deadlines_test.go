package latency

import (
	"errors"
	"io"
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/verify/rig"
)

func serve(t *testing.T) *service {
	s, err := startService()
	rig.Check(t, err)
	t.Cleanup(func() { s.server.Close() })
	return s
}

func newPool(t *testing.T, n int) []connection {
	pool := make([]connection, n)
	t.Cleanup(func() {
		for _, c := range pool {
			if c.conn != nil {
				c.conn.Close()
			}
		}
	})
	return pool
}

func TestMissesAreLatenciesAboveTheDeadline(t *testing.T) {
	got := newDeadlineRow("png", []time.Duration{time.Second, 1, deadline + 1, deadline, 2})
	if want := (DeadlineRow{Work: "png", Misses: 2, P50: deadline, P99: time.Second}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestJobCountsForItsPartInTheWindow(t *testing.T) {
	for end, want := range map[time.Duration]float64{50: 0, 100: 0, 125: 0.25, 200: 1, 300: 1} {
		if got := (span{100, 200}).partBefore(end); got != want {
			t.Errorf("at %d, got %v, want %v", end, got, want)
		}
	}
}

func TestEveryRowHasTheSameArrivals(t *testing.T) {
	s := schedule{Requests: DefaultRequests}
	due := s.arrivals()
	if len(due) != s.Requests || !slices.Equal(due, s.arrivals()) {
		t.Fatalf("got %v, then %v", due, s.arrivals())
	}
	for i, at := range due {
		if int((at-leadIn)/spacing) != i {
			t.Errorf("request %d is due at %v, outside its interval", i, at)
		}
	}
}

// With one connection, the second request cannot be sent until the first is answered.
func TestLatencyIncludesTheWaitToBeSent(t *testing.T) {
	s, rt := serve(t), rig.NewRuntime(t, gmp.Config{})
	g, err := rt.NewGroup(gmp.GroupConfig{MaxActive: 1})
	rig.Check(t, err)
	s.group.Store(g)
	const held = 5 * spacing
	rig.Check(t, g.Go(func() {
		for give := time.Now().Add(timeout); g.Stats().QueuedJobs == 0 && time.Now().Before(give); {
			time.Sleep(time.Millisecond)
		}
		time.Sleep(held)
	}))
	latencies, err := s.schedule(2).send(newPool(t, 1))
	rig.Check(t, err)
	if least := held - 2*spacing; latencies[1] < least {
		t.Errorf("the second request took %v, but was held up for at least %v", latencies[1], least)
	}
}

func TestWrongResponseIsAnError(t *testing.T) {
	wrong := serve(t).schedule(1)
	wrong.Checksum++
	if _, err := wrong.send(newPool(t, 1)); err == nil || !strings.Contains(err.Error(), "checksum") {
		t.Errorf("got %v", err)
	}
}

func TestArrangementsResubmitJobsAndPlaceRequests(t *testing.T) {
	s, pool := serve(t), newPool(t, 1)
	for _, a := range arrangements(2) {
		t.Run(a.runBy, func(t *testing.T) {
			var ran atomic.Int64
			rate, err := a.during(s, func() error { ran.Add(1); time.Sleep(time.Millisecond); return nil }, func() error {
				rig.Eventually(t, "jobs are resubmitted", func() bool { return ran.Load() > int64(a.jobs) })
				_, err := s.schedule(1).send(pool)
				if g := s.group.Load(); (g != nil && g.Stats().Spawned == 1) != (a.group != nil) {
					t.Error("the request should be a job in gmp's rows, and only there")
				}
				return err
			})
			if err != nil || rate <= 0 || s.group.Load() != nil {
				t.Errorf("got %v jobs a second, error %v, and group %v left behind", rate, err, s.group.Load())
			}
		})
	}
}

func TestFailedJobFailsItsRow(t *testing.T) {
	s, wrong := serve(t), errors.New("wrong result")
	for _, a := range arrangements(2) {
		var ran atomic.Bool
		_, err := a.during(s, func() error { ran.Store(true); return wrong }, func() error {
			rig.Eventually(t, "a job runs", ran.Load)
			return nil
		})
		if !errors.Is(err, wrong) {
			t.Errorf("%s: got %v", a.runBy, err)
		}
	}
}

func TestOneProcessorIsNotLeftFree(t *testing.T) {
	for _, a := range arrangements(1) {
		if a.jobs != 1 || strings.Contains(a.runBy, "MaxProcs") {
			t.Errorf("%s has %d jobs", a.runBy, a.jobs)
		}
	}
}

func TestWorkDoneIsRelativeToGoroutines(t *testing.T) {
	var ran atomic.Int64
	counting := library{name: "counting", prepare: func(int) (job, error) {
		return func() error { ran.Add(1); time.Sleep(time.Millisecond); return nil }, nil
	}}
	idle := true
	send := func() ([]time.Duration, error) {
		before := ran.Load()
		rig.Eventually(t, "a job ends", func() bool { return idle || ran.Load() > before+2 })
		idle = false
		return []time.Duration{time.Second}, nil
	}
	all := arrangements(2)
	rows, err := trial{serve(t), all, send, measure.NewProgress(io.Discard)}.rows([]library{counting})
	rig.Check(t, err)
	if len(rows) != 1+len(all) || rows[0].Work != noWork.name || rows[1].RunBy != "2 goroutines" {
		t.Fatalf("got %+v", rows)
	}
	for _, row := range rows[1:] {
		if want := row.JobsPerSecond / rows[1].JobsPerSecond; !(math.Abs(row.WorkDone-want) < 1e-9) || row.Misses != 1 {
			t.Errorf("got %+v, want one miss and work done of %v", row, want)
		}
	}
}

func TestWorksChooseTheTables(t *testing.T) {
	for works, want := range map[string]string{
		"exports":        "none exports exports /",
		"sort png sort":  "/ png sort",
		"bcrypt exports": "none exports exports / bcrypt",
	} {
		loads, chosen := choose(strings.Fields(works), 2)
		var got []string
		for _, load := range loads {
			got = append(got, load.work.name)
		}
		got = append(got, "/")
		for _, l := range chosen {
			got = append(got, l.name)
		}
		if !slices.Equal(got, strings.Fields(want)) {
			t.Errorf("%s: got %v, want %s", works, got, want)
		}
	}
}
