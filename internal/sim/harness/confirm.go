package harness

import (
	"cmp"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// These bound the steps of a schedule whose story is written down, and of one whose story is compared with another's.
const mostNarrated, mostCompared = 2_000_000, 20_000

// A replay is a clean worker's run of a test under a token.
type replay struct {
	*outcome
	run *run
}

func (s *supervisor) parse(token string) *trial.Token {
	t, err := trial.ParseToken(token)
	s.check(err)
	return t
}

// pin runs a token exactly as its replay command would.
func (s *supervisor) pin(k key, token *trial.Token, narrate bool) replay {
	return s.run(k, token, job{Narrate: narrate && token.Steps() <= mostNarrated})
}

// run is pin, with more of the job given.
func (s *supervisor) run(k key, token *trial.Token, j job) replay {
	j.Pin, j.Tests = token.String(), map[key]treatment{k: {Kernel: s.verdict(k).Kernel}}
	if !token.Setting.AfterEarlier {
		j.Run = s.runPattern(k)
	}
	r := s.work(j, nil)
	if t := r.tests[k]; t != nil && t.outcome != nil {
		return replay{t.outcome, r}
	}
	return replay{&outcome{Verdict: trial.Uncontrolled, Detail: "the test was not reached"}, r}
}

// afterEarlier returns the token with the tests before its own, but for those that cannot run.
func (s *supervisor) afterEarlier(token *trial.Token) *trial.Token {
	setting := *token.Setting
	setting.AfterEarlier = true
	for k, v := range s.verdicts {
		if (v.Omitted || v.Kernel != nil) && !token.IsFor(k.subject()) {
			setting.Skip(k.name())
		}
	}
	return token.With(setting)
}

// reproduce returns a narrated replay that fails as want did, and whose token has then been replayed too.
// If there is none, it says what differed.
func (s *supervisor) reproduce(k key, token *trial.Token, want *outcome) (got replay, differed string) {
	got = s.pin(k, token, true)
	if !got.failsLike(want) {
		return replay{}, fmt.Sprintf("in a fresh process the same schedule ended in %q", got.Verdict)
	}
	// A second replay is needed even if the steps are the same: what is left to chance may be one of two ways.
	for range confirmations {
		again := s.pin(k, s.parse(got.Token), len(got.Steps) < mostCompared)
		if !again.failsLike(got.outcome) || !s.parse(again.Token).SameSteps(s.parse(got.Token)) {
			return got, difference(got.outcome, again.outcome)
		}
	}
	return got, ""
}

const confirmations = 2

func difference(a, b *outcome) string {
	for i := range min(len(a.Steps), len(b.Steps)) {
		if a.Steps[i] != b.Steps[i] {
			return fmt.Sprintf("step %d was %q in one process, and %q in the next", i+1, a.Steps[i], b.Steps[i])
		}
	}
	if !a.failsLike(b) {
		return fmt.Sprintf("one process ended in %q at %s, and the next, after the same steps, in %q", a.Verdict, cmp.Or(a.Site, "its end"), b.Verdict)
	}
	return "two processes took different steps"
}

// settleFirstRun is for a test that has failed in r, which was clean.
func (s *supervisor) settleFirstRun(k key, r *run) {
	o := r.tests[k].outcome
	s.settleSeen(k, replay{o, r}, 1, "")
}

// settleSeen is for a failure that a clean worker has had, in schedule n.
func (s *supervisor) settleSeen(k key, seen replay, n int, strategy string) {
	if seen.Outside != "" || seen.Verdict == trial.TimedOut || seen.Verdict == trial.Uncontrolled {
		s.fail(k, seen, n, strategy, "")
		return
	}
	token := s.parse(seen.Token)
	got, differed := s.reproduce(k, token, seen.outcome)
	if (differed != "" || !s.parse(got.Token).SameSteps(token) && !seen.crashed) && k != s.first && !token.Setting.AfterEarlier {
		got, differed = s.reproduce(k, s.afterEarlier(token), seen.outcome)
	}
	if got.outcome == nil {
		got = seen
	}
	s.fail(k, got, n, strategy, differed)
}

// A prover runs one test in clean workers: by itself if it passes so, and otherwise after the earlier tests.
type prover struct {
	*supervisor
	key
	fair  *trial.Token
	alone *bool
}

func (p *prover) passesAlone() bool {
	if p.alone == nil {
		p.alone = new(p.key == p.first || p.pin(p.key, p.fair, false).Verdict == trial.Passed)
	}
	return *p.alone
}

// settleSearch is for a test that has passed its first run in r.
func (s *supervisor) settleSearch(k key, r *run) {
	found := r.tests[k].search
	p := &prover{supervisor: s, key: k, fair: s.parse(r.tests[k].outcome.Token)}
	if p.confirm(found) {
		return
	}
	result := *found
	switch {
	case found.Unrepeatable || len(found.Found) > 0:
		why := "it does not pass twice in one process"
		if !found.Unrepeatable {
			why = "a failure after many runs in one process was not one in a fresh process"
		}
		result.Remarks = []string{"each had a process of its own, since " + why}
		if found.LeavesTasks && !found.Limits.AllowLeaks {
			result.Remarks = append(result.Remarks, "leaks are not checked, but for those on a lock")
		}
		if result.Schedules = p.isolate(found, cmp.Or(found.Limits.Schedules, math.MaxInt), found.Limits.For); result.Schedules == 0 {
			return
		}
	case found.FirstUse && s.flags.HasMain:
		result.Remarks = append(result.Remarks, "what it does only on first use ran once, since TestMain would have to run again")
	case found.FirstUse:
		if p.isolate(found, min(found.Schedules, firstUseSchedules), cmp.Or(found.Limits.For/4, time.Second)) == 0 {
			return
		}
	}
	s.pass(k, r, &result)
}

// firstUseSchedules is how many fresh processes a test gets for the sake of lazy initialization.
const firstUseSchedules = 24

// confirm settles the test as failed, if a clean worker fails as the search did. The test may need
// the earlier ones, and the schedule may need what the test's own first run has initialized.
func (p *prover) confirm(found *search) (failed bool) {
	if len(found.Found) == 0 || found.Outside != "" {
		return false
	}
	var unsteady replay
	var how string
	for _, earlier := range []bool{false, true} {
		if earlier && p.key == p.first || !earlier && !p.passesAlone() {
			continue
		}
		for _, want := range found.Found {
			for _, warm := range []bool{false, true} {
				token := p.parse(want.Token)
				if token.Setting.Warm = warm; earlier {
					token = p.afterEarlier(token)
				}
				got, differed := p.reproduce(p.key, token, &want)
				if got.outcome == nil || want.Verdict == trial.Leaked && !warm && !p.parse(got.Token).SameSteps(token) {
					continue // a leak may then be of what a package starts on first use
				} else if differed == "" {
					p.fail(p.key, got, found.Schedules+1, found.Strategy, "")
					return true
				}
				unsteady, how = got, differed
			}
		}
	}
	if unsteady.outcome != nil {
		p.fail(p.key, unsteady, found.Schedules+1, found.Strategy, how)
	}
	return unsteady.outcome != nil
}

// isolate gives each schedule a process. It returns how many have passed, or 0 if it has settled the test as failed.
func (p *prover) isolate(found *search, schedules int, budget time.Duration) (passed int) {
	timeout := p.flags.Timeout
	if p.Timeout != nil {
		timeout = *p.Timeout
	}
	start, noted, end := time.Now(), time.Now(), p.searchEnd(timeout)
	if p.Budget != nil && !end.After(start.Add(budget)) { // the worker has spent the package's share, this test's included
		end = p.Budget.Until
	}
	setting := *p.fair.Setting
	setting.MaxSteps = max(p.MaxSteps, 4*p.fair.Steps())
	checksLeaks := !found.Limits.AllowLeaks && !p.verdict(p.key).AllowLeaks && found.Outside == ""
	if passed = 1; checksLeaks && found.LeavesTasks {
		setting.Leaks, passed = trial.FindLockLeaks, 0
	} else if checksLeaks {
		setting.Leaks = trial.FindLeaks
	}
	for ; passed < p.leastSchedules(schedules) || passed < schedules && (budget == 0 || time.Since(start) < budget) && (end.IsZero() || time.Now().Before(end)); passed++ {
		token := found.nth(p.key, passed, setting)
		if !p.passesAlone() {
			token = p.afterEarlier(token)
		}
		switch got := p.pin(p.key, token, false); {
		case got.failed() && got.Hurried && got.Verdict != trial.StepLimit:
			setting.Patient = true
			passed--
		case got.Verdict == trial.Uncontrolled, got.Verdict == trial.Failed && got.Distorted != "":
			return max(passed, 1)
		case got.failed():
			got = p.shrinkPause(got)
			p.settleSeen(p.key, got, passed+1, token.Strategy())
			return 0
		}
		if time.Since(noted) >= progressInterval {
			noted = time.Now()
			p.noteProgress(p.key, passed, start)
		}
	}
	return passed
}

// shrinkPause is trial.Result.ShrinkPause, with a process for each try.
func (p *prover) shrinkPause(failure replay) replay {
	token := p.parse(failure.Token)
	token.ShortenPause(func(shorter *trial.Token) bool {
		got := p.pin(p.key, shorter, false)
		if got.failsLike(failure.outcome) {
			failure = got
		}
		return failure == got
	})
	return failure
}

// unframed drops from a test's output the lines by which go test follows it.
func unframed(output []byte) string {
	var kept strings.Builder
	for line := range strings.Lines(string(output)) {
		text := strings.TrimLeft(line, " \x16")
		if !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- ") && text != "PASS\n" && text != "FAIL\n" {
			kept.WriteString(strings.ReplaceAll(line, "\x16", ""))
		}
	}
	return strings.TrimRight(kept.String(), "\n")
}
