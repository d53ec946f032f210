//go:build modelcheck

package sched_test

import (
	"fmt"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// Under halfCore, overdraft is a debt that makes a group withhold, and that MaxPause repays.
var halfCore = sched.Limits{MaxCPU: 0.5}

const overdraft = 10 * sched.TimeSlice

// spawner returns a task of g that will call last and end with a child next in line, by the
// quick path that starts the child on the same stack.
func spawner(r *sched.Rig, g *sched.Group, last, child func()) (t *sched.Task) {
	r.Submit(g, "parent", func() {
		t = sched.Current()
		gmp.Go(r.Task("child", child))
		modelcheck.AwaitRace()
		last()
		t.BeFineGrained()
	})
	modelcheck.Settle()
	return t
}

func TestModelWithholding(t *testing.T) {
	// putBack counts the dispatches that started nothing, given how many tasks have started.
	putBack := func(r *sched.Rig, started uint64) uint64 { return r.Counts().Switches - started }

	sched.Model(t, "against a hand-off", 1, func(r *sched.Rig) string {
		g := r.Group(r.Root(), "group", halfCore)
		var repaid bool
		parent := spawner(r, g, nothing, func() { expect("whether the debt is repaid as a task starts", repaid, true) })
		r.Bill(g, overdraft)
		modelcheck.Race(r.HandOff(parent))
		repaid = true
		r.Wait(sched.MaxPause)
		return fmt.Sprint(putBack(r, 2))
	}, "0", "1")

	sched.Model(t, "against a thief", 2, func(r *sched.Rig) string {
		g := r.Group(r.Root(), "group", halfCore)
		var repaid bool
		holdIn(r, g, "thief's last", nothing)
		spawner(r, g, func() { r.Bill(g, overdraft) }, func() {
			if !repaid && putBack(r, 3) > 0 {
				modelcheck.Failf("a task that has been put back starts before the debt is repaid")
			}
		})
		modelcheck.Race()
		repaid = true
		r.Wait(sched.MaxPause)
		return fmt.Sprint(putBack(r, 3))
	}, "0", "1", "2")

	sched.Model(t, "against a started task that is readied", 1, func(r *sched.Rig) string {
		g := r.Group(r.Root(), "group", halfCore)
		c := gmp.NewChan[int](0)
		var resumed, repaid bool
		r.Submit(g, "started", func() { recv(c, 1); resumed = true })
		modelcheck.Settle()
		r.Bill(g, 4*sched.MaxPause)
		r.Submit(g, "new", func() { expect("whether the debt is repaid as a task starts", repaid, true) })
		modelcheck.Race(func() { r.Pass(sched.MaxPause) }, func() { c.Send(1) })
		outcome := either(resumed, "in this turn", "in the next")
		r.Wait(sched.MaxPause)
		expect("whether the started task has resumed", resumed, true)
		repaid = true
		r.Wait(time.Second)
		return outcome
	}, "in this turn", "in the next")
}

func TestModelEndOfPause(t *testing.T) {
	// paused returns a group whose parent is.
	paused := func(r *sched.Rig) (parent, child *sched.Group) {
		parent = r.Group(r.Root(), "parent", halfCore)
		child = r.Group(parent, "child", sched.Limits{})
		r.Bill(child, overdraft)
		modelcheck.Settle()
		return parent, child
	}

	sched.Model(t, "against a submission", 1, func(r *sched.Rig) string {
		_, child := paused(r)
		awake := r.Acquisitions() + 1
		modelcheck.Race(func() { r.Pass(sched.MaxPause) }, func() { r.Submit(child, "new", nothing) })
		return howFound(r, awake)
	}, "after a wake", "before the sleep")

	sched.Model(t, "against the lifting of the cap", 1, func(r *sched.Rig) string {
		parent, child := paused(r)
		r.Submit(child, "queued", nothing)
		modelcheck.Race(func() { r.Pass(sched.MaxPause) }, func() { parent.SetLimits(sched.Limits{Weight: sched.DefaultWeight}) })
		throttled := time.Duration(parent.Stats().Throttled)
		if throttled >= 2*sched.MaxPause {
			modelcheck.Failf("the pause is counted twice")
		}
		return either(throttled < sched.MaxPause, "cut short", "served")
	}, "cut short", "served")
}
