package harness

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A Result is what has become of one test. Its JSON is part of what gmp test -json prints.
type Result struct {
	Package, Test string
	Verdict       string
	Schedules     int          `json:",omitempty"` // that were explored
	Unexplored    []Unexplored `json:",omitempty"`
	Failed        bool         `json:",omitempty"`
	Known         bool         `json:",omitempty"` // it would have failed, but for the baseline
	Token, Replay string       `json:",omitempty"`
	Saved         string       `json:",omitempty"` // the file that has the schedule
}

// An Unexplored is a test, or a subtest, that has had no schedules or cannot be trusted with more.
type Unexplored struct{ Test, Why string }

// notExplored is the finding of a test that has passed, but is at least partly Unexplored.
const notExplored = "not explored"

// finding returns what a baseline would say of r, or "" if there is nothing to say.
func (r *Result) finding() string {
	switch {
	case r.Verdict == trial.Skipped.String():
		return ""
	case r.Verdict != trial.Passed.String():
		return r.Verdict
	case len(r.Unexplored) > 0:
		return notExplored
	}
	return ""
}

func (r *Result) isExplored() bool {
	return r.Schedules > 0 && !slices.ContainsFunc(r.Unexplored, func(u Unexplored) bool { return u.Test == r.Test })
}

// attributes returns r as keys and values, as for testing.T.Attr.
func (r *Result) attributes() (pairs [][2]string) {
	add := func(name, value string) {
		if value != "" {
			pairs = append(pairs, [2]string{"gmp." + name, strings.Join(strings.Split(value, "\n"), " ")})
		}
	}
	add("verdict", r.Verdict)
	add("schedules", strconv.Itoa(r.Schedules))
	add("token", r.Token)
	add("replay", r.Replay)
	add("saved", r.Saved)
	for _, u := range r.Unexplored {
		add("unexplored", u.Test+": "+u.Why)
	}
	return pairs
}

// A Tally collects the final notes of a run.
type Tally struct {
	notes   map[runName]Note
	earlier map[runName]int // schedules, of the rounds before the present one
}

type runName struct {
	pkg string
	key
}

// Add takes the place of an earlier note on the same test.
func (t *Tally) Add(n Note) {
	if t.notes == nil {
		t.notes = map[runName]Note{}
	}
	name := runName{n.Package, n.Key}
	if before := t.notes[name]; before.Result != nil && before.Round < n.Round {
		if t.earlier == nil {
			t.earlier = map[runName]int{}
		}
		t.earlier[name] += before.Result.Schedules
	}
	t.notes[name] = n
}

// AddUnexplored is for a package none of whose tests is explored. It returns what fails says of that.
func (t *Tally) AddUnexplored(pkg, why string, fails func(Result) bool) (failed bool) {
	const all = "*"
	r := Result{Package: pkg, Test: all, Verdict: notExplored, Unexplored: []Unexplored{{all, why}}}
	r.Failed = fails(r)
	t.Add(Note{Package: pkg, Key: all, Result: &r})
	return r.Failed
}

// Results returns each test's, in order of package and name.
func (t *Tally) Results() (results []Result) {
	for _, name := range slices.SortedFunc(maps.Keys(t.notes), func(a, b runName) int {
		return cmp.Or(cmp.Compare(a.pkg, b.pkg), cmp.Compare(a.key, b.key))
	}) {
		r := *t.notes[name].Result
		r.Schedules += t.earlier[name]
		results = append(results, r)
	}
	return results
}

// A Summary ends a run. Its JSON is part of what gmp test -json prints.
type Summary struct {
	Tests, Explored, Schedules, Failed, Known, Skipped int
	// Results has the tests that have failed, are known or were not wholly explored.
	Results []Result
}

// Summary sums t up.
func (t *Tally) Summary() Summary {
	s := Summary{Results: []Result{}}
	for _, r := range t.Results() {
		s.Tests, s.Schedules = s.Tests+1, s.Schedules+r.Schedules
		switch {
		case r.isExplored():
			s.Explored++
		case r.Verdict == trial.Skipped.String() && len(r.Unexplored) == 0:
			s.Skipped++
		}
		if r.Failed {
			s.Failed++
		} else if r.Known {
			s.Known++
		}
		if r.Failed || r.Known || len(r.Unexplored) > 0 {
			s.Results = append(s.Results, r)
		}
	}
	return s
}

// ShortName returns the last element of an import path, or the one before a major version.
func ShortName(pkg string) string {
	dir, last := path.Split(pkg)
	if dir != "" && len(last) > 1 && strings.TrimRight(last, "0123456789") == "v" {
		return path.Base(dir)
	}
	return last
}

// String has a line of totals, and then one for each failure and for whatever was not explored.
func (s Summary) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "gmp: %d of %s explored, in %s; %d failed", s.Explored, count(s.Tests, "test"), count(s.Schedules, "schedule"), s.Failed)
	if s.Known > 0 {
		fmt.Fprintf(&text, "; %d known from the baseline", s.Known)
	}
	if s.Skipped > 0 {
		fmt.Fprintf(&text, "; %d skipped", s.Skipped)
	}
	text.WriteString("\n")
	line := func(heading string, r Result, test, what string) {
		fmt.Fprintf(&text, "  %-14s%s.%s: %s\n", heading, ShortName(r.Package), test, what)
	}
	for _, r := range s.Results {
		if r.Failed {
			line("FAILED", r, r.Test, r.finding())
		} else if r.Known && r.finding() != notExplored {
			line("known", r, r.Test, r.finding())
		}
	}
	for _, r := range s.Results {
		for _, u := range r.Unexplored {
			line(notExplored, r, u.Test, u.Why)
		}
	}
	return text.String()
}
