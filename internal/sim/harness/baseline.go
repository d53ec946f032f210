package harness

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A Baseline is the findings that a project knows of, and that do not fail its runs.
type Baseline map[baselineEntry]bool

type baselineEntry struct{ pkg, test, finding string }

func (e baselineEntry) String() string { return e.pkg + " " + e.test + " " + e.finding }

func isFinding(text string) bool {
	for v := trial.Failed; v <= trial.Raced; v++ {
		if text == v.String() {
			return true
		}
	}
	return text == notExplored
}

// ReadBaseline reads what Write wrote, or a user has edited.
func ReadBaseline(name string) (Baseline, error) {
	lines, err := readStored(name, "baseline")
	if err != nil {
		return nil, err
	}
	b := Baseline{}
	for n, line := range lines {
		words := strings.Fields(line)
		if len(words) < 3 || !isFinding(strings.Join(words[2:], " ")) {
			return nil, fmt.Errorf("%s:%d: want a package, a test, and a verdict such as deadlock; got %q", name, n, line)
		}
		b[baselineEntry{words[0], words[1], strings.Join(words[2:], " ")}] = true
	}
	return b, nil
}

// Knows reports whether b has this finding.
func (b Baseline) Knows(r Result) bool { return b[baselineEntry{r.Package, r.Test, r.finding()}] }

// Unseen returns the entries for tests that were run, and that had no such finding.
func (b Baseline) Unseen(results []Result) (lines []string) {
	for e := range b.unseen(results) {
		lines = append(lines, e.String())
	}
	slices.Sort(lines)
	return lines
}

func (b Baseline) unseen(results []Result) Baseline {
	ran, seen := map[[2]string]bool{}, Baseline{}
	for _, r := range results {
		if r.Verdict != trial.Skipped.String() {
			ran[[2]string{r.Package, r.Test}], seen[baselineEntry{r.Package, r.Test, r.finding()}] = true, true
		}
	}
	unseen := maps.Clone(b)
	maps.DeleteFunc(unseen, func(e baselineEntry, _ bool) bool { return seen[e] || !ran[[2]string{e.pkg, e.test}] })
	return unseen
}

// Write makes a file of the findings of the tests that were run, and of b's for the others.
func (b Baseline) Write(name string, results []Result) (entries int, err error) {
	var lines []string
	unseen := b.unseen(results)
	for e := range b {
		if !unseen[e] {
			lines = append(lines, e.String()+"\n")
		}
	}
	for _, r := range results {
		if r.finding() != "" {
			lines = append(lines, baselineEntry{r.Package, r.Test, r.finding()}.String()+"\n")
		}
	}
	slices.Sort(lines)
	lines = slices.Compact(lines)
	return len(lines), os.WriteFile(name, []byte(storedHeader("baseline")+"\n"+strings.Join(lines, "")), 0o666)
}
