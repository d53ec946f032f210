package harness

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// A supervisor decides the verdicts of one package's tests.
type supervisor struct {
	*Settings
	terms
	baseline  Baseline
	tally     Tally
	flags     Flags
	verdicts  map[key]*verdict
	first     key    // of the tests
	native    string // the untranslated test binary, once it has been built
	printed   map[part]bool
	concluded map[key]bool // a test's verdict has been printed
}

// A verdict is what is known of a test. It is settled once it has a summary.
type verdict struct {
	treatment
	summary  string
	body     string // what follows that
	shown    *run   // whose output for the test is printed; nil for the last worker's
	tries    int    // searches that it has not passed the first run of
	stale    bool   // the latest plain run does not know that it has failed
	result   Result
	fruitful bool // see Note

	saved   []savedSchedule // that have yet to be tried
	from    string          // the file of the one that is being
	remarks []string        // on those that have been
}

// Supervise runs the tests, prints what go test would, and returns the exit code.
func (s *Settings) Supervise() int {
	sup := &supervisor{Settings: s, terms: terms{Began: time.Now()}, verdicts: map[key]*verdict{}, printed: map[part]bool{}, concluded: map[key]bool{}}
	defer func() { os.Remove(sup.native) }()
	var last *run
	if s.Replay != "" {
		last = sup.replay()
	} else {
		sup.prepare()
		last = sup.decide()
		for _, seg := range last.segments {
			sup.settleIfLeftOut(seg.Key, last)
		}
	}
	sup.refereeRest(last)
	sup.print(last)
	if summary := sup.tally.Summary(); s.Notes == "" && s.Replay == "" && summary.Tests > 0 {
		fmt.Fprint(os.Stderr, summary)
	}
	for _, v := range sup.verdicts {
		if v.Failed && last.exit == 0 { // TestMain has dropped what m.Run returned
			return 1
		}
	}
	return last.exit
}

// prepare reads what the user's files, and earlier rounds, have to say.
func (s *supervisor) prepare() {
	var err error
	if s.Baseline != "" && !s.UpdateBaseline {
		s.baseline, err = ReadBaseline(s.Baseline)
		s.check(err)
	}
	if s.Budget != nil {
		s.Until, err = s.Budget.share()
		s.check(err)
	}
	if s.round() == 0 {
		s.readSaved()
	} else {
		s.Only, err = s.readFruitful()
		s.check(err)
	}
}

func (s *supervisor) round() int {
	if s.Budget == nil {
		return 0
	}
	return s.Budget.Round
}

func (s *supervisor) check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "gmp:", err)
		os.Exit(2)
	}
}

func (s *supervisor) verdict(k key) *verdict {
	if s.verdicts[k] == nil {
		s.verdicts[k] = new(verdict)
	}
	return s.verdicts[k]
}

func (s *supervisor) treatments() map[key]treatment {
	all := map[key]treatment{}
	for k, v := range s.verdicts {
		all[k], v.stale = v.treatment, false
	}
	return all
}

func (s *supervisor) learn(r *run) {
	if s.flags = r.flags; len(r.segments) > 1 {
		s.first = r.segments[1].Key
	}
}

// decide settles every test, and returns the run that has the last word on the package.
func (s *supervisor) decide() *run {
	searched := s.work(job{Search: true, Tests: s.treatments()}, s.stream)
	s.learn(searched)
	last := s.judgeFirstRuns(searched)
	for s.judgeSearches(searched, last) {
		searched = s.work(job{Search: true, Tests: s.treatments()}, nil)
		s.judge(searched)
		last = s.judgeFirstRuns(s.work(job{Tests: s.treatments()}, nil))
	}
	for _, v := range s.verdicts {
		if v.stale {
			return s.judgeFirstRuns(s.work(job{Tests: s.treatments()}, nil))
		}
	}
	return last
}

// judgeFirstRuns returns r or, if that cannot be trusted to the end, a plain run that can.
func (s *supervisor) judgeFirstRuns(r *run) *run {
	for !s.judge(r) || r.repeated && r.mayMislead() {
		r = s.work(job{Tests: s.treatments()}, nil)
	}
	return r
}

