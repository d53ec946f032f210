package harness

import (
	"encoding/json"
	"io"
	"maps"
	"os"
	"slices"
	"time"
)

// A Budget is one limit of time for a whole run, which goes in rounds. In each, a package takes its share of what is left,
// and a test its share of that, and ends early if it runs out of new orderings. The first round has every test, and the
// later ones only those that were still fruitful.
type Budget struct {
	Until            time.Time // of the round
	Round            int
	Packages, AtOnce int
	Turns            string // a file, to which each package adds a byte as it begins
}

// share returns when the present package's searches are to end.
func (b *Budget) share() (time.Time, error) {
	file, err := os.OpenFile(b.Turns, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o666)
	if err != nil {
		return time.Time{}, err
	}
	defer file.Close()
	if _, err := file.Write([]byte{'.'}); err != nil {
		return time.Time{}, err
	}
	begun, err := file.Seek(0, io.SeekCurrent)
	waves := max((b.Packages-int(begun))/b.AtOnce, 0) + 1
	return time.Now().Add(time.Until(b.Until) / time.Duration(waves)), err
}

// Fruitful returns the packages that have no failure, and how many of their tests are still fruitful.
func (t *Tally) Fruitful() (packages []string, tests int) {
	counts := map[string]int{}
	for _, n := range t.notes {
		if n.Fruitful {
			counts[n.Package]++
		}
	}
	for _, n := range t.notes {
		if n.Result.Failed {
			delete(counts, n.Package)
		}
	}
	for _, n := range counts {
		tests += n
	}
	return slices.Sorted(maps.Keys(counts)), tests
}

// readFruitful returns the tests of the present package that earlier rounds have left so.
func (s *Settings) readFruitful() (map[key]bool, error) {
	file, err := os.Open(s.Notes)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	fruitful := map[key]bool{}
	for notes, n := json.NewDecoder(file), (Note{}); notes.Decode(&n) == nil; n = (Note{}) { // the last may be half written
		if n.Package == packagePath() && n.Result != nil {
			fruitful[n.Key] = n.Fruitful
		}
	}
	maps.DeleteFunc(fruitful, func(_ key, is bool) bool { return !is })
	return fruitful, nil
}

// searchShare is how much of -timeout may go to searching. The rest is for first runs, and for confirming.
const searchShare = 0.75

// searchEnd returns when all of a package's searches are to end, or the zero time.
func (t *terms) searchEnd(timeout time.Duration) time.Time {
	if end := t.Began.Add(time.Duration(searchShare * float64(timeout))); timeout > 0 && (t.Until.IsZero() || end.Before(t.Until)) {
		return end
	}
	return t.Until
}

// searches reports whether the test is one of this round's.
func (t *terms) searches(k key) bool { return t.Only == nil || t.Only[k] }

// leastSchedules is how many a test gets whatever the time. A strict run must not fail because its machine is slow.
func (s *Settings) leastSchedules(most int) int {
	if s.Strict {
		return min(2, most)
	}
	return 1
}
