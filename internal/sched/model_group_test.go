//go:build modelcheck

package sched_test

import (
	"testing"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

// A place is where only one task may be at a time.
type place struct{ occupants modelcheck.Variable }

// occupy calls f there. The checker may stop the caller on the way in and out.
func (p *place) occupy(f func()) {
	if p.occupants.Update(func(n int64) int64 { return n + 1 }) > 0 {
		modelcheck.Failf("two tasks are in a place for one")
	}
	f()
	p.occupants.Update(func(n int64) int64 { return n - 1 })
}

// holdIn starts a task of g that keeps a processor until the race begins, and then runs body.
func holdIn(r *sched.Rig, g *sched.Group, name string, body func()) (t *sched.Task) {
	r.Submit(g, name, func() {
		t = sched.Current()
		modelcheck.AwaitRace()
		body()
	})
	modelcheck.Settle()
	return t
}

func TestModelNestedSubmitAgainstSleep(t *testing.T) {
	// race has the last task of one group end as a new one is submitted to another. Both are
	// within a parent that may have one processor.
	race := func(last, next string) func(*sched.Rig) string {
		return func(r *sched.Rig) string {
			parent := r.Group(r.Root(), "parent", sched.Limits{MaxProcs: 1})
			groups := map[string]*sched.Group{
				"parent":  parent,
				"child":   r.Group(parent, "child", sched.Limits{}),
				"sibling": r.Group(parent, "sibling", sched.Limits{}),
			}
			var only place
			r.Submit(groups[last], "last", func() { only.occupy(modelcheck.AwaitRace) })
			modelcheck.Race(func() { r.Submit(groups[next], "new", func() { only.occupy(nothing) }) })
			return howFound(r, 1)
		}
	}
	sched.Model(t, "to the same child", 2, race("child", "child"), "after a wake", "before the sleep")
	sched.Model(t, "to a sibling", 2, race("child", "sibling"), "after a wake", "before the sleep")
	sched.Model(t, "to the parent", 2, race("child", "parent"), "after a wake", "before the sleep")

	sched.Model(t, "as the first group to have work", 1, func(r *sched.Rig) string {
		child := r.Group(r.Group(r.Root(), "parent", sched.Limits{}), "child", sched.Limits{})
		r.Hold("last", nothing)
		modelcheck.Race(func() { r.Submit(child, "new", nothing) })
		return howFound(r, 1)
	}, "after a wake", "before the sleep")
}
