package harness

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"runtime"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A searcher repeats a test that has passed its first run.
type searcher struct {
	*Worker
	search
	entry     *entry
	setting   trial.Setting
	timesheet *timesheet
	first     time.Duration // how long the first run took
	shared    map[*sched.Object]bool
	aim       trial.Aim
	isOpen    bool           // only a Budget limits it, so it ends when it runs out of new orderings
	near      []*trial.Token // see treatment
	nearTries int
	wasNear   bool // the latest try
	mark      stage.Mark
	size      int64 // of the output, before the repeats

	latest     *attempt
	repeats    int
	repeatable bool // it has passed a second run
	kept       int  // tasks that repeats have left
	cutShort   int
	left       string
	fewer      []string // remarks on subtests
	lastNote   time.Time
}

func (w *Worker) search(e *entry, first trial.Result) search {
	began := time.Now()
	timeout, _ := w.timeout()
	limits, until := e.limits, w.Job.searchEnd(timeout)
	if left := w.left; !until.IsZero() {
		if w.Job.Only != nil {
			left = len(w.Job.Only)
			delete(w.Job.Only, e.key)
		}
		until = began.Add(until.Sub(began) / time.Duration(max(left, 1)))
	}
	isOpen := w.Budget != nil && limits.For == 0 && limits.Schedules == 0
	if isOpen {
		limits.For = max(until.Sub(began)+began.Sub(e.began), 1)
	}
	s := &searcher{
		Worker: w, entry: e, setting: *e.setting, timesheet: newTimesheet(limits.For, until, e.subtests.leaves), lastNote: began,
		first: began.Sub(e.began), shared: map[*sched.Object]bool{}, isOpen: isOpen,
	}
	s.search.Limits = limits
	for _, text := range e.Near {
		if token, err := trial.ParseToken(text); err == nil {
			s.near = append(s.near, token)
		}
	}
	s.search.Schedules, s.Horizon = 1, 1+first.Steps/(1+len(e.subtests.leaves))
	s.TaskSteps, s.LeavesTasks = first.TaskSteps, e.cohort.Alive > 0
	s.setting.MaxSteps = max(w.MaxSteps, 4*first.Steps)
	if !limits.AllowLeaks && !e.AllowLeaks {
		s.setting.Leaks = trial.FindLeaks
	}
	s.leaveOutUncontrolled(&e.subtests)
	s.timesheet.spent[testsAccount] = began.Sub(e.began) / time.Duration(1+len(e.subtests.leaves))
	_, hasTime := s.timesheet.settle()
	if mayLeak := e.cohort.Alive > 0 && s.setting.Leaks == trial.FindLeaks; mayLeak || hasTime && limits.Schedules != 1 || s.isOwed() {
		s.run(first)
	}
	w.searched += time.Since(began)
	s.Fruitful = isOpen && first.Tasks > 1 && s.Outside == "" && !s.Unrepeatable && !s.aim.Exhausted() && !time.Now().Before(until)
	return s.result()
}

// leaveOutUncontrolled keeps the subtests that reach outside from their siblings' repeats.
func (s *searcher) leaveOutUncontrolled(subs *subtests) {
	if len(subs.intrusions) == 0 || s.Outside != "" {
		return
	}
	for _, name := range subs.intruded() {
		s.leaveOut(name)
		s.fewer = append(s.fewer, fmt.Sprintf("%s is UNCONTROLLED, and was not explored: %s", name, subs.intrusions[name]))
		s.Unexplored = append(s.Unexplored, Unexplored{cmp.Or(name, s.entry.name()), subs.intrusions[name]})
	}
	if len(s.timesheet.accounts) == 0 {
		s.giveUpControl(subs.outside())
	}
}

func (s *searcher) leaveOut(subtest string) {
	maps.DeleteFunc(s.timesheet.accounts, func(leaf, _ string) bool { return isWithin(leaf, subtest) })
	s.setting.Skip(subtest)
}

// doubt is for a failure that may be translation's doing, which only go test could tell, and that has no schedules.
// It reports whether the search can go on, without the subtest.
func (s *searcher) doubt(subtest, why string) (goesOn bool) {
	s.fewer = append(s.fewer, fmt.Sprintf("%s is not explored further, since a failure could not be trusted: %s", cmp.Or(subtest, "it"), why))
	s.Unexplored = append(s.Unexplored, Unexplored{cmp.Or(subtest, s.entry.name()), "a failure could not be trusted: " + why})
	if s.leaveOut(subtest); len(s.timesheet.accounts) == 0 {
		return false
	}
	fair := s.try(0)
	return !fair.Failed()
}

// giveUpControl has the whole test repeated in real time.
func (s *searcher) giveUpControl(why string) {
	s.Outside, s.fewer, s.setting.Skipped, s.setting.Leaks = why, nil, nil, min(s.setting.Leaks, trial.EndWhenIdle)
	clear(s.timesheet.accounts)
}

// maxKept bounds the tasks that repeats may leave, where they cannot be unwound.
const maxKept = 10_000

// mostLeftRunning bounds those of the first run that go on during the repeats.
const mostLeftRunning = 100

// A small heap is collected so often that it would take a third of the time. The ballast is never touched.
const ballastSize = 16 << 20

