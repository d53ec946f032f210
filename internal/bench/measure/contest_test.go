package measure

import (
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/internal/sched/cputime"
)

// tinyContests leaves out those that this system cannot time.
func tinyContests(t *testing.T) ([]workload.Contest, ContestSettings) {
	contests := workload.Contests()
	if _, err := cputime.Process(); err != nil {
		t.Log(err)
		contests = slices.DeleteFunc(contests, func(c workload.Contest) bool { return c.Open(1).ByCPU })
	}
	return contests, ContestSettings{Procs: 2, Count: 1, Scale: 0.0005}
}

func TestEveryContestIsHeldAndReported(t *testing.T) {
	contests, settings := tinyContests(t)
	report, err := Contests(contests, settings, NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	rows := report.Tables()[0].Rows
	for _, c := range contests {
		if !slices.ContainsFunc(rows, func(row []string) bool { return strings.TrimSuffix(row[0], "*") == c.Name }) {
			t.Errorf("%s has no row in %q", c.Name, rows)
		}
	}
}

// The real entry runs first, and leaves the right result in the data.
func TestPeerThatDoesNothingIsCaught(t *testing.T) {
	contests, settings := tinyContests(t)
	for _, c := range contests {
		open := c.Open
		c.Open = func(n int) workload.Field {
			field := open(max(n, 2))
			field.Peers[0].Run = func() uint64 { return 0 }
			return field
		}
		_, err := Contests([]workload.Contest{c}, settings, NewProgress(io.Discard))
		if err == nil || !strings.Contains(err.Error(), "wrong result") {
			t.Errorf("%s: got error %v, want a wrong result", c.Name, err)
		}
	}
}

func TestPeerIsJudgedAtItsBestSetting(t *testing.T) {
	at := func(setting string, ratio float64) Pairing {
		took := func(d float64) Timing { return Summarize([]time.Duration{time.Duration(d * 1e6)}) }
		return Pairing{Entry: "ours", Time: took(1), Peer: "theirs", Setting: setting, PeerTime: took(ratio), Ratio: ratio, Significant: true, Target: 2}
	}
	report := ContestReport{
		ContestSettings: ContestSettings{Procs: 2, Scale: 1},
		Results:         []ContestResult{{Workload: "w", Pairings: []Pairing{at("poor", 3), at("good", 1.5), at("bad", 4)}}},
	}
	want := []string{"w", "ours", "theirs (good)", "1.00ms (once)", "1.50ms (once)", "1.50", "2.00", "missed"}
	if rows := report.Tables()[0].Rows; len(rows) != 1 || !slices.Equal(rows[0], want) {
		t.Errorf("got %q", rows)
	}
}
