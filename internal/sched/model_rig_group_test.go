//go:build modelcheck

package sched

import (
	"time"

	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// The rig's part in the scenarios of groups: their set-up, time, and what the monitor does.

// Lengths of time that the scenarios depend on.
const (
	TimeSlice   = time.Duration(timeSlice)
	MonitorTick = time.Duration(monitorTick)
	MaxPause    = time.Duration(maxPause)
)

// Group adds a child of the default weight.
func (r *Rig) Group(parent *Group, name string, limits Limits) *Group {
	limits.Weight = DefaultWeight
	return parent.newChild(name, limits)
}

// Pass moves the clock.
func (r *Rig) Pass(d time.Duration) { r.clock.Add(int64(d)) }

// Wait moves the clock outside the race, and lets what falls due run.
func (r *Rig) Wait(d time.Duration) {
	r.Pass(d)
	modelcheck.Settle()
}

// After arms a timer, whose function must run exactly once.
func (r *Rig) After(d time.Duration, g *Group, name string, body func()) {
	(&Callback{Group: g, Fn: r.Task(name, body)}).Arm(nil, r.rt.now()+int64(d))
}

// Bill is the monitor's part in charging g for what it has computed without a processor.
func (r *Rig) Bill(g *Group, cpu time.Duration) {
	r.rt.fair.bill(g, int64(cpu), r.rt.now(), withoutProcessor)
	r.rt.wakeIfNeeded()
}

// Preempt is the monitor's part in making room for work that waits.
func (r *Rig) Preempt() { r.rt.retakeOverrun(r.rt.now()) }

// WatchIdleGroups starts the monitor's part in WhenIdle: it looks, and sleeps. The first look
// is in the race, and no processor has been taken since the one before.
func (r *Rig) WatchIdleGroups() (stop func()) {
	mon, stopped := newMonitor(r.rt), false
	mon.acquisitions, mon.nextTrim = r.rt.acquisitions, r.rt.now()+retireAfter
	select {
	case <-r.rt.monitorWake:
	default:
	}
	modelcheck.Go(func() {
		for modelcheck.AwaitRace(); !stopped; mon.sleep(r.rt.now()) {
			r.rt.groups.notifyIdle()
		}
	})
	return func() {
		stopped = true
		r.rt.wakeMonitor()
	}
}

// RemoveClosedGroups is the monitor's part in Close.
func (r *Rig) RemoveClosedGroups() { r.rt.removeClosedGroups() }

// NotifyIdle is one of the monitor's looks for WhenIdle.
func (r *Rig) NotifyIdle() { r.rt.groups.notifyIdle() }

// checkFairQueue is for a runtime at rest, where a count that is left over would hold work back for good.
func (r *Rig) checkFairQueue() {
	f := &r.rt.fair
	if active, loose := f.active.Load(), f.loose.Load(); active != 0 || loose != 0 || f.waiting != 0 {
		modelcheck.Failf("at rest, the fair queue has %d active shares, %d waiting, and %d loose tasks", active, f.waiting, loose)
	}
}
