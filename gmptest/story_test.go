package gmptest_test

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
	"github.com/gmp/gmp/internal/observe/trace"
)

// inOrder matches lines that begin with each of the given texts in turn, with any others between.
func inOrder(beginnings ...string) string {
	for i, text := range beginnings {
		beginnings[i] = `\n *` + regexp.QuoteMeta(text)
	}
	return "(?s)" + strings.Join(beginnings, ".*")
}

type purse struct{ mu gmp.Mutex }

func pay(from, to *purse) {
	from.mu.Lock()
	defer from.mu.Unlock()
	to.mu.Lock()
	defer to.mu.Unlock()
}

func payEachOther(*gmptest.T) {
	a, b := new(purse), new(purse)
	gmp.Go(func() { pay(a, b) })
	pay(b, a)
}

func TestObjectsThatTheSourceConfusesAreNumbered(t *testing.T) {
	t.Parallel()
	explore(t, payEachOther).want("deadlock", inOrder(
		"task 1 (payEachOther)", "locks mu#1 (here: from.mu)", "is preempted before it can lock mu#2 (here: to.mu)",
		"task 2 (payEachOther.func, started at story_test.go:", "locks mu#2 (here: from.mu)", "waits to lock mu#1 (here: to.mu)",
		"mu#1 and mu#2 are different objects.",
		"The cycle: task 1 (payEachOther) -> mu#2 -> task 2 (payEachOther.func) -> mu#1 -> task 1",
	), `held by task 1 .*\n +pay +story_test.go:\d+ +to.mu.Lock\(\)\n +payEachOther.func +story_test.go:\d+ +gmp.Go`)
}

func TestLineWithTwoReadingsNamesNothing(t *testing.T) {
	t.Parallel()
	explore(t, func(*gmptest.T) {
		a, b := gmp.NewChan[int](1), gmp.NewChan[int](0)
		func() { a.Send(1); b.Send(2) }()
	}).want("deadlock", "is blocked: send on chan 2 at")
}

func TestStoryLeavesOutWhatDoesNotMatter(t *testing.T) {
	t.Parallel()
	r := explore(t, func(t *gmptest.T) {
		var mu, unrelated gmp.Mutex
		total, rounds := 0, 0
		add := func() {
			for range 10 {
				unrelated.Lock()
				rounds++
				unrelated.Unlock()
			}
			mu.Lock()
			seen := total
			mu.Unlock()
			mu.Lock() // to write
			total = seen + 1
			mu.Unlock()
		}
		together(add, add)
		equal(t, "the total", total, 2)
	}).want("failed", "with 1 preemption", `is preempted before it can (lock mu .*// to write|unlock mu)`,
		inOrder("is preempted", "task", "locks and unlocks mu", "task 1", "fails the test"),
		`fails the test +story_test.go:\d+ +equal\(t, "the total", total, 2\)`)
	if strings.Contains(r.text, "unrelated") {
		t.Errorf("it tells of a lock that has no part in the failure:\n%s", r.text)
	}
}

func TestStoryNamesTheCasesOfASelectAndGroupsTasksThatAreAlike(t *testing.T) {
	t.Parallel()
	explore(t, func(t *gmptest.T) {
		ctx, cancel := t.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		answers := gmp.NewChan[int](0)
		for range 6 {
			gmp.Go(func() {
				gmp.Sleep(time.Hour)
				answers.Send(42)
			})
		}
		gmp.Select(answers.RecvCase(nil, nil), gmp.DoneCase(ctx))
	}).want("leaked tasks", inOrder("(1m0s later)", "wakes, and selects ctx.Done()", "returns", "(59m0s later)", "waits to send on answers"),
		`tasks 2, 3, 4, 5 and 2 more \(.*\) are blocked: send on answers at`)
}

func ringForEver() { gmp.Select() }

func TestTimersTaskIsNamedByWhereItWasSet(t *testing.T) {
	t.Parallel()
	explore(t, func(*gmptest.T) {
		gmp.AfterFunc(time.Second, ringForEver)
		gmp.Sleep(time.Minute)
	}).want("leaked tasks", `task 2 \(ringForEver, from a timer set at story_test.go:\d+\) is blocked: select at`)
}

