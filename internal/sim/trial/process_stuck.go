package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

// How a Process tells a test that will never return from one that is only long. A ticker keeps the clock
// moving for ever, so a deadlock beside one is judged as go test would judge it: by the timeout.

// A progress counts steps, and the time that the clock has jumped while no task could run.
type progress struct {
	steps, offstage int
	waited          int64
	jumps           int
	busySteps       int // since the last jump
	lookedAt        int // steps and offstage, at the last lookRound

	// These are since a test's own function last took a step.
	stuckSteps int
	stuckFor   int64
}

// note follows a step of a, which is nil for a turn of the tasks that are offstage.
func (g *progress) note(a *stage.Actor) {
	g.steps++
	if a == nil {
		return
	}
	g.busySteps++
	if g.stuckSteps++; a.IsTest {
		g.stuckSteps, g.stuckFor = 0, 0
	}
}

func (g *progress) jump(by int64) {
	g.jumps++
	g.waited, g.stuckFor, g.busySteps = timers.After(g.waited, by), timers.After(g.stuckFor, by), 0
}

const (
	lookRoundEvery = 1 << 14 // steps
	// A test may wait out any time, since it is virtual, so long as that takes fewer steps of other tasks than this.
	stuckSteps = 50_000
	// A schedule that takes this many times its limit of steps, but not in a row, is cut short.
	stepsPerLimit = 10
)

// isOver is asked before each step.
func (p *Process) isOver() bool {
	g, limit, timeout := &p.progress, p.setting.MaxSteps, p.setting.Timeout
	if all := g.steps + g.offstage; all-g.lookedAt >= lookRoundEvery {
		if g.lookedAt = all; !p.lookRound() {
			return true
		}
	}
	if p.returned {
		return p.drained()
	}
	if p.cohort == nil || p.InRealTime() {
		return false
	}
	if limit > 0 && g.busySteps == limit/2 { // or it might be the strategy that starves it
		p.schedule.BeFair()
	}
	switch {
	case g.stuckFor >= int64(timeout) && (g.stuckSteps >= stuckSteps || p.hasNoTimers()) && p.testIsBlocked():
		p.conclude(Deadlock, "the test has been blocked for %v of virtual time, which is its timeout, while only other tasks have run", timeout)
	case g.waited >= int64(timeout) && g.steps >= p.PollingSteps && g.stuckSteps < min(stuckSteps, g.steps/2):
		p.conclude(StepLimit, "the test has not returned after %v of virtual time, which is its timeout", timeout)
	case limit > 0 && g.busySteps >= limit && !p.setting.Patient:
		p.conclude(StepLimit, "the test has not returned after %d steps: a livelock, or a test that needs a higher limit", limit)
	case limit > 0 && g.steps >= stepsPerLimit*limit:
		p.cutShort = true
	default:
		return false
	}
	return true
}

func (p *Process) hasNoTimers() bool {
	return p.schedule.Runnable() == 0 && p.stage.NextOwnTimer() == timers.Never
}

// testIsBlocked reports whether the functions of the test and its subtests all wait, with no deadline.
func (p *Process) testIsBlocked() bool {
	if slices.ContainsFunc(p.stage.Actors(), func(a *stage.Actor) bool {
		return a.IsTest && a.State != stage.Ended && (a.State != stage.Waiting || a.HasDeadline())
	}) {
		p.progress.stuckFor = 0
		return false
	}
	return true
}

// concludeStuck is for when no task can run, and no timer is set. It reports whether the outside has changed that.
func (p *Process) concludeStuck() (goesOn bool) {
	s := p.stage
	p.Chores()
	if p.setting.MaxSteps == 0 && p.run.Verdict() == Passed && p.hasOutsiders() {
		s.Admit(quietGrace)
	}
	if p.collectArrivals(); p.schedule.Runnable() > 0 || p.playOffstage(1) {
		return true
	}
	if p.cohort == nil && p.hasOutsiders() {
		return p.lookRound()
	}
	p.conclude(Deadlock, "no task can run, and no timer is set")
	return false
}

func (p *Process) hasOutsiders() bool {
	for a := range p.stage.Live {
		if a.Aside {
			return true
		}
	}
	return false
}

// ownTasks returns the schedule's actors, with those that are not worth listing as if they had ended.
func (p *Process) ownTasks() []*stage.Actor {
	tasks := slices.Clone(p.stage.Actors())
	for i, a := range tasks {
		if p.returned && !p.drain.stuck[a] {
			tasks[i] = &stage.Actor{ID: a.ID, Name: a.Name, State: stage.Ended}
		}
	}
	return tasks
}

// A drain is the part of a schedule after its test has returned. It goes in periods, each as long as
// all before it. A task that waits for a whole period, with no deadline, may be stuck.
type drain struct {
	begun  bool
	from   progress
	period int                  // the step at which the present one ends
	steps  map[*stage.Actor]int // each task's, when it began
	alive  int                  // at its beginning
	late   bool                 // the clock has jumped

	shared map[*sched.Object]bool
	stuck  map[*stage.Actor]bool
	left   string
}