func (s *searcher) run(first trial.Result) {
	w, e, limits := s.Worker, s.entry, s.search.Limits
	w.emit(event{Key: e.key, Repeating: true})
	w.limit.Store(nil)
	for a := range w.stage.Live {
		for _, o := range a.Awaited {
			s.shared[o] = true
		}
	}
	ended := w.stage.Time(w.stage.Now())
	w.unclean, e.subtests.timesheet, s.mark, s.size = true, s.timesheet, w.stage.Mark(), w.outputSize()
	w.host.Tidy(false)
	ballast := make([]byte, ballastSize)
	defer func() {
		runtime.KeepAlive(ballast)
		w.stage.SetTime(ended)
		w.output.Truncate(s.size)
		if w.stage.Disturbed || race.Enabled { // repeats order what an earlier test has left before the later ones
			w.emit(event{Disturbed: true})
		}
	}()

	if e.cohort.Alive > mostLeftRunning { // they would take most of every repeat's time
		w.stage.Quieten(e.cohort)
		w.stage.Disturbed = true
	}
	// If the fair schedule would take much of the budget, it is repeated only after a failure.
	if isLong := limits.For > 0 && s.first > limits.For/8 && limits.Schedules != 1 && len(s.setting.Skipped) == 0; !isLong && !s.repeatsFairly(first) {
		return
	}
	for s.search.Schedules < cmp.Or(limits.Schedules, math.MaxInt) && (s.isOwed() || s.hasTime()) && s.kept < maxKept && !(s.isOpen && s.aim.Exhausted()) {
		r := s.try(s.search.Schedules + s.cutShort)
		switch subtest, why := s.latest.distortion(r.Verdict); {
		case r.Verdict == trial.Failed && why != "":
			if !s.doubt(subtest, why) {
				return
			}
		case r.Verdict == trial.Uncontrolled:
			s.fewer = append(s.fewer, "the next could not be finished, since "+r.Detail)
			s.Unexplored = append(s.Unexplored, Unexplored{e.name(), "a schedule could not be finished, since " + r.Detail})
			return
		case r.Failed():
			s.found(r)
			return
		case r.CutShort:
			s.cutShort++
		default:
			s.search.Schedules++
		}
		if s.cutShort > s.search.Schedules {
			return
		}
	}
}

// repeatsFairly runs the fair schedule again, and reports whether the search can go on.
func (s *searcher) repeatsFairly(first trial.Result) bool {
	e := s.entry
	fair := s.try(0)
	if fair.Failed() && fair.Verdict != trial.Leaked && len(s.setting.Skipped) > 0 { // the others need those that were left out
		s.giveUpControl(e.subtests.outside())
		fair = s.try(0)
	}
	switch subtest, why := s.latest.distortion(fair.Verdict); {
	case fair.CutShort:
		s.cutShort++
		return false
	case fair.Verdict == trial.Leaked:
		s.search.Schedules = 0
		s.found(fair)
		return false
	case fair.Verdict == trial.Failed && why != "":
		return s.doubt(subtest, why)
	case fair.Failed() || s.latest.skipped:
		s.Unrepeatable = true
		return false
	}
	s.repeatable = true
	s.FirstUse = s.Outside == "" && len(s.setting.Skipped) == 0 && first.Tasks > 1+len(e.subtests.leaves) && !fair.ReturnedLike(&first)
	return true
}

// isOwed reports whether there is to be another schedule, whatever the time.
func (s *searcher) isOwed() bool {
	return s.search.Schedules < s.leastSchedules(cmp.Or(s.search.Limits.Schedules, math.MaxInt))
}

// hasTime leaves out the subtests that have had their share, if the rest pass without them.
func (s *searcher) hasTime() bool {
	done, more := s.timesheet.settle()
	if s.timesheet.since.Sub(s.lastNote) >= progressInterval && more {
		s.lastNote = s.timesheet.since
		s.noteProgress(s.entry.key, s.search.Schedules, s.entry.began)
	}
	if !more || len(done) == 0 {
		return more
	}
	for _, name := range done {
		s.setting.Skip(name)
	}
	if r := s.try(0); r.Failed() {
		return false
	}
	which := done[0]
	if len(done) > 1 {
		which += fmt.Sprint(" and ", len(done)-1, " more")
	}
	s.fewer = append(s.fewer, fmt.Sprintf("%s had time for only %d", which, s.search.Schedules))
	return true
}

const leaksUnchecked = "leaks are not checked, since other code wakes the goroutines that it leaves"

func (s *searcher) result() search {
	const mostSubtestRemarks = 5
	if s.Remarks = s.fewer; len(s.fewer) > mostSubtestRemarks {
		s.Remarks = append(s.fewer[:mostSubtestRemarks], fmt.Sprint("and likewise ", len(s.fewer)-mostSubtestRemarks, " more"))
	}
	if s.nearTries > 0 {
		s.Remarks = append(s.Remarks, count(s.nearTries, "schedule")+" near what no longer applies passed")
	}
	if s.cutShort > 0 {
		s.Remarks = append(s.Remarks, count(s.cutShort, "more run")+" took too long, and had no verdict")
	}
	if s.entry.AllowLeaks {
		s.Remarks = append(s.Remarks, leaksUnchecked)
	} else if s.left != "" {
		s.Remarks = append(s.Remarks, s.left)
	}
	return s.search
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
