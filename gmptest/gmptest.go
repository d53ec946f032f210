// Package gmptest runs a test under thousands of schedules, and replays the one
// that fails.
//
// [Explore] runs its function as a task on a runtime of its own, one step at a
// time. Before every gmp operation it decides which task goes next; a seed decides
// that, every select and every tie between timers. Time is virtual.
//
// # What is controlled
//
// A run controls its tasks and what they do through package gmp: channels, select,
// locks, timers, Go, Join and scopes, and the runtimes and groups that they make. It
// controls contexts that its tasks cancel, and the deadlines of [T.WithTimeout]. It
// does not control go statements, native channels and locks, package time, sockets,
// or a runtime that was made outside it. A task that is blocked in one of those, or
// woken by one, ends the test as "uncontrolled".
//
// Each schedule has its own [gmp.Default], and its runtimes end with it. Their groups
// admit jobs as usual, but weights and limits on processors or CPU time rule out no
// schedule.
//
// Code between two gmp operations is one step, so a data race is not found here.
//
// # Hosts and faults
//
// [NewNetwork] is for tests that the command "gmp test" explores, whose sockets are in
// memory. It gives them hosts, and delays, loses and cuts off what passes between those.
//
// # Environment
//
//	GMPSEED       the seed, unless the test gives one
//	GMPSCHEDULES  the number of schedules, unless the test gives one
//	GMPREPLAY     a token from a failure: its test runs only that schedule
//	GMPTRACE      where to write a failure's trace, unless the test says
package gmptest

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
	"runtime/debug"
	"strings"
	"sync"
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// Explore calls f once for each schedule, until one goes wrong. It then fails t,
// with the verdict, the story of how it came about and the command that replays it,
// and stops the test as Fatal does.
//
// f must make afresh all the state that it uses. A schedule ends when f and every
// task that it started have ended. It must report failures to its own [T], and not
// to t, and must not call Explore.
func Explore(t testing.TB, f func(*T), opts ...Option) {
	t.Helper()
	if f == nil {
		panic("gmptest: Explore of a nil function")
	}
	if s := stage.Current(); s != nil && s.Lasting() { // under gmp test
		s.Intrude("calls gmptest.Explore, which explores by itself")
		defer s.StepAside(sched.OpBlock)()
	} else if s != nil {
		s.Intrude("called Explore inside Explore")
		runtime.Goexit()
	}
	s, err := resolve(opts)
	if err != nil {
		t.Fatalf("gmptest: %v", err)
		return
	}
	s.Subject = subject(t)
	if s.Replay != nil && !s.Replay.IsFor(s.Subject) {
		t.Log("gmptest: GMPREPLAY is not for this call of Explore, which explores as usual")
		s.Replay = nil
	}
	e := &exploration{outer: t, failedBefore: t.Failed()}
	report := trial.Explore(s.Options, func(run *trial.Run) { e.runSchedule(run, f) })
	if t.Skipped() {
		t.SkipNow()
	}
	if n := e.bypassed(); n > 0 && report.Story == nil {
		t.Fatalf("gmptest: stopped, because the outer test failed during schedule %d. To get the steps and a replay, "+
			"report failures to the *gmptest.T that the function is given.", min(n, report.Schedules))
		return
	}
	text := "gmptest: " + report.String()
	if report.Story != nil && s.traceFile != "" {
		text += "\n" + writeTrace(t.Name(), report, s.traceFile)
	}
	switch {
	case report.Verdict == trial.Passed:
		t.Log(text)
	case report.Verdict == trial.Skipped:
		t.Skip(text)
	case report.Story != nil:
		t.Fatalf("%s\nTo replay it:\n  %s", text, replayCommand(t.Name(), report.Token))
	default:
		t.Fatal(text)
	}
}

var calls struct {
	sync.Mutex
	of map[testing.TB]int
}

// subject tells this call of Explore from the others in the program.
func subject(t testing.TB) string {
	calls.Lock()
	defer calls.Unlock()
	if calls.of == nil {
		calls.of = map[testing.TB]int{}
	}
	if calls.of[t]++; calls.of[t] == 1 {
		t.Cleanup(func() {
			calls.Lock()
			defer calls.Unlock()
			delete(calls.of, t)
		})
	}
	return fmt.Sprint(t.Name(), " ", calls.of[t])
}

func writeTrace(test string, report trial.Report, name string) string {
	trace := report.Story.Trace(test, report.Verdict, report.Detail, nil)
	if report.Token != nil {
		trace.Outcome.Replay = replayCommand(test, report.Token)
	}
	if err := os.WriteFile(name, trace.Bytes(), 0o666); err != nil {
		return fmt.Sprint("The trace could not be written: ", err)
	}
	return "To see it: gmp view " + trial.ShellWord(name)
}

func replayCommand(test string, token *trial.Token) string {
	levels := strings.Split(test, "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	words := []string{"GMPREPLAY=" + token.String(), "go", "test", "-run", trial.ShellWord(strings.Join(levels, "/"))}
	pkg := "."
	if info, ok := debug.ReadBuildInfo(); ok {
		if path, ok := strings.CutSuffix(info.Path, ".test"); ok && path != "command-line-arguments" {
			pkg = path
		}
		for _, setting := range info.Settings {
			if setting.Key == "-tags" {
				words = append(words, "-tags", trial.ShellWord(setting.Value))
			}
		}
	}
	if testing.Testing() && testing.Short() {
		words = append(words, "-short")
	}
	return strings.Join(append(words, trial.ShellWord(pkg)), " ")
}
