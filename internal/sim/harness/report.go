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

// settle gives a test its verdict. shown is the run whose output goes with it, if any does.
func (s *supervisor) settle(k key, shown *run, r Result, summary, body string) {
	v := s.verdict(k)
	r.Package, r.Test = packagePath(), k.name()
	switch finding := r.finding(); {
	case finding == "" || finding == notExplored && !s.Strict:
	case s.knows(r):
		r.Known, summary = true, "known from the baseline: "+summary
		if finding != notExplored {
			v.Known, v.Muted, v.stale, shown = true, true, true, nil
		}
	case finding == notExplored:
		r.Failed, v.stale, shown, summary = true, true, nil, summary+"; with --strict, what is not explored fails"
	default:
		r.Failed, v.stale = true, s.Replay == ""
	}
	v.Searched, v.Failed, v.shown, v.result, v.summary, v.body = true, r.Failed, shown, r, summary, body
	n := Note{Package: r.Package, Key: k, Text: summary, Final: true, Result: &r, Round: s.round(), Fruitful: v.fruitful && !r.Failed}
	s.tally.Add(n)
	s.check(s.note(n))
}

func (s *supervisor) knows(r Result) bool {
	r.Package = packagePath()
	return s.UpdateBaseline || s.baseline.Knows(r)
}

func unexplored(k key, v trial.Verdict, why string) Result {
	return Result{Verdict: v.String(), Unexplored: []Unexplored{{k.name(), why}}}
}

func (s *supervisor) skip(k key, r *run) {
	s.settle(k, r, Result{Verdict: trial.Skipped.String()}, "skipped", "")
}

// leaveAsItWas is for a test to which a later round of a Budget adds nothing.
func (s *supervisor) leaveAsItWas(k key) {
	v := s.verdict(k)
	v.Searched, v.summary = true, "see the earlier round"
}

// settleIfLeftOut is for a test that a directive may have kept from running.
func (s *supervisor) settleIfLeftOut(k key, r *run) {
	if t := r.tests[k]; t != nil && t.limits.Skip != "" && s.searches(k) && s.verdict(k).summary == "" {
		why := DirectivePrefix + "skip " + t.limits.Skip
		s.settle(k, r, unexplored(k, trial.Skipped, why), "SKIPPED: "+why, "")
	}
}

func (s *supervisor) pass(k key, r *run, found *search) {
	v := s.verdict(k)
	if s.round() > 0 && found.Schedules == 1 { // which is the one that every round has
		s.leaveAsItWas(k)
		return
	}
	summary := "passed " + count(found.Schedules, "schedule")
	result := Result{Verdict: trial.Passed.String(), Schedules: found.Schedules, Unexplored: found.Unexplored}
	if found.Outside != "" {
		summary = fmt.Sprintf("UNCONTROLLED, no schedule explored; passed %s under random delays: %s", count(found.Schedules, "run"), found.Outside)
		result = unexplored(k, trial.Passed, found.Outside)
	} else if found.Schedules == 1 && found.Limits.Schedules != 1 && len(result.Unexplored) == 0 {
		result.Unexplored = []Unexplored{{k.name(), "there was time only for the fair schedule"}}
	}
	v.fruitful = found.Fruitful
	s.settle(k, r, result, strings.Join(slices.Concat([]string{summary}, v.remarks, found.Remarks), "; "), "")
}

// fail is for a failure in schedule n. differed is why it has no token that replays it, if that has been tried.
func (s *supervisor) fail(k key, seen replay, n int, strategy, differed string) {
	v := s.verdict(k)
	summary := fmt.Sprintf("%v, in schedule %d", seen.told(), n)
	result := Result{Test: k.name(), Verdict: seen.told().String(), Schedules: n, Saved: v.from}
	switch {
	case seen.Outside != "":
		summary = fmt.Sprintf("UNCONTROLLED, no schedule explored; failed in run %d under random delays: %s", n, seen.Outside)
		result = unexplored(k, seen.told(), seen.Outside)
	case v.from != "":
		summary = fmt.Sprintf("%v, in the saved schedule %s", seen.told(), v.from)
	case n > 1:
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
	if replays {
		result.Token, result.Replay = seen.Token, s.replayCommand(k, seen.Token)
	}
	if replays && n > 1 && !s.knows(result) { // the fair schedule is always run
		if file, err := s.save(k, seen.outcome); err != nil {
			body += fmt.Sprintf("\nThe schedule could not be saved: %v.", err)
		} else if file != "" {
			result.Saved, body = file, fmt.Sprintf("%s\nThe schedule is saved in %s, and will be run first from now on.", body, file)
		}
	}
	if s.concluded[k] { // as a pass, in a worker that was not clean
		delete(s.printed, part{k, 1})
		delete(s.printed, part{k, 2})
		delete(s.concluded, k)
	}
	if seen.crashed { // package testing has not reported it
		seen.run = nil
	}
	s.settle(k, seen.run, result, strings.Join(append([]string{summary}, v.remarks...), "; "), strings.TrimSpace(body))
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
