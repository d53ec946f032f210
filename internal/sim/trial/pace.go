package trial

import (
	"time"

	"github.com/gmp/gmp/internal/sched/timers"
)

// A pace moves the virtual clock between steps. When no task can run, the clock
// jumps to the next timer. Otherwise it has two jobs that pull against each other.
//
// Timers must be able to race with work, but a generous timeout must not fire just
// because there is a lot of it. So a step takes the plan's tick until maxDrift has
// passed since the last jump, and no more than lateTick after that.
//
// A loop that waits for a timer must see it fire. So when the tasks seem to be
// spinning, the time that a step takes doubles every few steps, until one does.
type pace struct {
	tick          int64
	lateTick      int64
	maxDrift      int64
	drift         int64
	quiet         int // the weight of the steps since the last progress
	hurry         int // how many steps have seemed to be spinning since a timer fired
	spinning      int // the weight at which they seem to be spinning
	spinningAfter int // the step from which anything counts as spinning

	pollers map[int]bool // the runnable tasks that have yielded or read the clock since the last progress
	polling bool         // every runnable task is one of those
	hurried bool         // hurrying has made a timer fire
}

const (
	usualTick = int64(time.Microsecond)
	maxDrift  = int64(2 * time.Millisecond)

	usualSpinning = 10_000
	yieldWeight   = 20 // a yield or a look at the clock is better evidence than other steps
	doubleEvery   = 8
)

var ticks = [...]int64{usualTick / 10, usualTick, 8 * usualTick, 64 * usualTick}

// noteProgress is for when a task starts, ends, or wakes from more than a lock.
func (p *pace) noteProgress() {
	p.quiet, p.polling = 0, false
	clear(p.pollers)
}

// step weighs a step that is taken while others could run. Polling says little
// while one of those is at work, since that may be what it waits for.
func (p *pace) step(task int, polls bool, others int) {
	p.quiet++
	if !polls {
		return
	}
	if p.pollers == nil {
		p.pollers = map[int]bool{}
	}
	p.pollers[task] = true
	if p.polling = len(p.pollers) > others; p.polling {
		p.quiet += yieldWeight
	}
}

// after returns the time after a step. now is the time before it, and due is the
// next timer.
func (p *pace) after(steps int, now, due int64) int64 {
	if p.quiet < p.spinning && steps < p.spinningAfter {
		return p.unhurried(now)
	}
	// With no timer, the loop may be watching the clock itself.
	p.hurry++
	then := timers.After(now, usualTick<<min(p.hurry/doubleEvery, maxDoublings))
	if then >= due {
		p.hurry, p.hurried = 0, true
		return max(due, now)
	}
	return then
}

func (p *pace) unhurried(now int64) int64 {
	d := p.tick
	if p.drift += d; p.drift > p.maxDrift {
		d = min(d, p.lateTick)
	}
	p.hurry = 0
	return timers.After(now, d)
}

// maxDoublings makes a step about 18 minutes, so that a livelock does not overflow the clock.
const maxDoublings = 30
