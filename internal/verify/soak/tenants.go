package soak

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// tenants crowds a tree of groups with jobs, while the groups are changed, closed and waited for.
func (a *agent) tenants() {
	tree := a.newTree()
	if tree == nil {
		return
	}
	var wg gmp.WaitGroup
	var offered [3][]*tenantJob
	for i := range offered {
		a.start(&wg, func(a *agent) { offered[i] = a.useTree(tree) })
	}
	if a.oneIn(8) {
		a.floodKeys(pick(a.rand, tree.nodes...).group)
	}
	wg.Wait()
	top := tree.nodes[0]
	if a.oneIn(2) {
		top.close(a)
	}
	a.check(top.group.Wait(context.Background()))
	for _, jobs := range offered {
		a.checkEnded(top, jobs)
	}
	tree.audit(a)
	top.close(a)
}

// useTree returns the jobs that it got accepted.
func (a *agent) useTree(tree *groupTree) (accepted []*tenantJob) {
	for range a.size(24) {
		switch n, roll := pick(a.rand, tree.nodes...), a.rand.IntN(64); {
		case roll == 0:
			n.close(a)
		case roll < 6:
			if err := n.group.SetConfig(tree.config(a, n.depth)); !n.excuses(a, err) {
				a.check(err)
			}
		case roll < 9:
			ctx, cancel := a.soonOrNever()
			if err := n.group.Wait(ctx); err == nil {
				a.checkEnded(n, accepted)
			} else if err != ctx.Err() {
				a.check(err)
			}
			cancel()
		default:
			if j := (&tenantJob{agent: a.fork(), tree: tree, home: n}); j.offer(a) {
				accepted = append(accepted, j)
			}
		}
	}
	return accepted
}

// checkEnded follows a Wait for n that began after the jobs were accepted.
func (a *agent) checkEnded(n *node, jobs []*tenantJob) {
	for _, j := range jobs {
		if j.home.within(n) && j.unfinished.Load() != 0 && !n.mayBeSeveral() {
			a.failf("Wait returned before a job or its child had ended")
		}
	}
}

// A tenantJob is one job for a group of a tree.
type tenantJob struct {
	*agent // the job's own
	tree   *groupTree
	home   *node
	from   *node // where the job that offers it is, if one does

	waitedFor  bool
	unfinished atomic.Int32 // it and its child
}

// offer reports whether the group has run j or has promised to. a is the caller's.
func (j *tenantJob) offer(a *agent) (accepted bool) {
	id, way := a.rand.Uint64(), pick(a.rand, waysIn...)
	ctx, cancel := a.soonOrNever()
	defer cancel()
	j.waitedFor = way.waits
	j.unfinished.Store(1)
	mustRefuse := j.home.mustRefuse()
	var returned atomic.Bool
	err := way.enter(j.home.find(a), ctx, func() {
		a.ledger[tasks].out.add(id)
		j.run()
		returned.Store(true)
	})
	switch {
	case err == nil && mustRefuse:
		a.failf("a closed group accepted a job")
	case err == nil && way.waits && !returned.Load():
		a.failf("Run returned before its job")
	case err == nil:
		a.ledger[tasks].in.add(id)
	case errors.Is(err, gmp.ErrFull):
		for n := range j.home.lineage {
			n.turnedAway.Add(1)
		}
	case err != ctx.Err() && !j.home.excuses(a, err):
		a.check(err)
	}
	return err == nil
}

// borrows reports whether j uses the place that the job which waits for it has in n.
func (j *tenantJob) borrows(n *node) bool { return j.waitedFor && j.from.within(n) }

func (j *tenantJob) run() {
	defer j.unfinished.Add(-1)
	for n := range j.home.lineage {
		n.ran.Add(1)
		if j.borrows(n) {
			continue
		}
		defer n.active.Add(-1)
		active, most := int(n.active.Add(1)), j.tree.mostActive[n.depth]
		if most > 0 && active > most && !n.mayBeSeveral() {
			j.failf("%d jobs are active at depth %d, over the limit of %d", active, n.depth, most)
		}
	}
	switch later := j.tree.nodes[j.home.index+1:]; {
	case j.from == nil && len(later) > 0 && j.oneIn(4):
		// Only to a later group, since jobs that wait for each other's groups may deadlock.
		inner := &tenantJob{agent: j.fork(), tree: j.tree, home: pick(j.rand, later...), from: j.home}
		inner.offer(j.agent)
	case j.oneIn(4):
		j.unfinished.Add(1)
		child := j.fork()
		gmp.Go(j.counted(func() {
			defer j.unfinished.Add(-1)
			child.passTime()
		}))
	default:
		j.passTime()
	}
}
