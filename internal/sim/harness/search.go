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
	entry   *entry
	setting trial.Setting
	budget  *budget
	first   time.Duration // how long the first run took
	shared  map[*sched.Object]bool
	aim     trial.Aim
	mark    stage.Mark
	size    int64 // of the output, before the repeats

	latest     *attempt
	repeats    int
	repeatable bool // it has passed a second run
	kept       int  // tasks that repeats have left
	cutShort   int
	left       string
	fewer      []string // remarks on subtests
	lastNote   time.Time
}

// searchShare is how much of -timeout may go to searching. The rest is for first runs, and for confirming.
const searchShare = 0.75

func searchEnd(began time.Time, timeout time.Duration) (end time.Time) {
	if timeout > 0 {
		end = began.Add(time.Duration(searchShare * float64(timeout)))
	}
	return end
}

func (w *Worker) search(e *entry, first trial.Result) search {
	began := time.Now()
	timeout, _ := w.timeout()
	until := searchEnd(w.Job.Began, timeout)
	if !until.IsZero() {
		until = began.Add(until.Sub(began) / time.Duration(max(w.left, 1)))
	}
	s := &searcher{
		Worker: w, entry: e, setting: *e.setting, budget: newBudget(w.For, until, e.subtests.leaves), lastNote: began,
		first: began.Sub(e.began), shared: map[*sched.Object]bool{},
	}
	s.search.Schedules, s.Horizon = 1, 1+first.Steps/(1+len(e.subtests.leaves))
	s.TaskSteps, s.LeavesTasks = first.TaskSteps, e.cohort.Alive > 0
	s.setting.MaxSteps = max(w.MaxSteps, 4*first.Steps)
	if !w.AllowLeaks && !e.AllowLeaks {
		s.setting.Leaks = trial.FindLeaks
	}
	s.leaveOutUncontrolled(&e.subtests)
	s.budget.spent[testsAccount] = began.Sub(e.began) / time.Duration(1+len(e.subtests.leaves))
	_, hasTime := s.budget.settle()
	if mayLeak := e.cohort.Alive > 0 && s.setting.Leaks == trial.FindLeaks; mayLeak || hasTime && w.Settings.Schedules != 1 {
		s.run(first)
	}
	w.searched += time.Since(began)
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
	}
	if len(s.budget.accounts) == 0 {
		s.giveUpControl(subs.outside())
	}
}

func (s *searcher) leaveOut(subtest string) {
	maps.DeleteFunc(s.budget.accounts, func(leaf, _ string) bool { return isWithin(leaf, subtest) })
	s.setting.Skip(subtest)
}

// doubt is for a failure that may be translation's doing, which only go test could tell, and that has no schedules.
// It reports whether the search can go on, without the subtest.
func (s *searcher) doubt(subtest, why string) (goesOn bool) {
	s.fewer = append(s.fewer, fmt.Sprintf("%s is not explored further, since a failure could not be trusted: %s", cmp.Or(subtest, "it"), why))
	if s.leaveOut(subtest); len(s.budget.accounts) == 0 {
		return false
	}
	fair := s.try(0)
	return !fair.Failed()
}

// giveUpControl has the whole test repeated in real time.
func (s *searcher) giveUpControl(why string) {
	s.Outside, s.fewer, s.setting.Skipped, s.setting.Leaks = why, nil, nil, min(s.setting.Leaks, trial.EndWhenIdle)
	clear(s.budget.accounts)
}

// maxKept bounds the tasks that repeats may leave, where they cannot be unwound.
const maxKept = 10_000

// mostLeftRunning bounds those of the first run that go on during the repeats.
const mostLeftRunning = 100

// A small heap is collected so often that it would take a third of the time. The ballast is never touched.
const ballastSize = 16 << 20

func (s *searcher) run(first trial.Result) {
	w, e := s.Worker, s.entry
	w.emit(event{Key: e.key, Repeating: true})
	w.limit.Store(nil)
	for a := range w.stage.Live {
		for _, o := range a.Awaited {
			s.shared[o] = true
		}
	}
	ended := w.stage.Time(w.stage.Now())
	w.unclean, e.subtests.budget, s.mark, s.size = true, s.budget, w.stage.Mark(), w.outputSize()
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
	if isLong := w.For > 0 && s.first > w.For/8 && w.Settings.Schedules != 1 && len(s.setting.Skipped) == 0; !isLong && !s.repeatsFairly(first) {
		return
	}
	for s.search.Schedules < cmp.Or(w.Settings.Schedules, math.MaxInt) && s.hasTime() && s.kept < maxKept {
		r := s.try(s.search.Schedules + s.cutShort)
		switch subtest, why := s.latest.distortion(r.Verdict); {
		case r.Verdict == trial.Failed && why != "":
			if !s.doubt(subtest, why) {
				return
			}
		case r.Verdict == trial.Uncontrolled:
			s.fewer = append(s.fewer, "the next could not be finished, since "+r.Detail)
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

const progressInterval = 2 * time.Second

// hasTime leaves out the subtests that have had their share, if the rest pass without them.
func (s *searcher) hasTime() bool {
	done, more := s.budget.settle()
	if s.budget.since.Sub(s.lastNote) >= progressInterval && more {
		s.lastNote = s.budget.since
		s.note(s.entry.name(), fmt.Sprintf("%s so far, in %v", count(s.search.Schedules, "schedule"), time.Since(s.entry.began).Round(time.Second)), false)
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