func outcomeOf(t *testing.T, verdict string, f func(*gmptest.T)) (*trace.Outcome, []trace.Event, *recorder) {
	name := filepath.Join(t.TempDir(), "bug.trace")
	r := explore(t, f, gmptest.Trace(name)).want(verdict)
	file, err := os.Open(name)
	check(t, err)
	defer file.Close()
	got, err := trace.Read(file)
	check(t, err)
	if got.Outcome == nil {
		t.Fatal("the trace has no outcome")
	}
	return got.Outcome, slices.Collect(got.Events), r
}

func TestTraceHasWhatTheReportSays(t *testing.T) {
	t.Parallel()
	o, events, r := outcomeOf(t, "deadlock", payEachOther)
	equal(t, "the verdict", o.Test+": "+o.Verdict+": "+o.Message, t.Name()+": deadlock: no task can run, and no timer is set")
	equal(t, "the command", o.Replay, r.find(`(GMPREPLAY=.*)`))
	if !slices.Equal(o.Cycle, []uint64{1, 2}) || len(o.Tasks) != 2 {
		t.Fatalf("the cycle is %v, of %+v", o.Cycle, o.Tasks)
	}
	line := func(p trace.Position) string { return strings.TrimSpace(o.Sources[p.File][p.Line]) }
	second := o.Tasks[1]
	equal(t, "its state", second.State+" "+second.Reason+" "+second.Objects[0]+", holding "+second.Holds[0].Object, "blocked lock mu#1, holding mu#2")
	equal(t, "whom it waits for", second.WaitsFor[0], 1)
	equal(t, "its lines", line(second.Started)+line(second.Holds[0].Since)+line(second.Stack[0]), "gmp.Go(func() { pay(a, b) })from.mu.Lock()to.mu.Lock()")
	at := func(kind trace.Kind) trace.Event {
		return events[slices.IndexFunc(events, func(e trace.Event) bool { return e.Kind == kind })]
	}
	switched := o.Story[slices.IndexFunc(o.Story, func(e trace.Episode) bool { return e.Kind == "switch" })]
	if switched.Task != 1 || switched.Next != 2 || switched.Time < at(trace.Run).Time || switched.Time > at(trace.Preempt).Time {
		t.Errorf("the switch is %+v, among %+v", switched, events)
	}
}

func TestTraceHasTheFailuresOwnMessageAndTime(t *testing.T) {
	t.Parallel()
	o, _, _ := outcomeOf(t, "failed", func(t *gmptest.T) {
		t.Log("before")
		gmp.Sleep(time.Hour)
		t.Error("the cause")
		gmp.Sleep(time.Hour)
		t.Error("after")
	})
	if !strings.HasSuffix(o.Message, ": the cause") || time.Duration(o.At).Round(time.Second) != time.Hour {
		t.Errorf("it says %q, at %v", o.Message, time.Duration(o.At))
	}
}

func TestTraceKeepsEachNameThatATaskHasHad(t *testing.T) {
	t.Parallel()
	name := filepath.Join(t.TempDir(), "bug.trace")
	explore(t, func(t *gmptest.T) {
		gmp.SetName("reader")
		gmp.Sleep(time.Second)
		gmp.SetName("writer")
		gmp.Sleep(time.Second)
		t.Fail()
	}, gmptest.Trace(name)).want("failed")
	file, err := os.Open(name)
	check(t, err)
	defer file.Close()
	got, err := trace.Read(file)
	check(t, err)
	now, atParks := got.Name(trace.TaskName, 1), []string{}
	for e := range got.Events {
		if e.Kind == trace.Rename {
			now = got.Name(trace.LaterName, e.Arg)
		} else if e.Kind == trace.Park {
			atParks = append(atParks, strings.Fields(now)[0])
		}
	}
	equal(t, "the names at each sleep", fmt.Sprint(atParks), "[reader writer]")
}
