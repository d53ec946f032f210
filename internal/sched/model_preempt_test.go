//go:build modelcheck

package sched_test

import (
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

func TestModelPreemption(t *testing.T) {
	preempted := func(r *sched.Rig) string { return either(r.Counts().Handoffs > 0, "preempted", "too late") }

	// race preempts a task as it goes on to then, while another of its group is queued. That one
	// must not start meanwhile, and nothing but the first task's machine is left to start it.
	race := func(limits sched.Limits, then func()) func(*sched.Rig) string {
		return func(r *sched.Rig) string {
			g := r.Group(r.Root(), "group", limits)
			var only place
			r.Submit(g, "overrunner", func() {
				only.occupy(modelcheck.AwaitRace)
				then()
			})
			modelcheck.Settle()
			r.Submit(g, "queued", func() { only.occupy(nothing) })
			r.Wait(sched.TimeSlice)
			modelcheck.Race(r.Preempt)
			return preempted(r)
		}
	}
	// A second processor leaves the cores uncrowded, so that only MaxProcs holds work back.
	limited, unlimited := sched.Limits{Preempt: true, MaxProcs: 1}, sched.Limits{Preempt: true}
	sched.Model(t, "as it ends, at MaxProcs", 2, race(limited, nothing), "preempted", "too late")
	sched.Model(t, "as it returns, at MaxProcs", 2, race(limited, gmp.Checkpoint), "preempted", "too late")
	sched.Model(t, "as it ends, on a crowded core", 1, race(unlimited, nothing), "preempted", "too late")
	sched.Model(t, "as it returns, on a crowded core", 1, race(unlimited, gmp.Checkpoint), "preempted", "too late")

	sched.Model(t, "by a submission, as it ends", 1, func(r *sched.Rig) string {
		holdIn(r, r.Group(r.Root(), "group", unlimited), "overrunner", nothing)
		r.Pass(sched.TimeSlice)
		modelcheck.Race(func() { r.Submit(r.Root(), "new", nothing) })
		return preempted(r)
	}, "preempted", "too late")
}
