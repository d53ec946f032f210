//go:build modelcheck

package sched_test

import (
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

func TestModelRemoval(t *testing.T) {
	sched.Model(t, "against a timer", 1, func(r *sched.Rig) string {
		parent := r.Group(r.Root(), "parent", sched.Limits{})
		g := r.Group(parent, "child", sched.Limits{})
		r.Submit(g, "earlier", nothing)
		r.After(sched.TimeSlice, g, "timer's", func() { expect("whether a running task's group is removed", g.Removed(), false) })
		var closed bool
		modelcheck.Race(func() { r.Pass(sched.TimeSlice) }, func() { closed = g.CloseIfIdle() })
		expect("the parent's count of tasks", parent.Stats().Completed, 2)
		expect("the runtime's count of tasks", r.Counts().Completed, 2)
		return either(closed, either(g.Removed(), "removed", "restored"), "kept")
	}, "kept", "removed", "restored")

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
