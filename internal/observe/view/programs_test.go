package view

import (
	"bytes"
	"context"
	"log/slog"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/rig"
)

// These run real programs. Each figure must lie between the program's own readings of the
// clock, before and after, which holds however slow the machine is.

// A liveTrace can be read while it is written.
type liveTrace struct {
	mu   sync.Mutex
	data []byte
}

func (l *liveTrace) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.data = append(l.data, p...)
	return len(p), nil
}

func (l *liveTrace) has(kind trace.Kind) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	f, err := trace.Read(bytes.NewReader(l.data))
	return err == nil && slices.ContainsFunc(slices.Collect(f.Events), func(e trace.Event) bool { return e.Kind == kind })
}

// traceAlone runs main on one processor, which is never handed off, and calls meanwhile.
func traceAlone(t *testing.T, stallAfter time.Duration, main func(), meanwhile func(*liveTrace)) View {
	rt := sched.New(sched.Config{
		Policy: sched.Policy{LocalQueues: true}, Procs: 1, QueueSize: 8, MaxMachines: sched.DefaultMaxMachines,
		StallAfter: stallAfter, Logger: slog.New(slog.DiscardHandler),
	})
	var out liveTrace
	tracer := must(rt.StartTrace(&out))
	check(t, rt.Root().Start(nil, main, false))
	meanwhile(&out)
	<-rt.Close()
	check(t, tracer.Stop())
	return View{Trace: must(trace.Read(bytes.NewReader(out.data)))}
}

func tallyOf(t *testing.T, v View) *tally {
	r := newReplay(v.Trace)
	check(t, r.play(v, indifferent{}))
	return r.tally
}

func compute(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
	}
}

func between(t *testing.T, what string, got int64, least, most time.Duration) {
	t.Helper()
	if d := time.Duration(got); d < least || d > most {
		t.Errorf("%s is %v, want %v to %v", what, d, least, most)
	}
}

func TestStallLastsUntilItsSchedulingPoint(t *testing.T) {
	const threshold, beyond, afterwards = 10 * time.Millisecond, 30 * time.Millisecond, 30 * time.Millisecond
	var reported, over atomic.Bool
	var untilOver time.Duration
	start := time.Now()
	v := traceAlone(t, threshold, func() {
		for !reported.Load() {
		}
		compute(beyond)
		for !over.Load() {
			gmp.Checkpoint() // which finds nothing else to run
		}
		untilOver = time.Since(start)
		for time.Since(start) < untilOver+afterwards {
			gmp.Checkpoint()
		}
	}, func(out *liveTrace) {
		rig.Eventually(t, "it stalls", func() bool { return out.has(trace.Stall) })
		reported.Store(true)
		rig.Eventually(t, "the stall is over", func() bool { return out.has(trace.Unstall) })
		over.Store(true)
	})
	first := slices.MinFunc(tallyOf(t, v).stalls, func(a, b episode) int { return int(a.at - b.at) })
	between(t, "the stall", first.length, threshold+beyond, untilOver)
}

func TestWaitBeginsAtTheDeadlineAndNamesItsHolder(t *testing.T) {
	const nap, hogging = 5 * time.Millisecond, 60 * time.Millisecond
	for name, wait := range map[string]func(then func()){
		"Sleep":     func(then func()) { gmp.Sleep(nap); then() },
		"After":     func(then func()) { gmp.After(nap).Recv(); then() },
		"AfterFunc": func(then func()) { gmp.AfterFunc(nap, then) },
	} {
		t.Run(name, func(t *testing.T) {
			var asked, hogged, woke time.Time
			done := make(chan struct{})
			v := traceAlone(t, -1, func() {
				var waiting bool
				gmp.Go(func() {
					gmp.SetName("hog")
					for !waiting {
						gmp.Yield()
					}
					hogged = time.Now()
					compute(hogging)
				})
				gmp.NoYield(func() {
					asked, waiting = time.Now(), true
					wait(func() {
						gmp.SetName("sleeper")
						woke = time.Now()
						close(done)
					})
				})
			}, func(*liveTrace) { <-done })
			if woke.Before(hogged) || hogged.IsZero() {
				t.Skip("the machine was so slow that the timer came before the hog")
			}
			waits := tallyOf(t, v).waits
			i := slices.IndexFunc(waits, func(e episode) bool { return e.name() == "sleeper" && e.behind.alias.name == "hog" })
			if i < 0 {
				t.Fatalf("no wait behind the hog in\n%s", written(t, v.WriteSummary))
			}
			between(t, "the wait", waits[i].length, hogging-nap, woke.Sub(asked)-nap)
			between(t, "the hold", waits[i].behind.length(), 1, time.Duration(waits[i].length))
		})
	}
}

