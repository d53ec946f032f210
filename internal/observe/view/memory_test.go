package view

import (
	"bytes"
	"fmt"
	"io"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

// A generator writes a trace whose events are a nanosecond apart.
type generator struct {
	*trace.Writer
	now int64
}

func (g *generator) frame(events ...trace.Event) {
	for i := range events {
		g.now++
		events[i].Time = g.now
	}
	g.Events(events)
}

func liveHeap() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// A heapGauge weighs the heap at each resize, which a generated trace ends with.
type heapGauge struct {
	indifferent
	live int64
}

func (g *heapGauge) stepped(s step) {
	if s.phrase == resizes {
		g.live = liveHeap()
	}
}

func TestMemoryDoesNotGrowWithTheTrace(t *testing.T) {
	const limit = 4 << 20 // each trace takes more, if any one thing is kept for each of its rounds
	switches := slices.Repeat([]trace.Event{{Kind: trace.Yield, Task: 1}, {Kind: trace.Run, Task: 1}}, 1000)
	padding := strings.Repeat("x", 400)
	for _, c := range []struct {
		name   string
		rounds uint64
		round  func(g *generator, n uint64)
	}{
		{"waits", 450, func(g *generator, _ uint64) { g.frame(switches...) }},
		{"small frames", 250_000, func(g *generator, n uint64) { g.frame(trace.Event{Kind: trace.Spill, Proc: int16(n % 4)}) }},
		{"names", 8000, func(g *generator, n uint64) {
			g.Name(trace.Name{Subject: trace.TaskName, ID: n, Text: fmt.Sprint(n, padding)})
			g.Name(trace.Name{Subject: trace.GroupName, ID: n, Text: fmt.Sprint(n, padding)})
			g.frame(trace.Event{Kind: trace.Spawn, Task: n, Aux: uint32(n)}, trace.Event{Kind: trace.End, Task: n})
		}},
		{"ends that were dropped", 20_000, func(g *generator, n uint64) {
			g.frame(trace.Event{Kind: trace.Spawn, Task: 2 * n}, trace.Event{Kind: trace.Park, Task: 2*n + 1}, trace.Event{Kind: trace.Lost, Arg: 9})
		}},
	} {
		t.Run(c.name, func(t *testing.T) {
			file := must(os.Create(filepath.Join(t.TempDir(), "trace")))
			defer file.Close()
			g := &generator{Writer: trace.NewWriter(file, trace.Info{Procs: 4})}
			for n := range c.rounds {
				c.round(g, n)
			}
			g.frame(trace.Event{Kind: trace.Resize, Arg: 4})
			check(t, g.Close())
			must(file.Seek(0, io.SeekStart))

			before := liveHeap()
			f := must(trace.Open(file))
			defer f.Close()
			var gauge heapGauge
			check(t, newReplay(f).play(View{Trace: f}, &gauge))
			if grown := gauge.live - before; gauge.live == 0 || grown > limit {
				t.Errorf("the heap grew by %d bytes over %d events", grown, f.Len)
			}
		})
	}
}

func TestHistogramReadsAsTheSortedListDoes(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	all := []int64{0, 999, 1000, 1004, 1005, 9994, 9995, 10_000, 10_049, 10_050}
	for range 500 {
		all = append(all, random.Int64N(1<<random.IntN(61)))
	}
	var h histogram
	for _, ns := range all {
		h.add(ns)
	}
	slices.Sort(all)
	for rank, ns := range all {
		unit := time.Duration(math.Pow10(max(len(decimal(ns))-3, 0)))
		if got, want := brief(h.at(int64(rank))), time.Duration(ns).Round(unit).String(); got != want {
			t.Errorf("%d ns reads %s, want %s", ns, got, want)
		}
	}
}

func TestNamesakesAreToldApartByTheirWholeName(t *testing.T) {
	n := namesakes{named: trace.NewTable()}
	defer n.named.Close()
	long := strings.Repeat("x", 4000)
	var got []int
	for _, name := range []string{"", "a", long + "a", long + "b", "a", long + "a", ""} {
		got = append(got, n.add(name))
	}
	if want := []int{1, 1, 1, 1, 2, 2, 2}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

// A sweeper records a page, and has its replay sweep after every event, or never.
type sweeper struct {
	*recording
	replay  *replay
	sweepAt int
}

func (s sweeper) stepped(st step) {
	s.replay.shelf.sweepAt = s.sweepAt
	s.recording.stepped(st)
}

func TestShelvingChangesNothingThatIsShown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var out bytes.Buffer
	g := &generator{Writer: trace.NewWriter(&out, trace.Info{Procs: 2})}
	for id := range uint64(50) {
		g.Name(trace.Name{Subject: trace.TaskName, ID: id, Text: fmt.Sprint("task", id%7)})
	}
	for range 5000 {
		g.frame(trace.Event{
			Kind: trace.Kind(random.IntN(int(trace.Use)) + 1), Proc: int16(random.IntN(3) - 1),
			Task: random.Uint64N(100), Arg: random.Uint64N(4), Aux: random.Uint32N(4), Detail: uint8(random.IntN(5)),
		})
	}
	check(t, g.Close())
	v := View{Trace: must(trace.Read(&out))}
	show := func(sweepAt int) (summary, string, int) {
		r := newReplay(v.Trace)
		page := &recording{textRefs: map[string]int64{}}
		check(t, r.play(v, sweeper{page, r, sweepAt}))
		_, packed := page.pack()
		return v.summarize(r), packed, len(r.tasks)
	}
	want, wantPage, all := show(math.MaxInt)
	got, gotPage, inMemory := show(0)
	if !reflect.DeepEqual(got, want) || gotPage != wantPage || inMemory >= all {
		t.Errorf("with %d tasks of %d in memory, the page or the summary differs:\n%v\n%v", inMemory, all, got, want)
	}
}

func TestWindowOpensWithItsShelvedTasks(t *testing.T) {
	const tasks = 2 * minSweep
	var out bytes.Buffer
	g := &generator{Writer: trace.NewWriter(&out, trace.Info{Procs: 1})}
	for id := range uint64(tasks) {
		g.frame(trace.Event{Kind: trace.Park, Task: id}, trace.Event{Kind: trace.Lost, Arg: 1})
	}
	g.frame(trace.Event{Kind: trace.Spill})
	check(t, g.Close())
	v := View{Trace: must(trace.Read(&out)), Window: Window{From: time.Duration(g.now)}}
	page := &recording{textRefs: map[string]int64{}}
	check(t, newReplay(v.Trace).play(v, page))
	if n := page.tasks.name.Len; n != tasks {
		t.Errorf("the page has %d parked tasks, want %d", n, tasks)
	}
}
