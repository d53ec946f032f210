package soak

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

// overrun is longer than a slice and the monitor's tick together.
const overrun = 4 * time.Millisecond

// compute makes no gmp call.
func compute(d time.Duration) {
	for start := time.Now(); time.Since(start) < d; {
	}
}

// passTime does one of the things that a group is billed for in different ways.
func (a *agent) passTime() {
	d := a.moment()
	if a.oneIn(32) {
		d = overrun
	}
	switch a.rand.IntN(8) {
	case 0:
		compute(d)
	case 1: // it may come back with no processor
		time.Sleep(pick(a.rand, a.moment(), a.moment(), overrun/2))
		compute(d)
	case 2:
		gmp.Sleep(a.moment())
	case 3, 4:
		gmp.Yield()
	}
}

// inNewGroup calls f with a group that it then closes and waits for, unless it is too late.
func (a *agent) inNewGroup(config gmp.GroupConfig, f func(*gmp.Group)) {
	g, err := a.rt.NewGroup(config)
	if a.checkUnlessClosed(err) {
		f(g)
		a.check(g.Close())
		a.check(g.Wait(context.Background()))
	}
}

// mostHogs leaves the other activities some of the cores.
const mostHogs = 2

// preemption has a job compute, with no gmp call, until a task that may be queued behind it has run.
func (a *agent) preemption() {
	defer a.hogs.Add(-1)
	if a.hogs.Add(1) > mostHogs || a.policy == gmp.UserThreads { // which hands nothing off
		a.passTime()
		return
	}
	config := randomShare(a.rand)
	config.Preempt = true
	a.inNewGroup(config, func(g *gmp.Group) {
		for range 1 + a.rand.IntN(2) {
			hog := a.fork()
			a.submit(g.Go, func() {
				if hog.oneIn(4) {
					time.Sleep(overrun)
				}
				var released atomic.Bool
				hog.submit(a.rt.Go, func() { released.Store(true) })
				for !released.Load() {
				}
				hog.maybeYield()
			})
		}
	})
}

// A debt outlasts a short round, so a round has few.
const mostDebts = 2

// debt has a job overdraw its group's cap by more than one pause repays, so that the group
// withholds the children that the job then waits for. Now and then the cap is lifted meanwhile.
func (a *agent) debt() {
	if !a.oneIn(4) || a.debts.Add(1) > mostDebts {
		a.passTime()
		return
	}
	a.inNewGroup(gmp.GroupConfig{MaxCPU: 0.05, Preempt: a.oneIn(2)}, func(g *gmp.Group) {
		debtor, resumed := a.fork(), gmp.NewChan[struct{}](0)
		a.submit(pick(a.rand, g, g.Keyed("key")).Go, func() {
			compute(3 * overrun)
			gmp.Checkpoint()
			resumed.Close()
			debtor.together(debtor.size(8), (*agent).maybeYield)
		})
		if resumed.Recv(); !a.oneIn(4) {
			gmp.Sleep(a.moment())
			a.check(g.SetConfig(gmp.GroupConfig{}))
		}
	})
}

// meters measures a job and its children with one meter, and part of that with another.
func (a *agent) meters() {
	var whole, part gmp.Meter
	a.inNewGroup(randomShare(a.rand), func(g *gmp.Group) {
		measure := func(within func(func())) {
			job := a.fork()
			a.submit(g.Go, func() {
				whole.Measure(func() {
					within(func() {
						for range job.size(4) {
							gmp.Go(job.counted(job.fork().passTime))
						}
						job.passTime()
					})
				})
			})
			a.check(g.Wait(context.Background()))
			a.rt.Stats() // waits for the monitor, if it is in the middle of billing
		}
		measure(part.Measure)
		before := part.CPUTime()
		if total := whole.CPUTime(); before < 0 || before > total {
			a.failf("a meter has %v, and one around it %v", before, total)
		}
		measure(unannounced)
		if after := part.CPUTime(); after != before {
			a.failf("a meter went from %v to %v while it measured nothing", before, after)
		}
	})
}
