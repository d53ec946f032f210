package harness

import (
	"cmp"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// One repeat, and what follows from its failure.

// nearEach is how many schedules are tried near each saved one that no longer applies. They alternate with the others.
const nearEach = 250

// try runs the nth schedule. If that fails for a reason that may be the worker's doing, it removes the reason.
func (s *searcher) try(n int) trial.Result {
	for {
		token := s.nth(s.entry.key, n, s.setting)
		if s.wasNear = n%2 == 1 && len(s.near) > 0 && s.nearTries < nearEach*len(s.near) && s.Outside == ""; s.wasNear {
			token = token.Near(s.near[s.nearTries%len(s.near)], s.nearTries/len(s.near))
			s.nearTries++
		} else if n > 0 && s.Outside == "" {
			token = s.aim.Steer(token, n)
		}
		r := s.repeat(token)
		switch {
		case r.Failed() && r.Hurried && r.Verdict != trial.StepLimit:
			s.setting.Patient = true
		case r.Verdict == trial.Leaked && s.entry.reached:
			s.setting.Leaks, s.entry.AllowLeaks = trial.EndWhenIdle, true
		case len(s.latest.subtests.intrusions) > 0 && s.Outside == "":
			s.leaveOutUncontrolled(&s.latest.subtests)
		default:
			s.left = cmp.Or(s.left, r.Left)
			return r
		}
	}
}

// nth returns the token of a schedule.
func (found *search) nth(k key, n int, setting trial.Setting) *trial.Token {
	token := trial.NthToken(k.subject(), n, found.Horizon, setting)
	if n == 0 || found.Outside != "" {
		return token
	}
	return token.WithPause(found.Limits.Pauses, found.TaskSteps)
}

// within returns how long the next repeat may take. One that waits for the outside cannot be judged so soon.
func (s *searcher) within() time.Duration {
	limit := s.search.Limits.For
	if s.Outside != "" || limit == 0 {
		return 10*time.Second + 10*s.first
	}
	return time.Second + 2*s.first + limit*time.Duration(1+len(s.timesheet.accounts)) - min(limit, s.timesheet.spent[testsAccount])
}

// truncateEvery is how many repeats' output may pile up.
const truncateEvery = 64

func (s *searcher) repeat(token *trial.Token) trial.Result {
	s.stage.SetTime(s.setting.TestStart)
	a, r := s.again(s.entry, trial.Trial{Token: token, Within: s.within(), Shared: s.shared, Aim: &s.aim})
	s.latest = a
	if r.Returned && !r.Failed() && (s.entry.reached || len(a.subtests.intrusions) > 0) { // the program, or the outside, may need them
		s.kept += a.cohort.Alive
		s.stage.Keep(a.cohort)
	} else {
		s.stage.Unwind(a.cohort)
		if s.release(a.cohort); !s.stage.HasWoken() {
			s.host.Tidy(true)
		}
	}
	s.stage.Rewind(&s.mark)
	if s.repeats++; s.repeats%truncateEvery == 0 {
		s.output.Truncate(s.size)
		s.Chores()
	}
	return r
}

// Shrinking a long schedule takes many runs of it.
const longestShrinking, mostShrunk = 2 * time.Second, 100_000

func (s *searcher) found(r trial.Result) {
	s.Found, s.Strategy = []outcome{s.describe(s.latest, r)}, r.Token.Strategy()
	if s.wasNear {
		s.Strategy = "near a saved schedule"
	}
	if s.Outside != "" || s.search.Schedules == 0 || r.Verdict == trial.Leaked && r.Steps > mostShrunk {
		return
	}
	// If the test cannot run twice, or the failure has left a package variable unsound, any schedule would now fail.
	if fair := s.repeat(trial.NthToken(s.entry.subject(), 0, 0, s.setting)); fair.Failed() {
		if !s.repeatable && fair.Verdict != trial.Leaked {
			s.Found, s.Unrepeatable = nil, true
		}
		return
	}
	r = r.ShrinkPause(s.repeat)
	if steady := *r.Token.Setting; steady.Unsteady {
		steady.Unsteady = false
		if again := s.repeat(r.Token.With(steady)); again.Verdict == r.Verdict && again.Site == r.Site {
			r = again
		}
	}
	end := time.Now().Add(longestShrinking)
	small := r.Shrink(func(token *trial.Token) (_ trial.Result) {
		if time.Now().After(end) || r.Steps > mostShrunk {
			return
		}
		return s.repeat(token)
	})
	again := s.repeat(small)
	again = again.ShrinkPause(s.repeat)
	if o := s.describe(s.latest, again); o.failsLike(&s.Found[0]) && o.Token != s.Found[0].Token {
		s.Found = slices.Insert(s.Found, 0, o)
	}
}
