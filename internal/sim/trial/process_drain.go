package trial

import (
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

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
	case p.stuckTogether():
		p.conclude(Leaked, "the test has returned, leaving %s that nothing has woken in %d steps, and some that had been waking each other", count(suspects, "task"), steps/2)
	default:
		p.describeLeft(waited)
	}
	return true
}

// stuckTogether reports whether two stuck tasks were last woken by each other, so that neither is only waiting for work to end.
func (p *Process) stuckTogether() bool {
	actors := p.stage.Actors()
	return slices.ContainsFunc(actors, func(a *stage.Actor) bool {
		return p.drain.stuck[a] && a.Cause != 0 && p.drain.stuck[actors[a.Cause-1]] && actors[a.Cause-1].Cause == a.ID
	})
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
	if p.setting.Leaks == FindLockLeaks && !slices.ContainsFunc(p.stage.Actors(), func(a *stage.Actor) bool { return dr.stuck[a] && a.Op.Locks() }) {
		clear(dr.stuck)
	}
	return len(dr.stuck)
}

func (dr *drain) isShared(a *stage.Actor) bool {
	return !a.Op.Locks() && slices.ContainsFunc(a.Awaited, func(o *sched.Object) bool { return dr.shared[o] })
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
