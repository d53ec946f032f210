package harness

import (
	"cmp"
	"fmt"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"sync"

	"github.com/gmp/gmp/internal/sim/trial"
)

// packagePath is that of the package under test.
var packagePath = sync.OnceValue(func() string {
	info, ok := debug.ReadBuildInfo()
	if !ok {
		return namedFiles
	}
	return cmp.Or(strings.TrimSuffix(info.Path, ".test"), namedFiles)
})

const namedFiles = "command-line-arguments"

func (s *supervisor) settle(k key, shown *run, summary, body string) {
	v := s.verdict(k)
	v.Searched, v.shown, v.summary, v.body = true, shown, summary, body
	s.check(s.note(k.name(), summary, true))
}

func (s *supervisor) pass(k key, r *run, found *search) {
	summary := "passed " + count(found.Schedules, "schedule")
	if found.Outside != "" {
		summary = fmt.Sprintf("UNCONTROLLED, no schedule explored; passed %s under random delays: %s", count(found.Schedules, "run"), found.Outside)
	}
	s.settle(k, r, strings.Join(append([]string{summary}, found.Remarks...), "; "), "")
}

// fail is for a failure in schedule n. differed is why it has no token that replays it, if that has been tried.
func (s *supervisor) fail(k key, seen replay, n int, strategy, differed string) {
	summary := fmt.Sprintf("%v, in schedule %d", seen.told(), n)
	if seen.Outside != "" {
		summary = fmt.Sprintf("UNCONTROLLED, no schedule explored; failed in run %d under random delays: %s", n, seen.Outside)
	} else if n > 1 {
		summary += " (" + strategy + ")"
	}
	if seen.Held != "" {
		summary += "; a timing assumption"
	}
	replays := seen.Outside == "" && differed == "" && seen.Verdict != trial.TimedOut && seen.Verdict != trial.Uncontrolled
	body := s.explain(k, seen.outcome, replays)
	if differed != "" {
		body += "\nThere is no replay, since the test depends on something that a schedule does not decide: " + differed + "."
	}
	v := s.verdict(k)
	if s.concluded[k] { // as a pass, in a worker that was not clean
		delete(s.printed, part{k, 1})
		delete(s.printed, part{k, 2})
		delete(s.concluded, k)
	}
	v.Failed, v.stale = true, true
	if seen.crashed { // package testing has not reported it
		seen.run = nil
	}
	s.settle(k, seen.run, summary, strings.TrimSpace(body))
}

// runPattern selects k's test, and the subtests that the user has: they are part of the schedule.
func (s *supervisor) runPattern(k key) string {
	if strings.Contains(s.flags.Run, "/") {
		return s.flags.Run
	}
	return "^" + regexp.QuoteMeta(k.name()) + "$"
}

func (s *supervisor) patterns() []string {
	if packagePath() == namedFiles {
		return s.Patterns
	}
	return []string{packagePath()}
}

func (s *supervisor) replayCommand(k key, token string) string {
	words, run := append([]string{"gmp", "test", "--replay", token}, s.Flags...), s.runPattern(k)
	afterEarlier := s.parse(token).Setting.AfterEarlier
	if afterEarlier {
		run = s.flags.Run
	}
	if s.flags.Shuffle != "off" {
		words = append(words, "-shuffle="+s.flags.Shuffle)
	}
	if run != "" {
		words = append(words, "-run", run)
	}
	words = slices.Concat(words, s.patterns(), s.Rest)
	for i, word := range words {
		words[i] = trial.ShellWord(word)
	}
	return strings.Join(words, " ")
}
