package sched

import (
	"math"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Neither Go nor the kernel keeps a goroutine's CPU time, so it is worked out. A stretch is
// the time between two clock reads on a processor, or the time for which a task is detached.
// A brief one is all CPU time. A longer one may hide a wait, so it is read through a gauge:
// at its end, and at each of the monitor's ticks within it. That sorts the time into
//
//	likely    the task was seen computing, or Go never took it off its thread
//	doubtful  it ran for some of that time, but was not seen to
//	neither   it did not run
//
// and the ledger (cpu_ledger.go) prices the first two, so that they add up to what the kernel
// says the process has used.

// A gauge is how far a stretch has been read.
type gauge struct {
	covered int64           // from the start of the stretch
	last    engine.Activity // what the monitor saw then, or Unseen if it has not looked
	billed  int64           // by the monitor
	waited  bool            // it may have
}

type reading struct{ likely, doubtful int64 }

// A reader is who reads a gauge.
type reader uint8

const (
	byItself reader = iota // the task, or its machine just after it: of course it is running, so that says nothing
	byOutsider
)

// read takes the gauge on to the given time from the start of t's stretch.
func (g *gauge) read(t *Task, until int64, who reader) (r reading) {
	span := max(until-g.covered, 0)
	g.covered += span
	look := t.stack.Look()
	stopped := t.noteStops(look)
	from, to := g.last, look.Activity
	if who == byItself {
		if g.last = engine.Unseen; from == engine.Unseen && to != engine.Unseen && !stopped {
			return reading{likely: span}
		}
		to = from
	} else {
		if g.last = to; !stopped && (to == engine.Resting || to == engine.Woken || to == engine.Displaced) {
			return r
		}
		if from == engine.Unseen {
			from = to
		}
	}
	for _, end := range [...]engine.Activity{from, to} {
		if end.Busy() {
			r.likely += span / 2
		} else {
			r.doubtful += span / 2
			g.waited = true
		}
	}
	return r
}

// noteStops reports whether Go has taken t off its thread since the last call.
func (t *Task) noteStops(look engine.Look) (stopped bool) {
	if stopped = t.stops.Load() != uint32(look.Stops); stopped {
		t.stops.Store(uint32(look.Stops))
	}
	return stopped
}

// A duty is what a group's tasks, of those that had run, were lately seen doing. Only the monitor
// writes it.
type duty struct {
	busy   average // less a half, which is what it starts at
	unsure average
}

type average struct{ bits atomics.NativeUint64 }

func (a *average) load() float64 { return math.Float64frombits(a.bits.Load()) }

func (a *average) add(sample float64) {
	old := a.load()
	a.bits.Store(math.Float64bits(old + (sample-old)/dutyMemory))
}

// belief returns how much of the group's doubtful time is likely to be CPU time.
func (d *duty) belief() float64 { return 0.5 + d.busy.load() + leastDuty }

func (d *duty) note(seen engine.Activity) {
	var busy, unsure float64
	switch {
	case seen.Busy():
		busy = 0.5
	case seen == engine.Resting || seen == engine.Woken:
		busy = -0.5
	default:
		unsure = 1
	}
	d.busy.add(busy)
	d.unsure.add(unsure)
}

// discount is for a stretch that the monitor has not seen. Go does not count a system call as a stop.
func (d *duty) discount(r reading) reading {
	calls := int64(float64(r.likely) * d.unsure.load())
	return reading{r.likely - calls, r.doubtful + calls}
}

// use is what a task has had.
type use struct {
	ran int64 // time with a processor
	cpu int64
}

// charge advances p's clock, and counts the time as its group's. It needs p.mu. t is the task
// that has been running, if any: the caller, or one that has just switched to it.
func (p *processor) charge(now int64, t *Task) (u use) {
	u.ran = max(now-p.now, 0)
	p.now += u.ran
	if l := p.lane; l != nil {
		u.cpu = p.cpuTime(u.ran, t)
		l.counts.Ran += u.ran
		l.counts.CPU += u.cpu
		if p.turn.cpu += u.cpu; p.gauge.waited {
			p.turn.idle += max(u.ran-u.cpu-p.gauge.billed, 0)
		}
	}
	p.gauge = gauge{}
	return u
}

func (p *processor) cpuTime(stretch int64, t *Task) (cpu int64) {
	rt := p.rt
	cpu = max(stretch-p.gauge.covered, 0)
	switch {
	case rt.heldClock.Load() != nil: // it all counts
	case stretch < briefStretch:
		if p.clocked += cpu; p.clocked >= monitorTick {
			rt.ledger.clocked.Add(p.clocked)
			p.clocked = 0
		}
		if t != nil {
			t.noteStops(t.stack.Look())
		}
	case t == nil:
		cpu = rt.ledger.price(reading{likely: cpu}, p.lane.group, p.now)
	default:
		g := p.lane.group
		cpu = rt.ledger.price(g.duty.discount(p.gauge.read(t, stretch, byItself)), g, p.now)
	}
	if t != nil {
		t.meter.Load().add(cpu)
	}
	return cpu
}

// sample reads the gauge of p's running task from outside. It needs p.mu, and the caller must
// pass the result to the fair queue.
func (p *processor) sample(now int64) (cpu int64) {
	t := p.running
	if now-p.now < briefStretch || p.rt.heldClock.Load() != nil {
		return 0
	}
	cpu = t.bill(t.group, p.gauge.read(t, now-p.now, byOutsider), now)
	p.gauge.billed += cpu
	return cpu
}

// bill counts a reading of t, which is in g, outside any lane.
func (t *Task) bill(g *Group, r reading, now int64) (cpu int64) {
	if r == (reading{}) {
		return 0
	}
	cpu = g.rt.ledger.price(r, g, now)
	g.cpu.Add(cpu)
	t.meter.Load().add(cpu)
	return cpu
}