const (
	firstDrainPeriod = 1000
	stepsToEnd       = 20        // more, for each task
	longestDrain     = 1_000_000 // steps
	// A task that is blocked for less than this is given the benefit of the doubt, and so is
	// one beside a timer that is due later than longestDrainTime.
	shortestLeak     = time.Minute
	longestDrainTime = 48 * time.Hour
)

// drained is isOver, once the test has returned.
func (p *Process) drained() bool {
	dr, g := &p.drain, &p.progress
	if p.held.actor != nil && p.setting.Leaks != EndAtOnce {
		return false
	}
	if p.setting.Leaks == EndAtOnce || p.cohort.Alive == 0 && p.schedule.Runnable() == 0 || dr.late && p.run.failing.Load() {
		return true
	}
	if !dr.begun {
		dr.begun, dr.from, dr.period, dr.alive = true, *g, firstDrainPeriod+stepsToEnd*p.cohort.Alive, p.cohort.Alive
	}
	steps := g.steps + g.offstage - dr.from.steps - dr.from.offstage
	if steps < dr.period {
		return false
	}
	if p.cohort.Alive < dr.alive { // they are still ending
		dr.period, dr.alive = 2*steps, p.cohort.Alive
		return false
	}
	if p.setting.Leaks == EndWhenIdle || p.InRealTime() {
		return true
	}
	waited := time.Duration(g.waited - dr.from.waited)
	switch suspects := p.findStuck(); {
	case suspects == 0:
		p.describeLeft(waited)
	case dr.steps == nil || waited < p.setting.Timeout && steps < longestDrain:
		dr.period = 2 * steps
		p.beginPeriod()
		return false
	case waited >= shortestLeak:
		p.conclude(Leaked, "the test has returned, leaving %s that nothing has woken in %v of virtual time", count(suspects, "task"), waited.Round(time.Second))
	default:
		p.describeLeft(waited)
	}
	return true
}

func (p *Process) beginPeriod() {
	p.drain.steps = map[*stage.Actor]int{}
	for _, a := range p.stage.Actors() {
		p.drain.steps[a] = a.Steps
	}
}

// drainIdle is idle, once the test has returned.
func (p *Process) drainIdle(due int64) bool {
	dr, s := &p.drain, p.stage
	waited := time.Duration(p.progress.waited - dr.from.waited)
	if p.InRealTime() || p.run.failing.Load() {
		return false
	}
	if slices.ContainsFunc(s.Actors(), func(a *stage.Actor) bool { return a.OnSocket && p.isLeft(a) && !a.HasDeadline() }) {
		dr.left = "left a socket open, so leaks are not checked" // whoever uses it may wake any of them
		return false
	}
	if due != timers.Never && due-s.Now() < int64(longestDrainTime-waited) {
		if quarter := longestDrainTime / 4; waited < quarter && due-s.Now() >= int64(quarter-waited) {
			p.beginPeriod() // for slow timers, which take few steps
		}
		dr.late = true
		p.jump(due)
		return true
	}
	if s.NextOwnTimer() == timers.Never {
		dr.steps = nil
	}
	if suspects := p.findStuck(); suspects > 0 && (s.NextOwnTimer() == timers.Never || waited >= longestDrainTime/2) {
		p.conclude(Leaked, "the test has returned, leaving %s that nothing can wake", count(suspects, "task"))
	} else {
		p.describeLeft(waited)
	}
	return false
}

// findStuck counts the test's tasks that have waited for the whole of this period, for something of its own.
func (p *Process) findStuck() int {
	dr := &p.drain
	dr.stuck = map[*stage.Actor]bool{}
	for _, a := range p.stage.Actors() {
		still := dr.steps == nil || dr.steps[a] == a.Steps
		if p.isLeft(a) && a.State == stage.Waiting && still && !a.Aside && !a.OnSocket && !a.HasDeadline() && !dr.isShared(a) {
			dr.stuck[a] = true
		}
	}
	return len(dr.stuck)
}

func (dr *drain) isShared(a *stage.Actor) bool {
	return slices.ContainsFunc(a.Awaited, func(o *sched.Object) bool { return dr.shared[o] })
}

func (p *Process) isLeft(a *stage.Actor) bool {
	return a.Cohort == p.cohort && a.State != stage.Ended && !a.Stranded()
}

// describeLeft says which of the tasks that are left, none of which is stuck, may still finish.
func (p *Process) describeLeft(waited time.Duration) {
	var looping, waiting int
	for _, a := range p.stage.Actors() {
		if !p.isLeft(a) {
			continue
		}
		if a.State == stage.Waiting && (p.drain.isShared(a) || p.drain.stuck[a] || waited == 0 && a.HasDeadline()) {
			waiting++
		} else {
			looping++
		}
	}
	var parts []string
	if looping > 0 {
		text := "left " + count(looping, "goroutine") + " running, in a loop that had not ended "
		if waited < time.Second {
			parts = append(parts, text+"when it was given up")
		} else {
			parts = append(parts, text+waited.Round(time.Second).String()+" later")
		}
	}
	if waiting > 0 {
		parts = append(parts, "left "+count(waiting, "goroutine")+" waiting, which could still finish")
	}
	p.drain.left = strings.Join(parts, "; ")
}
