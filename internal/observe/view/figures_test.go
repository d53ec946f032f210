package view

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/observe/view/specimen"
	"github.com/gmp/gmp/internal/sched"
)

// says checks that what is written has each line, however it is spaced.
func says(t *testing.T, write func(io.Writer) error, lines ...string) {
	t.Helper()
	whole := written(t, write)
	text := strings.Join(strings.Fields(whole), " ")
	for _, line := range lines {
		if !strings.Contains(text, line) {
			t.Errorf("no %q in\n%s", line, whole)
		}
	}
}

// An exported event has its times in microseconds.
type exported struct {
	Ph, Cat, Name string
	Ts, Dur       float64
	Args          map[string]any
}

// exports checks the Perfetto events of a category or a phase.
func exports(t *testing.T, v View, kind string, want ...string) {
	t.Helper()
	var got []string
	for _, e := range export(t, v) {
		if e.Cat == kind || e.Ph == kind {
			got = append(got, fmt.Sprint(e.Name, " ", time.Duration(e.Ts*1000+0.5), "+", time.Duration(e.Dur*1000+0.5)))
		}
	}
	if !slices.Equal(got, want) {
		t.Errorf("%s: exported %q, want %q", kind, got, want)
	}
}

func export(t *testing.T, v View) []exported {
	var file struct{ TraceEvents []exported }
	check(t, json.Unmarshal([]byte(written(t, v.WritePerfetto)), &file))
	return file.TraceEvents
}

func TestEachFigureOfAKnownTrace(t *testing.T) {
	v := View{Trace: specimen.Hog()}
	says(t, v.WriteSummary,
		"Utilisation 83.8% Tasks spawned 2 Switches 4 Migrations 1 Steals 1 Tasks stolen 1 Spills 0 Hand-offs 0 Preemptions 0 Throttles 0 Stalls 1",
		"P0 100.0% 0.0% 4 P1 67.5% 0.0% 2",
		"waits 4 p50 10ms p90 3.42s p99 3.42s max 3.42s",
		"sleeper 3.42s 100ms P0 hog 3.42s victim 2.59s 15ms P1 hog 2.58s main 10ms 0s P0 sleeper 10ms hog 5ms 15ms P0 main 5ms",
		"hog 3.5s 20ms P0 job-a → job-b 2.6s 0s P1 sleeper 480ms 3.52s P0 victim 100ms 2.6s P1",
		"Longest stalls task for at on hog 3s 20ms P0",
		"sleep @ main.nap main.go:7 1 90ms")
	exports(t, v, "running", "sleeper 0s+10ms", "main 10ms+10ms", "job-a 0s+2s", "job-b 2s+600ms", "victim 2.6s+100ms", "hog 20ms+3.5s", "sleeper 3.52s+480ms")
	exports(t, v, "stall", "stall 1.03s+0s", "hog 20ms+3s")
	exports(t, v, "timer", "timer 3.02s+0s")
}

func TestWindowDoesNotShortenAStallOrAWaitUnannounced(t *testing.T) {
	v := View{Trace: specimen.Hog(), Window: Window{From: 1500 * time.Millisecond, To: 2500 * time.Millisecond}}
	says(t, v.WriteSummary, "hog ≥2.48s 20ms P0", "victim 2.49s 15ms not yet hog 2.48s", "job-a → job-b 1s 1.5s P1")
	v.Window = Window{From: 2200 * time.Millisecond}
	says(t, v.WriteSummary, "hog 3s 20ms P0", "sleeper 3.42s 100ms P0 hog 3.42s", "job-b 400ms 2.2s P1")
}

func TestVersion1ClaimsOnlyWhatItKnows(t *testing.T) {
	says(t, View{Trace: sample()}.WriteSummary, "main 14µs–15µs 4µs P0", "leave out the time that a timer was overdue")

	var out bytes.Buffer
	g := &generator{Writer: trace.NewWriter(&out, trace.Info{Procs: 1})}
	for _, name := range []string{"first", "second", "last"} {
		g.Name(trace.Name{Subject: trace.TaskName, ID: 1, Text: name})
	}
	g.frame(trace.Event{Kind: trace.Run, Task: 1}, trace.Event{Kind: trace.End, Task: 1})
	check(t, g.Close())
	out.Bytes()[len("gmp trace\x00")] = 1
	says(t, View{Trace: must(trace.Read(&out))}.WriteSummary, "first … last 1ns 1ns P0")
}

