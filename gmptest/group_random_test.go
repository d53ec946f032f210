package gmptest_test

import (
	"context"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/gmptest"
)

// A tangle is a tree of groups with random limits, which tasks use at random.
type tangle struct {
	t      *gmptest.T
	rt     *gmp.Runtime
	top    *gmp.Group
	groups []*gmp.Group
	owed   int // jobs that were accepted, less those that have run
}

func (w *tangle) random(n int) int { return w.t.Rand().IntN(n) }

func (w *tangle) limits() gmp.GroupConfig {
	return gmp.GroupConfig{
		MaxActive: w.random(3), MaxQueued: w.random(3), MaxQueueDelay: time.Duration(w.random(2)) * 2 * time.Second,
		PerKey: &gmp.GroupConfig{MaxActive: w.random(2), MaxQueued: w.random(2)},
	}
}

func (w *tangle) pause() { gmp.Sleep(time.Duration(w.random(3)*w.random(4)) * time.Second) }

func (w *tangle) job() {
	w.pause()
	w.owed--
}

func (w *tangle) accepted(err error) {
	if err == nil {
		w.owed++
	}
}

func (w *tangle) act() {
	g := w.groups[w.random(len(w.groups))]
	ctx, cancel := w.t.WithTimeout(w.t.Context(), time.Duration(w.random(2))*time.Hour+time.Duration(w.random(3))*time.Second)
	defer cancel()
	switch w.random(14) {
	case 0, 1:
		w.accepted(g.Go(w.job))
	case 2, 3:
		w.accepted(g.Submit(ctx, w.job))
	case 4, 5:
		w.accepted(g.Run(ctx, func() error { w.job(); return nil }))
	case 6: // a job that waits for another, in a group within its own
		w.accepted(g.Run(ctx, func() error { return g.Keyed("a").Run(ctx, func() error { w.job(); return nil }) }))
	case 7:
		gmp.Map(ctx, gmp.ScopeConfig{Group: g, Limit: w.random(3)}, []int{1, 2, 3}, func(context.Context, int) (int, error) {
			w.pause()
			return 0, nil
		})
	case 8:
		g.SetConfig(w.limits())
	case 9:
		g.Wait(ctx)
	case 10:
		g.Close()
	case 11:
		w.rt.Shutdown(ctx)
	default:
		w.pause()
	}
}

func TestAcceptedJobsRunOnceWhateverElseHappens(t *testing.T) {
	always(t, func(t *gmptest.T) {
		w := &tangle{t: t, rt: newRuntime(t, gmp.Config{})}
		w.top = subgroup(t, w.rt.Root(), w.limits())
		child := subgroup(t, w.top, w.limits())
		w.groups = []*gmp.Group{w.top, child, w.top.Keyed("a"), child.Keyed("a"), child.Keyed("b")}
		user := func() {
			for range 4 {
				w.act()
			}
		}
		together(user, user, user, user)
		check(t, w.top.Wait(t.Context()))
		equal(t, "the number of jobs owed", w.owed, 0)
		s := w.top.Stats()
		equal(t, "active jobs, queued jobs and tasks", [3]int{s.ActiveJobs, s.QueuedJobs, int(s.Spawned - s.Completed)}, [3]int{})
		check(t, w.rt.Shutdown(t.Context()))
	})
}
