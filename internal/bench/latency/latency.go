// Package latency measures how background work delays an ordinary net/http
// handler in the same process, and how much of that work gets done. One table is
// for work that can yield as it goes; the other, [Deadlines], is for work inside
// libraries, which cannot.
//
// The client is a second process, so that it does not wait for the scheduler that
// it is timing. It sends at the same rate whatever the server does, so that
// serving it costs every row the same.
package latency

import (
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

// A Plan says what to measure, and for how long.
type Plan struct {
	Works []string // from [Works]

	// For work that can yield:
	Rounds int           // turns that each row gets
	Window time.Duration // the length of a turn
	Rate   int           // requests a second

	// For libraries:
	Requests int // in each row
}

// Clients has the arguments that make this executable a client process.
type Clients struct {
	Bursts    []string // must lead to [ServeClient]
	Schedules []string // must lead to [ServeSchedules]
}

// A Report has a row for each kind of background work.
type Report struct {
	Host measure.Host `json:"host"`
	Rate int          `json:"requests_per_second"`
	Rows []Row        `json:"rows"`
	// Libraries is nil if the plan named none.
	Libraries *Deadlines `json:"libraries,omitempty"`
}

// Works names the kinds of background work: those that can yield, then the libraries.
func Works() []string {
	names := []string{hashing.name, exports.name}
	for _, l := range libraries {
		names = append(names, l.name)
	}
	return names
}

// Measure makes each table for which the plan names some work.
func Measure(plan Plan, clients Clients, progress measure.Progress) (_ *Report, err error) {
	procs := runtime.GOMAXPROCS(0)
	loads, chosen := choose(plan.Works, procs)
	turns := plan.Rounds * len(loads)
	if len(chosen) > 0 {
		turns += 1 + len(chosen)*len(arrangements(procs))
	}
	progress.Start(turns)
	defer progress.Finish()

	report := &Report{Host: measure.ThisHost(), Rate: plan.Rate, Rows: []Row{}}
	if len(loads) > 0 {
		if report.Rows, err = measureRounds(loads, plan, clients.Bursts, progress); err != nil {
			return nil, err
		}
	}
	if len(chosen) > 0 {
		if report.Libraries, err = measureDeadlines(chosen, plan.Requests, clients.Schedules, progress); err != nil {
			return nil, err
		}
	}
	return report, nil
}

// choose returns what each table is to run for the works named.
func choose(works []string, procs int) (loads []background, chosen []library) {
	loads = slices.DeleteFunc(backgrounds(procs), func(b background) bool {
		return b.work.name != noWork.name && !slices.Contains(works, b.work.name)
	})
	if len(loads) == 1 { // the idle row is there only to be compared with
		loads = nil
	}
	return loads, slices.DeleteFunc(slices.Clone(libraries), func(l library) bool { return !slices.Contains(works, l.name) })
}

// Tables implements measure.Report.
func (r *Report) Tables() (tables []measure.Table) {
	if len(r.Rows) > 0 {
		tables = append(tables, r.roundsTable())
	}
	if r.Libraries != nil {
		tables = append(tables, r.Libraries.table())
	}
	if len(tables) > 0 {
		tables[0].Title = fmt.Sprintf("%v\n%s", r.Host, tables[0].Title)
	}
	return tables
}

const workDoneNote = "Work done is relative to the same work on one plain goroutine for each core."

func percentile(sorted []time.Duration, p int) time.Duration { return sorted[(len(sorted)*p+99)/100-1] }

func millis(d time.Duration) string   { return fmt.Sprintf("%.2fms", d.Seconds()*1e3) }
func percent(fraction float64) string { return fmt.Sprintf("%.0f%%", 100*fraction) }
