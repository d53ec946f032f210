//go:build modelcheck

package sched_test

import (
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

func TestModelWhenIdle(t *testing.T) {
	// relay has a task start another and end, so the subtree is idle only when both have.
	relay := func(from, to int) func(*sched.Rig) string {
		return func(r *sched.Rig) string {
			parent := r.Group(r.Root(), "parent", sched.Limits{})
			groups := []*sched.Group{parent, r.Group(parent, "child", sched.Limits{})}
			var ended bool
			second := r.Task("second", func() { new(place).occupy(nothing); ended = true })
			holdIn(r, groups[from], "first", func() { groups[to].Start(sched.Current(), second, false) })
			var notified int
			modelcheck.Race(func() {
				parent.WhenIdle(func() {
					expect("whether the last task has ended", ended, true)
					notified++
				})
			})
			outcome := either(notified > 0, "at once", "later")
			r.NotifyIdle()
			expect("the number of notices", notified, 1)
			return outcome
		}
	}
	sched.Model(t, "against a spawn in the same group", 1, relay(0, 0), "at once", "later")
	sched.Model(t, "against a spawn in the parent", 1, relay(1, 0), "at once", "later")

	// sleep has the last task end as the monitor, which has just seen it, goes to sleep.
	sleep := func(handedOff bool) func(*sched.Rig) string {
		return func(r *sched.Rig) string {
			g := r.Group(r.Root(), "group", sched.Limits{})
			if last := holdIn(r, g, "last", nothing); handedOff {
				r.HandOff(last)()
			}
			var notified bool
			g.WhenIdle(func() { notified = true })
			defer r.WatchIdleGroups()()
			modelcheck.Race()
			outcome := either(notified, "at once", "after a tick")
			r.Wait(sched.MonitorTick)
			expect("whether the waiter has been told", notified, true)
			return outcome
		}
	}
	sched.Model(t, "against the monitor's sleep", 1, sleep(false), "at once", "after a tick")
	sched.Model(t, "against the monitor's sleep, after a hand-off", 1, sleep(true), "at once")
}
