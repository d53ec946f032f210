package sharing

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/bench/measure"
)

// sizeRatio is the larger size over the smaller.
const sizeRatio = 4

// A Report is the outcome of a Survey.
type Report struct {
	Host measure.Host `json:"host"`
	// GOMAXPROCS is zero if it followed Procs.
	GOMAXPROCS int      `json:"gomaxprocs"`
	Results    []Result `json:"results"`
}

// A Result has one Pair for each number of processors.
type Result struct {
	Workload  string `json:"workload"`
	Operation string `json:"operation"`
	Pairs     []Pair `json:"pairs"`
}

// A Pair is the counts at two sizes.
type Pair struct {
	Procs int   `json:"procs"`
	Small Tally `json:"small"`
	Large Tally `json:"large"`
}

// Tables implements [measure.Report].
func (r Report) Tables() []measure.Table {
	return []measure.Table{r.wideTable(), r.growthTable(), r.lineTable(), r.restTable()}
}

func (r Report) wideTable() measure.Table {
	t := measure.Table{
		Title:  "Untimed writes to runtime-wide lines, per 1,000 operations\n" + r.Host.String(),
		Labels: 2,
		Header: []string{"workload", "operation"},
		Notes: []string{
			fmt.Sprintf("The small size is 1/%d of the large. A rate that does not fall is a count that grows with the work.", sizeRatio),
			"GOMAXPROCS is Procs.",
			fmt.Sprintf("At most %d processors ran at any instant, however many there were.", r.Host.Cores),
		},
	}
	if r.GOMAXPROCS != 0 {
		t.Notes[1] = fmt.Sprintf("GOMAXPROCS is %d.", r.GOMAXPROCS)
	}
	for i, result := range r.Results {
		row := []string{result.Workload, result.Operation}
		for _, p := range result.Pairs {
			if i == 0 {
				t.Header = append(t.Header, fmt.Sprintf("Procs %d: small", p.Procs), "large")
			}
			row = append(row, p.Small.PerThousand(p.Small.UntimedWrites()), p.Large.PerThousand(p.Large.UntimedWrites()))
		}
		t.Rows = append(t.Rows, row)
	}
	return t
}

// A Growth is the untimed writes to one runtime-wide field, at the two sizes.
type Growth struct {
	Field        string
	Small, Large int
	// Worst is the cause of most of them, at the large size.
	Worst Cause
}

// Growing returns the fields whose writes grow with the work, the most written first.
func (p Pair) Growing() (growing []Growth) {
	const fewest, leastRatio = 200, 2 // less than either is often noise
	index := map[string]int{}
	for _, c := range p.Large.Causes {
		if c.Kind != Wide || c.Timed {
			continue
		}
		if _, seen := index[c.Field]; !seen {
			index[c.Field] = len(growing)
			growing = append(growing, Growth{Field: c.Field, Worst: c})
		}
		growing[index[c.Field]].Large += c.Writes
	}
	for _, c := range p.Small.Causes {
		if i, seen := index[c.Field]; seen && !c.Timed {
			growing[i].Small += c.Writes
		}
	}
	slices.SortStableFunc(growing, func(a, b Growth) int { return cmp.Compare(b.Large, a.Large) })
	return slices.DeleteFunc(growing, func(g Growth) bool { return g.Large < max(fewest, leastRatio*g.Small) })
}

func (r Report) growthTable() measure.Table {
	const most = 3
	t := measure.Table{
		Title:  "The runtime-wide fields whose untimed writes grow with the work",
		Labels: 4,
		Header: []string{"workload", "Procs", "field", "most of all from", "writers", "small", "large", "per 1,000 operations"},
	}
	for _, result := range r.Results {
		for _, p := range result.Pairs {
			growing := p.Growing()
			for _, g := range growing[:min(most, len(growing))] {
				t.Rows = append(t.Rows, []string{
					result.Workload, strconv.Itoa(p.Procs), g.Field, g.Worst.place(), strconv.Itoa(g.Worst.Writers),
					strconv.Itoa(g.Small), strconv.Itoa(g.Large), p.Large.PerThousand(g.Large),
				})
			}
		}
	}
	return t
}

func (r Report) lineTable() measure.Table {
	type sum struct {
		Traffic
		timed int
	}
	sums := map[string]sum{}
	for _, result := range r.Results {
		for _, p := range result.Pairs {
			for _, c := range p.Large.Causes {
				if c.Kind == Wide {
					s := sums[c.Line]
					if s.add(c.Traffic); c.Timed {
						s.timed += c.Writes
					}
					sums[c.Line] = s
				}
			}
		}
	}
	t := measure.Table{
		Title:  "The worst runtime-wide lines, over all runs at the large size",
		Labels: 1,
		Header: []string{"counted fields in the line", "writes", "timed", "moves"},
	}
	const most = 10
	lines := slices.SortedFunc(maps.Keys(sums), func(a, b string) int { return cmp.Compare(sums[b].Writes, sums[a].Writes) })
	for _, line := range lines[:min(most, len(lines))] {
		s := sums[line]
		t.Rows = append(t.Rows, []string{strings.ReplaceAll(line, " Runtime.", " "), strconv.Itoa(s.Writes), strconv.Itoa(s.timed), strconv.Itoa(s.Moves)})
	}
	return t
}

func (r Report) restTable() measure.Table {
	t := measure.Table{
		Title:  "Everything else, at the large size",
		Labels: 2,
		Header: []string{"workload", "Procs", "active", "timed/ms", "program: writes", "moves", "local: writes", "moves", "steals", "migrations"},
		Notes: []string{
			"active: the processors that took part. timed/ms: the runtime-wide writes that the clock drives, in a millisecond.",
			"The rest are per 1,000 operations. program: the workload's own channels and locks. local: the lines of one",
			"processor, lane, machine or task. A move is a write to a line that another writer wrote last.",
		},
	}
	for _, result := range r.Results {
		for _, p := range result.Pairs {
			l := p.Large
			row := []string{result.Workload, strconv.Itoa(p.Procs), strconv.Itoa(l.Active), twoDigits(float64(l.TimedWrites()) / l.Elapsed.Seconds() / 1000)}
			for _, count := range []int{l.ByKind[Program].Writes, l.ByKind[Program].Moves, l.ByKind[Local].Writes, l.ByKind[Local].Moves, l.Steals, l.Migrations} {
				row = append(row, l.PerThousand(count))
			}
			t.Rows = append(t.Rows, row)
		}
	}
	return t
}

func (s Source) place() string { return s.Function + " " + s.Position }

// PerThousand formats a count as a rate per 1,000 operations.
func (t Tally) PerThousand(count int) string { return twoDigits(1000 * t.PerOperation(count)) }

// twoDigits rounds v to two significant digits, which is more than repeats from run to run.
func twoDigits(v float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(v, 'g', 2, 64), 64)
	return strconv.FormatFloat(rounded, 'f', -1, 64)
}