func TestWorkStaysWithTheNameThatItWasDoneUnder(t *testing.T) {
	const work = 10 * time.Millisecond
	names := []string{"parse", "render", "send"}
	start := time.Now()
	v := traceAlone(t, -1, func() {
		for _, name := range names {
			gmp.SetName(name)
			gmp.SetName(name) // which changes nothing
			compute(work)
		}
	}, func(*liveTrace) {})
	others := time.Since(start) - 2*work
	ran := map[string]int64{}
	for _, e := range export(t, v) {
		if e.Cat == "running" {
			ran[e.Name] += int64(math.Round(e.Dur * 1000))
		}
	}
	for _, name := range names {
		between(t, name, ran[name], work, others)
	}
}

func TestGroupsAgreeWithTheirOwnAccounts(t *testing.T) {
	rt := must(gmp.New(gmp.Config{Procs: 2, StallAfter: -1}))
	work := func(g *gmp.Group) {
		check(t, g.Run(context.Background(), func() error { compute(15 * time.Millisecond); return nil }))
	}
	paid := must(rt.NewGroup(gmp.GroupConfig{Name: "paid", Weight: 300, MaxProcs: 1}))
	var out bytes.Buffer
	stop := must(rt.StartTrace(&out))
	a, b := must(paid.NewGroup(gmp.GroupConfig{Name: "a", Preempt: true})), must(paid.NewGroup(gmp.GroupConfig{Name: "b"}))
	check(t, b.SetConfig(gmp.GroupConfig{Weight: 200, MaxCPU: 1.5}))
	work(a)
	a.Close()
	work(b)
	work(b)
	check(t, rt.Shutdown(context.Background()))
	check(t, stop())

	v := View{Trace: must(trace.Read(&out))}
	says(t, v.WriteSummary, "paid 300 75.0% MaxProcs 1", "paid/a 100 25.0% -", "paid/b 200* 50.0% MaxCPU 1.5")
	r := newReplay(v.Trace)
	check(t, r.play(v, indifferent{}))
	groups := map[string]*gmp.Group{"paid": paid, "paid/a": a, "paid/b": b}
	for _, line := range r.tree.lines()[2:] { // after the whole, and the root group
		name := r.group(line.node.id)
		if want := groups[name].Stats().CPUTime; want == 0 || math.Abs(line.cpu-float64(want)) > 1 {
			t.Errorf("%s has %v of CPU time, want %v", name, time.Duration(line.cpu), want)
		}
	}
}

// A failingTest is expected to.
type failingTest struct{ testing.TB }

func (failingTest) Fatalf(string, ...any) {}

func TestExploredDeadlockIsShownAsItIs(t *testing.T) {
	name := filepath.Join(t.TempDir(), "bug.trace")
	gmptest.Explore(failingTest{t}, func(*gmptest.T) {
		var mu gmp.Mutex
		gmp.SetName("main")
		gmp.Sleep(time.Hour)
		mu.Lock() // the first time
		mu.Lock() // the second time
	}, gmptest.Trace(name))
	v := View{Trace: must(trace.Read(bytes.NewReader(must(os.ReadFile(name)))))}
	says(t, v.WriteSummary, t.Name()+": deadlock", "to 1h0m0s of virtual time", "Tasks spawned 1")
	r := newReplay(v.Trace)
	check(t, r.play(v, indifferent{}))
	e := v.summarize(r).Ending
	if len(e.Tasks) != 1 || len(e.Tasks[0].Holds) != 1 || !slices.Equal(e.Tasks[0].WaitsFor, []int{0}) {
		t.Fatalf("the tasks are %+v", e.Tasks)
	}
	task := e.Tasks[0]
	for at, want := range map[place]string{task.Holds[0].Where: "first time", task.Stack[task.Frame]: "second time"} {
		if got := e.Sources[at.File][at.Line]; !strings.HasSuffix(got, want) {
			t.Errorf("%s is %q, want the %s", at.Label, got, want)
		}
	}
}
