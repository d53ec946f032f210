package soak

import (
	"context"
	"errors"
	"runtime"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// jobs crowds a new group's limits, by every way in.
func (a *agent) jobs() {
	config := randomShare(a.rand)
	config.MaxActive, config.MaxQueued = a.rand.IntN(4), a.rand.IntN(4)
	g, err := a.rt.NewGroup(config)
	if !a.checkUnlessClosed(err) {
		return
	}
	var active atomic.Int32
	var accepted gmp.WaitGroup
	a.together(3, func(a *agent) {
		for range a.size(32) {
			id, yield := a.rand.Uint64(), a.oneIn(4)
			job := func() {
				defer accepted.Done()
				defer active.Add(-1)
				if n := int(active.Add(1)); config.MaxActive > 0 && n > config.MaxActive {
					a.failf("%d jobs are active, over the limit of %d", n, config.MaxActive)
				}
				if yield {
					gmp.Yield()
				}
				a.ledger[tasks].out.add(id)
			}
			accepted.Add(1)
			if a.offer(g, job) {
				a.ledger[tasks].in.add(id)
			} else {
				accepted.Done()
			}
		}
	})
	a.check(g.Close())
	accepted.Wait()
}

// A wayIn is a method by which a group takes a job.
type wayIn struct {
	enter func(*gmp.Group, context.Context, func()) error
	waits bool // for the job to end
}

var waysIn = []wayIn{
	{func(g *gmp.Group, _ context.Context, job func()) error { return g.Go(job) }, false},
	{(*gmp.Group).Submit, false},
	{func(g *gmp.Group, ctx context.Context, job func()) error { return g.Run(ctx, succeeding(job)) }, true},
	{func(g *gmp.Group, ctx context.Context, job func()) error { return g.TryRun(ctx, succeeding(job)) }, true},
}

func succeeding(f func()) func() error { return func() error { f(); return nil } }

// soonOrNever uses none of gmp's timers, whose functions would be tasks of the caller's group.
func (a *agent) soonOrNever() (context.Context, context.CancelFunc) {
	if a.oneIn(2) {
		return context.WithTimeout(context.Background(), 4*a.moment())
	}
	return context.WithCancel(context.Background())
}

// offer reports whether g has run job or has promised to.
func (a *agent) offer(g *gmp.Group, job func()) bool {
	ctx, cancel := pick(a.rand, a.soon, a.soonOrNever)()
	defer cancel()
	err := pick(a.rand, waysIn...).enter(g, ctx, job)
	if errors.Is(err, gmp.ErrFull) || err != nil && errors.Is(err, ctx.Err()) {
		return false
	}
	return a.checkUnlessClosed(err)
}

// submitUntilClosed races Shutdown from outside.
func (a *agent) submitUntilClosed() {
	for {
		id := a.rand.Uint64()
		if !a.checkUnlessClosed(pick(a.rand, a.groups...).Go(func() { a.ledger[tasks].out.add(id) })) {
			return
		}
		a.ledger[tasks].in.add(id)
		runtime.Gosched()
	}
}
