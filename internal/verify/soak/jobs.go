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

// offer reports whether g has run job or has promised to.
func (a *agent) offer(g *gmp.Group, job func()) bool {
	ctx, cancel := a.soon()
	defer cancel()
	call := func() error { job(); return nil }
	var err error
	switch a.rand.IntN(5) {
	case 0:
		err = g.Go(job)
	case 1:
		err = g.Submit(ctx, job)
	case 2:
		err = g.Submit(context.Background(), job)
	case 3:
		err = g.Run(ctx, call)
	case 4:
		err = g.TryRun(ctx, call)
	}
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
