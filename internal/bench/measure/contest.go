package measure

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
)

// ContestSettings say how to hold contests.
type ContestSettings struct {
	Procs int     `json:"procs"`
	Count int     `json:"count"`
	Scale float64 `json:"scale"`
}

// A ContestReport compares package parallel with its peers.
type ContestReport struct {
	Host Host `json:"host"`
	ContestSettings
	Results []ContestResult `json:"results"`
}

// A ContestResult has each of our entries against each peer.
type ContestResult struct {
	Workload    string    `json:"workload"`
	Description string    `json:"description"`
	ByCPU       bool      `json:"cpu_time"`
	Pairings    []Pairing `json:"pairings"`
}

// A Pairing is one of our entries against one setting of one peer.
type Pairing struct {
	Entry    string `json:"entry"`
	Time     Timing `json:"time"`
	Peer     string `json:"peer"`
	Setting  string `json:"setting,omitempty"`
	PeerTime Timing `json:"peer_time"`
	// Ratio is the peer's time over ours.
	Ratio       float64 `json:"ratio"`
	Significant bool    `json:"significant"`
	Target      float64 `json:"target,omitempty"`
}

// Contests holds each in turn. It changes GOMAXPROCS while it runs, and stops at the first wrong result.
func Contests(contests []workload.Contest, s ContestSettings, progress Progress) (report *ContestReport, err error) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(s.Procs))
	rt, err := NewRuntime(gmp.Config{Procs: s.Procs})
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, Shutdown(rt)) }()
	progress.Start(len(contests))
	defer progress.Finish()
	report = &ContestReport{Host: ThisHost(), ContestSettings: s}
	for _, c := range contests {
		progress.Describe(c.Name)
		debug.FreeOSMemory() // or the last one's data would be released in the background, on this one's CPU time
		field := c.Open(workload.Scaled(c.Size, s.Scale))
		pairings, err := s.hold(field, rt)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", c.Name, err)
		}
		report.Results = append(report.Results, ContestResult{c.Name, field.Description, field.ByCPU, pairings})
		progress.Advance(1)
	}
	return report, nil
}

func (s ContestSettings) hold(field workload.Field, rt *gmp.Runtime) (pairings []Pairing, err error) {
	var got uint64
	var contenders []Contender
	enter := func(name string, run func() error) {
		contenders = append(contenders, Contender{Name: name, Prepare: field.Prepare, Run: run, Check: func() error { return field.Check(got) }})
	}
	for _, e := range field.Ours {
		run := func() (err error) { got, err = e.Run(); return err }
		if e.InGoroutine {
			enter(e.Name, run)
		} else {
			enter(e.Name, func() error { return rt.Run(context.Background(), run) })
		}
	}
	for _, p := range field.Peers {
		enter(p.Name, func() error { got = p.Run(); return nil })
	}
	timings, err := Alternate(contenders, Sampling{Count: s.Count, ByCPU: field.ByCPU}, func() {})
	if err != nil {
		return nil, err
	}
	for i, e := range field.Ours {
		for j, p := range field.Peers {
			ours, theirs := timings[i], timings[len(field.Ours)+j]
			if p.Share != nil {
				theirs = theirs.times(p.Share(s.Procs))
			}
			pairings = append(pairings, Pairing{e.Name, ours, p.Name, p.Setting, theirs, theirs.Over(ours), theirs.DiffersFrom(ours), p.Target})
		}
	}
	return pairings, nil
}

func (t Timing) times(factor float64) Timing {
	samples := slices.Clone(t.Samples)
	for i, d := range samples {
		samples[i] = time.Duration(float64(d) * factor)
	}
	return Summarize(samples)
}

// targetProcs is the number of processors that the targets are for.
const targetProcs = 2

// Tables implements Report.
func (r *ContestReport) Tables() []Table {
	t := Table{
		Title:  fmt.Sprintf("%s\npackage parallel on %d processors, median of %d, scale %g, every result checked", r.Host, r.Procs, r.Count, r.Scale),
		Labels: 3,
		Header: []string{"workload", "with", "peer", "ours", "theirs", "ratio", "target", ""},
		Notes: []string{
			"ratio is the peer's time / ours: above 1, gmp is faster. ~ means the samples do not tell it from 1.",
			fmt.Sprintf("target is the least ratio aimed for, on %d processors at scale 1.", targetProcs),
		},
	}
	for _, result := range r.Results {
		name := result.Workload
		if result.ByCPU {
			name += "*"
			t.note("* the times are the CPU time of the whole process.")
		}
		for _, p := range atBestSettings(result.Pairings) {
			peer, target, verdict := p.Peer, "", ""
			if p.Setting != "" {
				peer += " (" + p.Setting + ")"
				t.note("A peer is shown at the best of the settings tried. The JSON has them all.")
			}
			if p.Target > 0 {
				target = FormatRatio(p.Target, true)
			}
			if p.Ratio < p.Target && r.Procs == targetProcs && r.Scale == 1 {
				verdict = "missed"
			}
			t.Rows = append(t.Rows, []string{name, p.Entry, peer, p.Time.String(), p.PeerTime.String(), FormatRatio(p.Ratio, p.Significant), target, verdict})
		}
	}
	for _, result := range r.Results {
		t.note(result.Workload + ": " + result.Description + ".")
	}
	return []Table{t}
}

func atBestSettings(pairings []Pairing) (best []Pairing) {
	for _, p := range pairings {
		i := slices.IndexFunc(best, func(b Pairing) bool { return b.Entry == p.Entry && b.Peer == p.Peer })
		if i < 0 {
			best = append(best, p)
		} else if p.PeerTime.Median < best[i].PeerTime.Median {
			best[i] = p
		}
	}
	return best
}