func TestLongestHoldIsThatOfTheWholeHistory(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	var p processor
	var all []hold
	for now := int64(0); len(all) < 2000; now += random.Int64N(3) {
		h := hold{from: now, to: now + random.Int64N(1<<random.IntN(12))}
		all, now = append(all, h), h.to
		p.holds.add(h)
		since, want := max(now-random.Int64N(5000), 0), int64(0)
		for _, h := range all {
			want = max(want, h.to-max(h.from, since))
		}
		if got := p.longestHold(since, now).length(); got != want || len(p.holds) > 50 {
			t.Fatalf("from %d to %d: %d among %d, want %d", since, now, got, len(p.holds), want)
		}
	}
}

func TestGroupsAreNestedWithTheirSharesAndCPU(t *testing.T) {
	v := View{Trace: specimen.Tenants()}
	says(t, v.WriteSummary,
		"root 100 20.0% - 0s 0s 0.0% "+strings.Repeat("·", 24),
		"paid 300 60.0% - 450ms 450ms 50.0% "+strings.Repeat("█", 12)+strings.Repeat("·", 12),
		"paid/a 100 20.0% - 150ms 150ms 16.7%", "paid/b 200 40.0% - 300ms 300ms 33.3%",
		"free 100 20.0% MaxCPU 0.5, MaxProcs 1 750ms 450ms 50.0% "+strings.Repeat("▃", 12)+strings.Repeat("▆", 12),
		"are 0.75 cores high")
	cores := map[string]any{}
	for _, e := range export(t, v) {
		if e.Ph == "C" && (e.Ts == 300_000 || e.Ts == 900_000) {
			cores[fmt.Sprint(e.Name, "@", e.Ts/1000)] = e.Args["CPU"]
		}
	}
	const want = "map[free@300:0.25 free@900:0.5 paid/a@300:0.25 paid/a@900:0 paid/b@300:0.5 paid/b@900:0 paid@300:0.75 paid@900:0 root@300:0 root@900:0]"
	if got := fmt.Sprint(cores); got != want {
		t.Errorf("the counters are %s", got)
	}

	// The sample that covers this window comes after it.
	v.Window = Window{From: 702 * time.Millisecond, To: 706 * time.Millisecond}
	says(t, v.WriteSummary, "MaxProcs 1 4ms 2ms 100.0%")
}

func TestCPUThatIsBilledLateIsDrawnWhereItWasUsed(t *testing.T) {
	var out bytes.Buffer
	w := trace.NewWriter(&out, trace.Info{Procs: 1})
	w.Events([]trace.Event{
		{Kind: trace.Run, Task: 1, Arg: 1}, {Time: 300, Kind: trace.Handoff, Task: 1, Detail: trace.Overran},
		{Time: 600, Kind: trace.End, Task: 1}, {Time: 600, Kind: trace.Retire},
		{Time: 700, Kind: trace.Use, Aux: 1, Arg: 600, Task: 100}, {Time: 1200, Kind: trace.Resize, Arg: 1},
	})
	check(t, w.Close())
	says(t, View{Trace: must(trace.Read(&out))}.WriteSummary, "300ns 600ns 100.0% "+strings.Repeat("█", 12)+strings.Repeat("·", 12), "are 1 cores high")
}

func TestStackOpensAtTheUsersOwnCode(t *testing.T) {
	for _, user := range []trace.Position{{Function: "bank.TestNet.func1", File: "/home/bank/a.go"}, {Function: "a.com/net.(*T).F", File: "/go/src/a.com/net/a.go"}} {
		stack := []trace.Position{
			{Function: "internal/poll.(*FD).Read", File: "/go/src/internal/poll/fd.go"}, {Function: "net.(*conn).Read", File: "net/net.go"}, user,
		}
		if got := usersFrame(stack); got != 2 {
			t.Errorf("frame %d of %v", got, stack)
		}
	}
}