// mayMislead reports whether a plain run is needed, after r's repeats. They may have hidden a failure as well as caused
// one. But a TestMain may be costly, or not bear running twice, so it is run again only on some suspicion.
func (r *run) mayMislead() bool {
	skippedLate := slices.ContainsFunc(r.order, func(k key) bool { return r.tests[k].outcome.Verdict == trial.Skipped && !r.tests[k].outcome.Clean })
	return r.exit != 0 || r.disturbed || r.latest != "" || skippedLate || !r.flags.HasMain && len(r.order) > 1
}

// judge settles the tests whose first runs have failed in r, for as long as it is clean. It reports
// whether r stands as it is. If not, it has learnt something, unless r was a search.
func (s *supervisor) judge(r *run) (stands bool) {
	for _, k := range r.order {
		o, v := r.tests[k].outcome, s.verdict(k)
		switch {
		case !o.failed():
			continue
		case !o.Clean:
			return false
		case v.Failed:
		case o.Kernel != nil && o.Kernel.Everywhere && s.Kernel == "":
			s.Kernel = o.Kernel.Why
			return false
		case o.Kernel != nil && !o.Kernel.Everywhere:
			if v.Kernel = append(v.Kernel, *o.Kernel); len(v.Kernel) >= mostKernelNeeds {
				v.Kernel[len(v.Kernel)-1].Subtest = ""
			}
			return false
		case o.Hurried && !v.Patient:
			v.Patient = true
			return false
		case o.Distorted != "" && s.referee(k, o):
			v.Omitted, v.Muted = o.Fatal, !o.Fatal
			return false
		default:
			s.settleFirstRun(k, r)
		}
		if v.Omitted = o.Fatal; v.Omitted || v.Known {
			return false
		}
	}
	return true
}

// mostKernelNeeds is how many subtests get the real network one by one. Each takes a worker, and their names may differ in each.
const mostKernelNeeds = 4

// judgeSearches settles the tests that have passed in last, by what their searches have found.
// It reports whether any has yet to be searched.
func (s *supervisor) judgeSearches(searched, last *run) (again bool) {
	for _, k := range last.order {
		v, t := s.verdict(k), searched.tests[k]
		switch {
		case v.summary != "":
		case !s.searches(k):
			s.leaveAsItWas(k)
		case last.tests[k].outcome.Verdict == trial.Skipped:
			s.skip(k, last)
		case len(v.saved) > 0:
			s.trySaved(k, last)
			again = again || v.summary == ""
		case t == nil || t.search == nil:
			if v.tries++; v.tries > len(last.order) { // each search is clean up to one more test
				const why = "it does not pass every time that it is run"
				s.settle(k, last, unexplored(k, trial.Passed, why), "passed 1 schedule; "+why+", so it was not explored", "")
			} else {
				again = true
			}
		case len(t.search.Found) > 0 && t.search.Found[0].Verdict == trial.Leaked && (t.reached || last.tests[k].reached):
			v.AllowLeaks, again = true, true
		default:
			s.settleSearch(k, searched)
		}
		if v.Failed && s.flags.FailFast {
			return s.hasUnsettledBefore(k, last)
		}
	}
	return again
}

func (s *supervisor) hasUnsettledBefore(k key, r *run) bool {
	return slices.ContainsFunc(r.order[:slices.Index(r.order, k)], func(earlier key) bool { return s.verdict(earlier).summary == "" })
}

func (s *supervisor) replay() *run {
	r := s.work(job{Pin: s.Replay, Narrate: true, Compare: true}, nil)
	s.learn(r)
	token, err := trial.ParseToken(s.Replay)
	s.check(err)
	for _, k := range r.order {
		if o := r.tests[k].outcome; token.IsFor(k.subject()) {
			result := Result{Verdict: o.told().String(), Schedules: 1}
			s.settle(k, r, result, fmt.Sprintf("%v, in a replay", o.told()), s.explain(k, o, o.Story != "" || o.crashed))
			if o.crashed {
				s.verdict(k).shown, s.verdict(k).Omitted = nil, true
				return s.work(job{Run: s.runPattern(k), Tests: s.treatments()}, nil)
			}
		}
	}
	return r
}
