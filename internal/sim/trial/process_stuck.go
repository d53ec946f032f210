package trial

import (
	"slices"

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

	// These are as they were at the schedule's latest step.
	offstageAtStep int
	waitedAtStep   int64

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
	g.offstageAtStep, g.waitedAtStep = g.offstage, g.waited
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
	if p.pausedAt > 0 && p.held.actor == nil {
		return g.steps > p.pausedAt+settlingSteps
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
