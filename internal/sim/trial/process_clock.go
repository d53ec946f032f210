package trial

import (
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
)

// How a Process moves the clock.

// afterStep returns the time at which the latest step ends.
func (p *Process) afterStep() int64 {
	s, pace := p.stage, &p.pace
	now := s.Now() + p.spent
	if p.spent = 0; p.realTime.holds > 0 {
		return max(s.Now(), p.realTime.reading())
	}
	if p.progress.busySteps == longBusy { // tasks may spin between the ticks of a quick timer
		pace.spinning = usualSpinning
	}
	mayHurry := pace.quiet >= pace.spinning && !p.setting.Patient && !p.returned && p.cohort != nil && p.hurriedBy < int64(p.setting.Timeout)
	if mayHurry && (pace.polling || p.held.actor != nil || s.NextOwnTimer() != timers.Never) {
		then := pace.after(0, now, p.nextTimer())
		p.hurriedBy, pace.hurried = p.hurriedBy+then-now, true
		return then
	}
	if pace.polling && pace.quiet >= usualSpinning {
		now += pollingTick
	}
	return pace.unhurried(now)
}

// A realTime is the state of a clock that keeps up with the real one, and never jumps.
type realTime struct {
	holds int
	since time.Time
	from  int64
}

func (r *realTime) reading() int64 { return r.from + int64(time.Since(r.since)) }

// HoldRealTime makes the clock keep real time, as it must while the outside takes part, until release or the end of the schedule.
func (p *Process) HoldRealTime() (release func()) {
	r, run := &p.realTime, p.run
	if r.holds++; r.holds == 1 {
		r.since, r.from = time.Now(), p.stage.Now()
	}
	return func() {
		if p.run == run {
			r.holds--
		}
	}
}

// InRealTime reports whether the clock is held to real time.
func (p *Process) InRealTime() bool { return p.realTime.holds > 0 }

// longestNap is how long a director waits for the outside before it looks round.
const longestNap = 20 * time.Millisecond

// idle is for when no task can run. It moves the clock, and reports whether the schedule goes on.
func (p *Process) idle() bool {
	s := p.stage
	due := p.nextTimer()
	switch {
	case p.returned && p.held.actor == nil:
		return p.drainIdle(due)
	case p.InRealTime():
		s.Admit(min(time.Duration(due-p.realTime.reading()), longestNap))
		s.Advance(max(s.Now(), p.realTime.reading()))
		p.progress.busySteps = 0
		return p.lookRound()
	case due == timers.Never:
		return p.concludeStuck()
	}
	p.jump(due)
	return true
}

// idleBesidePollers is idle while tasks that earlier tests have left spin, and yield. They may be watching
// the clock, so it moves in strides, and they get some steps after each.
func (p *Process) idleBesidePollers() bool {
	const pollersSteps, firstStride = 100, int64(time.Millisecond)
	if p.playOffstage(pollersSteps); p.stage.HasArrivals() {
		return true
	}
	due := p.nextTimer()
	if p.returned && p.held.actor == nil {
		return p.drainIdle(due)
	}
	p.jump(min(due, timers.After(p.stage.Now(), max(firstStride, p.progress.stuckFor))))
	return true
}

// busyBackground is how many steps offstage tasks may take, while the schedule's own all wait, before the
// clock stops at fewer of their timers. Earlier tests may have left any number of quick tickers.
const busyBackground = 20_000

func (p *Process) jump(due int64) {
	if g := &p.progress; p.cohort != nil && !p.setting.Patient && g.offstage-g.offstageAtStep > busyBackground {
		own := p.stage.NextOwnTimer()
		if p.held.actor != nil {
			own = min(own, p.held.until)
		}
		if later := min(own, timers.After(p.stage.Now(), (g.waited-g.waitedAtStep)/4)); later > due {
			due, p.coarse = later, true
		}
	}
	p.progress.jump(max(due-p.stage.Now(), 0))
	p.pace.drift = 0
	p.stage.Advance(max(due, p.stage.Now()))
}
