package measure

import (
	"bytes"
	"encoding/json"
	"encoding/xml"
	"io"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/perf/benchfmt"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
)

// taking returns a contender whose runs take the given seconds of a bubble's clock.
func taking(name string, log *[]string, seconds ...time.Duration) Contender {
	return Contender{
		Name: name,
		Run: func() error {
			*log = append(*log, name)
			time.Sleep(seconds[0] * time.Second)
			seconds = seconds[1:]
			return nil
		},
		WarmedUp: func() { *log = append(*log, "warm") },
	}
}

func TestContendersAlternateWithinTheirBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var log []string
		turns := 0
		timings, err := Alternate([]Contender{
			taking("quick", &log, 4, 1, 3, 2),
			taking("slow", &log, 6, 7),
			taking("glacial", &log, 60),
		}, Sampling{Count: 3, Budget: 10 * time.Second}, func() { turns++ })
		if err != nil {
			t.Fatal(err)
		}
		if got, want := strings.Join(log, " "), "quick warm slow warm glacial quick slow quick quick"; got != want {
			t.Errorf("ran %q, want %q", got, want)
		}
		for i, want := range []string{"2.00s ±50%", "7.00s (once)", "60.0s (once)"} {
			if got := timings[i].String(); got != want {
				t.Errorf("contender %d took %q, want %q", i, got, want)
			}
		}
		if turns != 12 {
			t.Errorf("reported %d turns, want 12", turns)
		}
	})
}

func TestAllowanceEndsWholeRoundsAfterTheFirstSample(t *testing.T) {
	for allowance, want := range map[time.Duration]string{
		time.Second:     "quick warm slow warm quick slow",
		4 * time.Second: "quick warm slow warm quick slow",
		5 * time.Second: "quick warm slow warm quick slow quick slow",
		time.Minute:     "quick warm slow warm quick slow quick slow quick slow",
	} {
		synctest.Test(t, func(t *testing.T) {
			var log []string
			turns := 0
			contenders := []Contender{taking("quick", &log, 1, 1, 1, 1), taking("slow", &log, 3, 3, 3, 3)}
			_, err := Alternate(contenders, Sampling{Count: 3, Allowance: allowance}, func() { turns++ })
			if got := strings.Join(log, " "); got != want || turns != 8 || err != nil {
				t.Errorf("with %v, ran %q in %d turns (%v), want %q in 8", allowance, got, turns, err, want)
			}
		})
	}
}

func TestOneOutlierAmongManyDoesNotWidenTheSpread(t *testing.T) {
	samples := []time.Duration{900, 100, 101, 99, 100, 102, 98, 100, 100, 101, 99}
	got := Summarize(slices.Clone(samples))
	if got.Median != 100 || got.High > 102 || !slices.Equal(got.Samples, samples) {
		t.Errorf("got %#v", got)
	}
	if got.DiffersFrom(got) || !got.DiffersFrom(Summarize([]time.Duration{1, 2, 3, 4, 5})) {
		t.Error("DiffersFrom is wrong")
	}
}

func tinyPlan(t *testing.T, name string, policies ...gmp.Policy) Plan {
	t.Helper()
	workloads, err := workload.Named(name)
	if err != nil {
		t.Fatal(err)
	}
	return Plan{Workloads: workloads, Procs: []int{2}, Policies: policies, Scale: 0.001, Sampling: Sampling{Count: 2}}
}