func TestGroupsPastTheLimitAreCountedInTheirAncestor(t *testing.T) {
	var out bytes.Buffer
	g := &generator{Writer: trace.NewWriter(&out, trace.Info{Procs: 1}), now: 10}
	g.Name(trace.Name{Subject: trace.GroupName, ID: 1, Text: "tier"})
	g.frame(trace.Event{Kind: trace.Share, Aux: 1, Arg: 100})
	for id := uint32(2); id < 2*maxGroups; id += 2 { // a tenant, and a group within it
		g.frame(trace.Event{Kind: trace.Share, Aux: id, Task: 1, Arg: 100}, trace.Event{Kind: trace.Share, Aux: id + 1, Task: uint64(id), Arg: 100},
			trace.Event{Kind: trace.Use, Aux: id + 1, Task: 1, Arg: 1})
	}
	g.frame(trace.Event{Kind: trace.Share, Aux: 1, Arg: 7})
	check(t, g.Close())
	says(t, View{Trace: must(trace.Read(&out))}.WriteSummary, "tier 7* 100.0% - 0s 499ns 100.0%", "(other groups) - - - 0s 249ns 49.9%")
}

func TestFailureIsToldInText(t *testing.T) {
	const refund = "refund" + specimen.Markup + " (task 3)"
	v := View{Trace: specimen.Deadlock()}
	says(t, v.WriteSummary,
		"from 0s to 2s of virtual time",
		"TestTransfer: deadlock every task is blocked "+specimen.Markup+`\x1b[2J Each waits for the next: pay (task 2) → `+refund+" → pay (task 2)",
		"1. pay (task 2) goes on to lock a.mu (at 2s of virtual time) bank.transfer bank.go:11 from.mu.Lock()",
		"pay (task 2) is blocked at “lock b.mu”, and waits for "+refund+" bank.transfer bank.go:12 to.mu.Lock() bank.run gone.go:3 holds a.mu",
		"Tasks spawned 3 Switches 6 Switches from a task that could go on 1",
		"db"+specimen.Markup+" replica 1 64 1")
	exports(t, v, "verdict", "TestTransfer: deadlock 2.000000012s+0s")
	exports(t, v, "b", "client → db"+specimen.Markup+" 0s+0s", "db"+specimen.Markup+" → client 1.99s+0s")
	exports(t, v, "e", "client → db"+specimen.Markup+" 30ms+0s", "db"+specimen.Markup+" → client 2s+0s")
	says(t, v.WritePerfetto, "virtual time")

	v.Lang = Chinese
	says(t, v.WriteSummary, "TestTransfer：死锁", "pay (任务 2) 阻塞于加锁（b.mu）", "休眠 1")
}

func TestExploredTraceHasNoneOfTheSchedulersReasonsOrTimes(t *testing.T) {
	v := View{Trace: specimen.Deadlock()}
	var text strings.Builder
	text.WriteString(written(t, v.WriteSummary))
	for _, step := range regexp.MustCompile(`(?m)^ *\d+\. .*`).FindAllString(written(t, v.WriteStory), -1) {
		text.WriteString(step)
	}
	fmt.Fprint(&text, export(t, v))
	untrue := regexp.MustCompile(`(?i)queue|processor|machine|its turn|group's turn|slice|utilisation|\b[PM]0\b|\dns\b`)
	if found := untrue.FindAllString(text.String(), -1); found != nil || !strings.Contains(text.String(), "The explorer runs pay") {
		t.Errorf("%q in\n%s", found, &text)
	}
}

func TestEveryOperationHasAChineseName(t *testing.T) {
	for _, operation := range sched.StepperTraceInfo().Reasons {
		if Chinese.operation(operation) == operation {
			t.Errorf("%q has none", operation)
		}
	}
	says(t, View{Trace: sample(), Lang: Chinese}.WriteSummary, "通道接收 @ main.consume")
}

// FuzzOutcome gives every writer an outcome that need not agree with its events.
func FuzzOutcome(f *testing.F) {
	f.Add(must(json.Marshal(specimen.Deadlock().Outcome)))
	f.Add([]byte(`{"at":-5,"cycle":[9],"tasks":[{"waitsFor":[0,8]}],"story":[{"time":-1,"for":-1}],"messages":[{"sent":9,"arrived":-1}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		v := View{Trace: specimen.Deadlock()}
		v.Trace.Outcome = new(trace.Outcome)
		if json.Unmarshal(data, v.Trace.Outcome) != nil {
			return
		}
		check(t, v.WritePage(io.Discard))
		export(t, v)
		if text := written(t, v.WriteSummary); strings.Contains(text, "\x1b") {
			t.Errorf("an escape in %q", text)
		}
	})
}
