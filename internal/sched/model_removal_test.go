//go:build modelcheck

package sched_test

import (
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

func TestModelRemoval(t *testing.T) {
	sched.Model(t, "of an idle group against a timer", 1, func(r *sched.Rig) string {
		g := r.Group(r.Group(r.Root(), "parent", sched.Limits{}), "child", sched.Limits{})
		r.After(sched.TimeSlice, g, "timer's", nothing)
		outcome := "kept"
		modelcheck.Race(func() { r.Pass(sched.TimeSlice) }, func() {
			if g.CloseIfIdle() {
				outcome = "removed"
			}
		})
		expect("whether the group is gone", g.Removed(), outcome == "removed")
		return outcome
	}, "kept", "removed")

	sched.Model(t, "of a closed group against a timer", 1, func(r *sched.Rig) string {
		parent := r.Group(r.Root(), "parent", sched.Limits{})
		g := r.Group(parent, "child", sched.Limits{})
		r.Submit(g, "earlier", nothing)
		r.After(sched.TimeSlice, g, "timer's", func() { expect("whether a running task's group is removed", g.Removed(), false) })
		g.Close()
		modelcheck.Race(func() { r.Pass(sched.TimeSlice) }, r.RemoveClosedGroups)
		expect("the parent's count of tasks", parent.Stats().Completed, 2)
		expect("the runtime's count of tasks", r.Counts().Completed, 2)
		return either(g.Removed(), "removed", "kept or restored")
	}, "removed", "kept or restored")

	sched.Model(t, "against the end of a task that was handed off", 1, func(r *sched.Rig) string {
		parent := r.Group(r.Root(), "parent", sched.Limits{})
		g := r.Group(parent, "child", sched.Limits{})
		r.HandOff(holdIn(r, g, "blocked", nothing))()
		var closed bool
		modelcheck.Race(func() { closed = g.CloseIfIdle() })
		expect("the parent's count of blocked tasks", parent.Stats().Blocked, 0)
		return either(closed, "removed", "kept")
	}, "kept", "removed")
}