func mustCompare(t *testing.T, plan Plan) *Comparison {
	t.Helper()
	c, err := Compare(plan, NewProgress(io.Discard))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func TestWrongResultStopsTheComparison(t *testing.T) {
	for on, spoil := range map[string]func(*workload.Workload){
		"goroutines": func(w *workload.Workload) { w.OnGoroutines = func(int) uint64 { return 1 } },
		"default":    func(w *workload.Workload) { w.OnGMP = func(*gmp.Runtime, int) (uint64, error) { return 1, nil } },
	} {
		plan := tinyPlan(t, "pingpong", gmp.DefaultPolicy)
		spoil(&plan.Workloads[0])
		_, err := Compare(plan, NewProgress(io.Discard))
		if want := "pingpong, procs=2: on " + on + ": wrong result"; err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

func TestGoroutinesRunOnAsManyProcessors(t *testing.T) {
	before := runtime.GOMAXPROCS(0)
	plan := tinyPlan(t, "pingpong", gmp.DefaultPolicy)
	plan.Procs = []int{1, 3}
	var seen []int
	w := &plan.Workloads[0]
	w.OnGoroutines = func(n int) uint64 {
		seen = append(seen, runtime.GOMAXPROCS(0))
		return w.Want(n)
	}
	mustCompare(t, plan)
	if !slices.Equal(slices.Compact(seen), plan.Procs) || runtime.GOMAXPROCS(0) != before {
		t.Errorf("GOMAXPROCS was %d, then %v, then %d", before, seen, runtime.GOMAXPROCS(0))
	}
}

func TestCountersAreForOneRun(t *testing.T) {
	c := mustCompare(t, tinyPlan(t, "spawn", gmp.DefaultPolicy))
	// One batch, and the task that spawns it.
	if got := c.Results[0].Cells[0].Counters.Spawned; got != 1001 {
		t.Errorf("spawned %v tasks in each run, want 1001", got)
	}
}

func TestEnvironmentDoesNotChooseThePolicy(t *testing.T) {
	t.Setenv("GMPPOLICY", "an error, if it were read")
	mustCompare(t, tinyPlan(t, "pingpong", gmp.DefaultPolicy))
	if os.Getenv("GMPPOLICY") == "" {
		t.Error("GMPPOLICY was not restored")
	}
}

func TestOnlyImpossibleCellsAreSkipped(t *testing.T) {
	var got []string
	for _, policy := range gmp.Policies() {
		for _, w := range workload.All() {
			if reasonToSkip(policy, w.Demand(w.Size)) != "" {
				got = append(got, policy.String()+"/"+w.Name)
			}
		}
	}
	slices.Sort(got)
	want := []string{
		"kernel-threads/forkjoin", "kernel-threads/skynet", "kernel-threads/sleepers",
		"kernel-threads/submit1", "kernel-threads/submit8", "user-threads/blocking",
	}
	if !slices.Equal(got, want) {
		t.Errorf("skipped %v, want %v", got, want)
	}
}

func TestEveryFormatCanBeReadBack(t *testing.T) {
	plan := tinyPlan(t, "pingpong", gmp.RunNext, gmp.KernelThreads)
	plan.Workloads[0].Demand = func(int) workload.Demand { return workload.Demand{LiveTasks: 1 << 20} }
	plan.Workloads[0].Describe = func(int) string { return "<needs & gets escaping>" }
	plan.Procs = []int{1, runtime.NumCPU() + 1}
	c := mustCompare(t, plan)
	written := func(write func(io.Writer) error) *bytes.Buffer {
		var out bytes.Buffer
		if err := write(&out); err != nil {
			t.Fatal(err)
		}
		return &out
	}

	text := written(func(w io.Writer) error { return WriteTables(w, c) }).String()
	for _, want := range []string{"* more processors than", "pingpong is skipped under kernel-threads: up to"} {
		if strings.Count(text, want) != 1 {
			t.Errorf("want %q once in:\n%s", want, text)
		}
	}

	var decoded Comparison
	if err := json.NewDecoder(written(func(w io.Writer) error { return WriteJSON(w, c) })).Decode(&decoded); err != nil {
		t.Fatal(err)
	}
	if again := written(func(w io.Writer) error { return WriteTables(w, &decoded) }).String(); again != text {
		t.Errorf("after a trip through JSON:\n%s\nwant:\n%s", again, text)
	}

	samples := 0
	for r := benchfmt.NewReader(written(c.WriteBenchstat), "output"); r.Scan(); samples++ {
		if _, ok := r.Result().(*benchfmt.Result); !ok {
			t.Errorf("benchstat would read %v", r.Result())
		}
	}
	if want := 2 * len(plan.Procs) * plan.Count; samples != want {
		t.Errorf("benchstat would read %d samples, want %d", samples, want)
	}

	var svg struct {
		Texts []string `xml:"text"`
	}
	if err := xml.NewDecoder(written(c.WriteSVG)).Decode(&svg); err != nil {
		t.Fatal(err)
	}
	for _, want := range []string{"pingpong: <needs & gets escaping>", "runnext, procs 1", "skipped"} {
		if !slices.Contains(svg.Texts, want) {
			t.Errorf("the chart lacks %q: %q", want, svg.Texts)
		}
	}
}

func TestWeighingSeesThePeakAndChecksTheCount(t *testing.T) {
	const size = 32 << 20
	program := func(atPeak func()) (int, error) {
		held := make([]byte, size)
		atPeak()
		runtime.KeepAlive(held)
		return 1, nil
	}
	if w, err := weighProgram(1, program); err != nil || w.Bytes < size/2 || w.Bytes > 2*size {
		t.Errorf("weighed %d bytes as %d, with error %v", size, w.Bytes, err)
	}
	if _, err := weighProgram(2, program); err == nil {
		t.Error("a wrong count passed")
	}
}

func TestDurationsHaveThreeDigits(t *testing.T) {
	for d, want := range map[time.Duration]string{
		0: "0", 42: "42ns", 1234: "1.23µs", 9999: "10.0µs", 999_600: "1.00ms", 500 * time.Second: "500s", time.Hour: "3600s",
	} {
		if got := formatDuration(d); got != want {
			t.Errorf("%dns is %q, want %q", d, got, want)
		}
	}
}
