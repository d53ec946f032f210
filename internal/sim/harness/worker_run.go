package harness

import (
	"time"

	"github.com/gmp/gmp/internal/sim/stage"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A test's first run, and any other.

// serve gives a test its first run or, if it is parallel, one half of that.
func (w *Worker) serve(e *entry) {
	if e.paused {
		w.beginSegment(e.key)
		if e.omitted = w.over; e.omitted {
			w.stage.Wake(e.task)
			return
		}
	}
	w.keepUpWithRealTime()
	if !e.paused && !w.prepare(e) {
		w.stage.Wake(e.task)
		return
	}
	w.setLimit()
	w.emit(event{Key: e.key, Began: e.token.String()})
	task, pinned := e.task, w.isPinned(e.key)
	if e.began = time.Now(); pinned {
		w.replayed = e
	}
	e.task, e.clean, w.current = nil, e.clean && !w.unclean, &e.attempt
	r := w.Execute(trial.Trial{
		Token: e.token, Cohort: e.cohort, Narrate: pinned && w.Job.Narrate, Replay: pinned && w.Job.Compare,
		CountSteps: e.limits.Pauses > 0, Start: func() { w.stage.Adopt(task) },
	})
	if r.Failed() {
		w.stopInDebugger()
	}
	w.current = nil
	if e.paused = e.subtests.testPaused && !e.paused; e.paused {
		e.beforePause = r
		w.stage.Keep(e.cohort)
		w.stage.Wake(e.task)
		return
	}
	w.conclude(e, firstFailure(e.beforePause, r))
}

// firstFailure makes one result of the two halves of a parallel test.
func firstFailure(before, after trial.Result) trial.Result {
	if before.Failed() {
		before.Returned = after.Returned
		return before
	}
	return after
}

func (w *Worker) isPinned(k key) bool { return w.pin != nil && w.pin.IsFor(k.subject()) }

// keepUpWithRealTime makes up for the time that computing has taken, in whole seconds. It never goes back.
func (w *Worker) keepUpWithRealTime() {
	now := w.stage.Time(w.stage.Now())
	if behind := time.Now().Round(0).Sub(now); behind > time.Second && w.pin == nil {
		w.stage.SetTime(now.Add(behind.Truncate(time.Second)))
	}
}

// prepare chooses the schedule of e's first run, and reports whether there is to be one.
func (w *Worker) prepare(e *entry) bool {
	setting, now := w.base, w.stage.Time(w.stage.Now())
	setting.TestStart, setting.Patient, setting.Leaks = now, e.Patient, trial.EndWhenIdle
	if d, _ := w.timeout(); d > setting.Timeout {
		setting.Timeout = d
	}
	if e.limits.AllowLeaks {
		setting.Leaks = trial.EndAtOnce
	}
	e.token = trial.NthToken(e.subject(), 0, 0, setting)
	if w.isPinned(e.key) {
		setting = *w.pin.Setting
		setting.TestStart = now.Add(max(setting.TestStart.Round(0).Sub(now), 0))
		e.token = w.pin.With(setting)
	}
	e.setting, e.cohort, e.clean = e.token.Setting, new(stage.Cohort), true
	w.stage.SetTime(setting.TestStart)
	if e.Muted || setting.Warm {
		setting.Leaks, setting.MaxSteps = min(setting.Leaks, trial.EndWhenIdle), 0
		w.setLimit()
		w.runQuietly(e, trial.NthToken(e.subject(), 0, 0, setting))
		if e.omitted = e.Muted; e.omitted {
			return false
		}
		w.stage.SetTime(setting.TestStart)
	}
	return true
}

// runQuietly runs e's test once, for what it leaves behind.
func (w *Worker) runQuietly(e *entry, token *trial.Token) {
	size := w.outputSize()
	e.task.Hidden = true
	a, r := w.again(e, trial.Trial{Token: token})
	if e.task.Hidden = false; r.Returned {
		w.stage.Keep(a.cohort)
	} else {
		w.stage.Freeze(a.cohort)
		w.release(a.cohort)
	}
	w.output.Truncate(size)
}

// again runs e's test once more, with a T of its own.
func (w *Worker) again(e *entry, t trial.Trial) (*attempt, trial.Result) {
	w.stage.FollowAll()
	e.repeated = true
	a := &attempt{test: e.test.Again(), cohort: new(stage.Cohort), setting: t.Setting, kernel: e.kernel}
	a.subtests.timesheet = e.subtests.timesheet
	t.Cohort, t.Start, w.current = a.cohort, func() { w.stage.Add(a.test.Run) }, a
	r := w.Execute(t)
	if a.subtests.testPaused {
		w.stage.Keep(a.cohort)
		w.stage.Wake(a.task)
		w.interlude(func() bool { return w.repeatResumed != nil })
		task := w.repeatResumed
		w.repeatResumed, t.Start, w.current = nil, func() { w.stage.Adopt(task) }, a
		r = firstFailure(r, w.Execute(t))
	}
	w.current = nil
	return a, r
}

// conclude follows e's first run.
func (w *Worker) conclude(e *entry, r trial.Result) {
	if w.isPinned(e.key) && w.Replay != "" && w.pin.Steps() > 0 && !r.Token.SameSteps(w.pin) && e.subtests.outside() == "" {
		r.Verdict, r.Detail, r.Story, r.Cycle = trial.Diverged, trial.DescribeDivergence(r.Verdict), nil, false
	} else if r.Verdict == trial.TimedOut {
		r.Detail = "it is still running, and -timeout has passed\n\n" + w.stage.Dump(true)
	} else if e.marked && !r.Failed() { // by a goroutine, while it was paused
		r.Verdict = trial.Failed
	} else if e.skipped && !r.Failed() {
		r.Verdict = trial.Skipped
	}
	o := w.describe(&e.attempt, r)
	o.Clean, o.Fatal = e.clean, !r.Returned
	w.emit(event{Key: e.key, Outcome: &o})
	e.outcome, e.failed = &o, o.failed()
	w.anyFailed = w.anyFailed || e.failed
	w.over = w.over || w.isPinned(e.key) || r.Verdict == trial.TimedOut
	if o.Fatal {
		w.abandon(e)
		return
	}
	w.stage.Keep(e.cohort)
	if e.cohort.Alive > 0 {
		e.cohort.OnReached = func() {
			e.cohort.OnReached, e.reached = nil, true
			w.emit(event{Key: e.key, Reached: true})
		}
	}
	if w.Job.Search && !e.Searched && w.Job.searches(e.key) && r.Verdict == trial.Passed {
		found := w.search(e, r)
		if w.emit(event{Key: e.key, Search: &found}); len(found.Found) > 0 {
			w.stage.Quieten(e.cohort) // which would slow every later repeat. The process is unclean already
		}
	}
	w.stage.Wake(e.task)
}

// cleanUpSteps bounds the cleanups of a test that has not returned. They may well wait for what is stuck.
const cleanUpSteps = 100_000

// abandon has package testing report a test that will never return, and go on to the next.
func (w *Worker) abandon(e *entry) {
	w.unclean = true
	w.stage.FollowAll()
	w.stage.Freeze(e.cohort)
	setting, cohort := w.base, new(stage.Cohort)
	setting.MaxSteps = cleanUpSteps
	w.Execute(trial.Trial{Token: trial.NthToken("", 0, 0, setting), Cohort: cohort, Within: time.Second, Start: func() {
		w.stage.Add(func() {
			defer w.Return()
			e.test.CleanUp()
		})
	}})
	w.stage.Freeze(cohort)
	w.release(e.cohort)
	delete(w.tests, e.test)
	w.stage.Add(func() { e.test.Abandon(w.logged(e)) })
}
