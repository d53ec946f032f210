// Package specimen has traces whose true figures are known, for the tests of the view.
package specimen

import (
	"bytes"
	"fmt"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

const ms = int64(time.Millisecond)

// The reasons to park.
const (
	lock = iota
	sleep
)

// A script is a trace in the making.
type script struct {
	*trace.Writer
	out bytes.Buffer
}

func newScript(policy string, procs int) *script {
	s := new(script)
	s.Writer = trace.NewWriter(&s.out, trace.Info{
		Policy: policy, Procs: procs, Engine: "fast", GoVersion: "go1.26.0", Reasons: []string{lock: "lock", sleep: "sleep"},
	})
	s.names(trace.GroupName, 0, "root")
	return s
}

// names numbers them from first.
func (s *script) names(subject trace.Subject, first uint64, names ...string) {
	for i, name := range names {
		s.Name(trace.Name{Subject: subject, ID: first + uint64(i), Text: name})
	}
}

func (s *script) at(time int64, proc int16, events ...trace.Event) {
	for i := range events {
		events[i].Time, events[i].Proc = time, proc
	}
	s.Events(events)
}

func (s *script) file() *trace.File {
	s.Close()
	f, err := trace.Read(&s.out)
	if err != nil {
		panic(err)
	}
	return f
}

// Hog lasts 4 s, on two processors.
//
// On P0, sleeper parks at 10 ms until 100 ms, and main queues victim and ends at 20 ms. Then hog stalls for 3 s,
// and runs for 500 ms more. So sleeper's timer fires at 3.02 s, and it runs at 3.52 s.
// On P1, one task is job-a for 2 s and job-b for 600 ms, and then victim is stolen and run.
func Hog() *trace.File {
	const main, sleeper, hog, victim, worker = 1, 2, 3, 4, 5
	s := newScript("default", 2)
	s.names(trace.TaskName, main, "main", "sleeper", "hog", "victim", "job-a")
	s.names(trace.LaterName, 1, "job-b")
	s.names(trace.SiteName, 1, "main.nap /src/main.go:7")
	s.at(0, 0, trace.Event{Kind: trace.Run, Task: sleeper}, trace.Event{Kind: trace.Move, Task: main})
	s.at(0, 1, trace.Event{Kind: trace.Run, Task: worker, Aux: 1})
	s.at(10*ms, 0, trace.Event{Kind: trace.Park, Task: sleeper, Detail: sleep, Aux: 1}, trace.Event{Kind: trace.Run, Task: main})
	s.at(15*ms, 0, trace.Event{Kind: trace.Spawn, Task: hog, Arg: main}, trace.Event{Kind: trace.Spawn, Task: victim, Arg: main})
	s.at(20*ms, 0, trace.Event{Kind: trace.End, Task: main}, trace.Event{Kind: trace.Run, Task: hog})
	s.at(1030*ms, 0, trace.Event{Kind: trace.Stall, Task: hog, Arg: uint64(1010 * ms)})
	s.at(2000*ms, 1, trace.Event{Kind: trace.Rename, Task: worker, Arg: 1})
	s.at(2600*ms, 1, trace.Event{Kind: trace.End, Task: worker}, trace.Event{Kind: trace.Steal, Task: 1, Arg: 1},
		trace.Event{Kind: trace.Move, Task: victim}, trace.Event{Kind: trace.Run, Task: victim, Aux: 1})
	s.at(2700*ms, 1, trace.Event{Kind: trace.End, Task: victim}, trace.Event{Kind: trace.Sleep, Aux: 1})
	s.at(3020*ms, 0, trace.Event{Kind: trace.Due, Arg: uint64(2920 * ms)}, trace.Event{Kind: trace.Timer, Task: sleeper})
	s.at(3021*ms, 0, trace.Event{Kind: trace.Unstall})
	s.at(3520*ms, 0, trace.Event{Kind: trace.End, Task: hog}, trace.Event{Kind: trace.Run, Task: sleeper})
	s.at(4000*ms, 0, trace.Event{Kind: trace.End, Task: sleeper})
	return s.file()
}

// Tenants lasts 1.2 s, on one processor. For the first half paid/a and paid/b have 25% and 50% of a core, and free 25%.
// For the second, free has half a core, though it holds the processor throughout.
func Tenants() *trace.File {
	const paid, a, b, free = 1, 2, 3, 4
	s := newScript("default", 1)
	s.names(trace.GroupName, paid, "paid", "paid/a", "paid/b", "free")
	s.at(0, trace.Outside, trace.Event{Kind: trace.Share, Arg: 100},
		trace.Event{Kind: trace.Share, Aux: a, Task: paid, Arg: 100}, trace.Event{Kind: trace.Share, Aux: paid, Arg: 300},
		trace.Event{Kind: trace.Share, Aux: b, Task: paid, Arg: 200},
		trace.Event{Kind: trace.Share, Aux: free, Arg: 100}, trace.Event{Kind: trace.Cap, Aux: free, Arg: 500_000, Task: 1})
	const turn = 10 * ms
	task := uint64(0)
	run := func(group uint32, from, length, cpu, sampled int64) {
		task++
		s.at(from, 0, trace.Event{Kind: trace.Run, Task: task, Arg: uint64(group)})
		s.at(from+length, 0, trace.Event{Kind: trace.End, Task: task})
		s.at(sampled, trace.Outside, trace.Event{Kind: trace.Use, Aux: group, Arg: uint64(cpu), Task: uint64(turn)})
	}
	for t := int64(0); t < 600*ms; t += turn {
		run(a, t, turn/4, turn/4, t+turn)
		run(b, t+turn/4, turn/2, turn/2, t+turn)
		run(free, t+3*turn/4, turn/4, turn/4, t+turn)
	}
	for t := 600 * ms; t < 1200*ms; t += turn {
		run(free, t, turn, turn/2, t+turn)
	}
	return s.file()
}

// LongName is that of the task that runs in [Crowd].
var LongName = "GET /api/v2/" + strings.Repeat("tenants-and-exports/", 12) + "end"

// Crowd has one task that queues 1,200 others, worker-1 and so on, a microsecond apart.
func Crowd(procs int) *trace.File {
	s := newScript("default", procs)
	s.names(trace.TaskName, 1, LongName)
	s.at(0, 0, trace.Event{Kind: trace.Run, Task: 1})
	for n := range uint64(1200) {
		s.names(trace.TaskName, n+2, fmt.Sprint("worker-", n+1))
		s.at(int64(n+1)*1000, 0, trace.Event{Kind: trace.Spawn, Task: n + 2, Arg: 1})
	}
	return s.file()
}

// Markup is in all the text of [Deadlock] that a user could choose.
const Markup = "</script><i>读"

// Deadlock is of a test in which, after 2 s of virtual time, tasks 2 and 3 each want the other's lock, and task 1 wants one too.
func Deadlock() *trace.File {
	const file, now = "/src/bank/bank.go", 2000 * ms
	s := newScript(trace.Explored, 1)
	s.names(trace.TaskName, 1, "TestTransfer", "pay", "refund"+Markup)
	s.names(trace.SiteName, 1, "bank.transfer "+file+":12")
	s.at(0, 0, trace.Event{Kind: trace.Acquire})
	for i, e := range []trace.Event{{Kind: trace.Spawn, Task: 1}, {Kind: trace.Run, Task: 1}, {Kind: trace.Park, Task: 1, Detail: sleep}} {
		s.at(int64(i+1), 0, e)
	}
	for i, e := range []trace.Event{
		{Kind: trace.Timer, Task: 1}, {Kind: trace.Run, Task: 1},
		{Kind: trace.Spawn, Task: 2, Arg: 1}, {Kind: trace.Spawn, Task: 3, Arg: 1}, {Kind: trace.Yield, Task: 1},
		{Kind: trace.Run, Task: 2}, {Kind: trace.Preempt, Task: 2},
		{Kind: trace.Run, Task: 3}, {Kind: trace.Park, Task: 3, Aux: 1},
		{Kind: trace.Run, Task: 1}, {Kind: trace.Park, Task: 1, Aux: 1},
		{Kind: trace.Run, Task: 2}, {Kind: trace.Park, Task: 2, Aux: 1},
	} {
		s.at(now+int64(i), 0, e)
	}
	line := func(n int) trace.Position {
		return trace.Position{Function: "example.com/bank.transfer", File: file, Line: n}
	}
	blocked := func(id uint64, wants, has string, holder uint64) trace.TaskAtEnd {
		t := trace.TaskAtEnd{
			ID: id, Function: "bank.transfer", State: "blocked", Reason: "lock", Objects: []string{wants}, WaitsFor: []uint64{holder},
			Stack: []trace.Position{line(12), {Function: "bank.run", File: "/src/gone.go", Line: 3}},
		}
		if has != "" {
			t.Holds, t.Started = []trace.Hold{{Object: has, Since: line(11)}}, trace.Position{File: "/src/bank/bank_test.go", Line: 20}
		}
		return t
	}
	s.Outcome(trace.Outcome{
		Test: "TestTransfer", Verdict: "deadlock", Message: "every task is blocked\n\t" + Markup + "\x1b[2J", At: now + 12,
		Replay: "gmp test -run TestTransfer --replay " + strings.Repeat("a1b2c3", 10),
		Tasks:  []trace.TaskAtEnd{blocked(1, "a.mu", "", 2), blocked(2, "b.mu", "a.mu", 3), blocked(3, "a.mu", "b.mu", 2)},
		Cycle:  []uint64{2, 3},
		Story: []trace.Episode{
			{Time: now + 5, Task: 2, Kind: "step", Reason: "lock", Object: "a.mu", Where: line(11)},
			{Time: now + 6, Task: 2, Kind: "switch", Reason: "lock", Object: "b.mu", Where: line(12), Next: 3},
			{Time: now + 8, Task: 3, Kind: "block", Reason: "lock", Object: "a.mu", Where: line(12)},
		},
		Messages: []trace.Message{
			{From: "client", To: "db" + Markup, Bytes: 120, Sent: 0, Arrived: 30 * ms},
			{From: "db" + Markup, To: "replica", Bytes: 64, Sent: 30 * ms},
			{From: "db" + Markup, To: "client", Bytes: 8, Sent: 1990 * ms, Arrived: now},
		},
		Sources: map[string]map[int]string{file: {
			10: "func transfer(from, to *Account) { // " + Markup, 11: "\tfrom.mu.Lock()", 12: "\tto.mu.Lock()", 13: "\tto.balance++",
		}},
	})
	return s.file()
}
