package parallel_test

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/parallel"
)

// uses each call visit from the function that they pass in, and check their own result.
var uses = map[string]func(t *gmptest.T, n int, visit func()){
	"For": func(t *gmptest.T, n int, visit func()) {
		visits := make([]int, n)
		err := parallel.For(t.Context(), 0, n, func(i int) error { visit(); visits[i]++; return nil })
		if err != nil || slices.Min(visits) != 1 || slices.Max(visits) != 1 {
			t.Errorf("got %v and %v", visits, err)
		}
	},
	"Reduce": func(t *gmptest.T, n int, visit func()) {
		one := func(i int) (run, error) { visit(); return run{interval: interval{i, i + 1}}, nil }
		if got, err := parallel.Reduce(t.Context(), 0, n, run{}, one, joinRuns); got != (run{interval: interval{0, n}}) || err != nil {
			t.Errorf("got %v and %v", got, err)
		}
	},
	"Find": func(t *gmptest.T, n int, visit func()) {
		want := n/2 + t.Rand().IntN(n/2)
		if got, found, err := parallel.Find(t.Context(), 0, n, func(i int) (bool, error) { visit(); return i >= want, nil }); got != want || !found || err != nil {
			t.Errorf("got %d, %v and %v, want %d", got, found, err, want)
		}
	},
	"Recurse": func(t *gmptest.T, n int, visit func()) {
		if got := overLeaves(n, func(int) { visit() }); got != n {
			t.Errorf("got %d", got)
		}
	},
	"SortFunc":       sortsWith(parallel.SortFunc),
	"SortStableFunc": sortsWith(parallel.SortStableFunc),
	"Stream": func(t *gmptest.T, n int, visit func()) {
		next := 0
		for v, err := range parallel.Stream(t.Context(), parallel.StreamConfig{}, new(counter).upTo(n), func(_ context.Context, i int) (int, error) {
			visit()
			return i, nil
		}) {
			if v == next && err == nil {
				next++
			}
		}
		if next != n {
			t.Errorf("%d results came in order", next)
		}
	},
}

func sortsWith(sort func([]int, func(a, b int) int)) func(*gmptest.T, int, func()) {
	return func(t *gmptest.T, n int, visit func()) {
		x := t.Rand().Perm(n)
		if sort(x, func(a, b int) int { visit(); return a - b }); !slices.IsSorted(x) {
			t.Errorf("got %v", x)
		}
	}
}

// countsVisits has a count that can lose an update, unless it is locked.
func countsVisits(use func(*gmptest.T, int, func()), locked bool) func(*gmptest.T) {
	return func(t *gmptest.T) {
		var mu gmp.Mutex
		count, visits := 0, 0
		use(t, 20, func() {
			if locked {
				mu.Lock()
				defer mu.Unlock()
			}
			seen := count
			gmp.Checkpoint()
			count = seen + 1
			visits++
		})
		if count != visits {
			t.Errorf("counted %d of %d", count, visits)
		}
	}
}

// A failure is a test whose failing is a result.
type failure struct {
	testing.TB
	report string
}

func (f *failure) Fatal(args ...any) { f.report = fmt.Sprint(args...); runtime.Goexit() }

func (f *failure) Fatalf(format string, args ...any) { f.Fatal(fmt.Sprintf(format, args...)) }

func reportOf(t *testing.T, test func(*gmptest.T)) string {
	f, done := &failure{TB: t}, make(chan struct{})
	go func() {
		defer close(done)
		gmptest.Explore(f, test)
	}()
	<-done
	return f.report
}

func TestPlantedBugIsFoundAndReplayed(t *testing.T) {
	for name, use := range uses {
		t.Run(name, func(t *testing.T) {
			test := countsVisits(use, false)
			found := reportOf(t, test)
			token := regexp.MustCompile(`GMPREPLAY=(\S+)`).FindStringSubmatch(found)
			if token == nil || !strings.Contains(found, "counted") {
				t.Fatalf("the report is:\n%s", found)
			}
			for _, site := range regexp.MustCompile(`\w+\.go:`).FindAllString(found, -1) {
				if !strings.HasSuffix(site, "_test.go:") {
					t.Fatalf("a step is placed in %s and not in the test:\n%s", site, found)
				}
			}
			if again := reportOf(t, test); again != found {
				t.Errorf("one seed gave\n%s\nand then\n%s", found, again)
			}
			t.Setenv("GMPREPLAY", token[1])
			verdict, steps, _ := strings.Cut(reportOf(t, test), "\n")
			if !strings.Contains(verdict, "replay") || !strings.HasSuffix(found, "\n"+steps) {
				t.Errorf("the replay of\n%s\nis\n%s\n%s", found, verdict, steps)
			}
		})
	}
}

func TestCorrectUsePassesExploration(t *testing.T) {
	for name, use := range uses {
		t.Run(name, func(t *testing.T) { gmptest.Explore(t, countsVisits(use, true), gmptest.Schedules(50)) })
	}
}

func TestLargeWorkTakesFewSteps(t *testing.T) {
	for name, use := range uses {
		if name != "Stream" { // whose every item is handed from task to task
			t.Run(name, func(t *testing.T) {
				gmptest.Explore(t, func(t *gmptest.T) { use(t, 20_000, func() {}) }, gmptest.Schedules(8), gmptest.MaxSteps(2000))
			})
		}
	}
}
