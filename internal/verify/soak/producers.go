package soak

import (
	"context"
	"errors"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// producers has a scope's functions add more by SubmitOrRun, while they hold every place.
func (a *agent) producers() {
	config := randomShare(a.rand)
	config.MaxActive = a.rand.IntN(3)
	a.inNewGroup(config, func(g *gmp.Group) {
		a.produceWithin(gmp.ScopeConfig{Limit: 1 + a.rand.IntN(3), Group: pick(a.rand, nil, g)})
	})
}

func (a *agent) produceWithin(config gmp.ScopeConfig) {
	n, width := a.size(200), pick(a.rand, 1, 2, 200)
	roots := min(n, 1+a.rand.IntN(4))
	spoiler := a.rand.IntN(2 * n) // half of the time, none
	first := a.rand.Uint64()
	s := gmp.NewScope(context.Background(), config)
	var added, ran, working atomic.Int64
	// work counts a function in while it is not lending its place.
	work := func(ctx context.Context, i int) {
		defer working.Add(-1)
		if now := working.Add(1); now > int64(config.Limit) && ctx.Err() == nil {
			a.failf("%d functions are working, over the limit of %d", now, config.Limit)
		}
		if i%7 == 0 {
			gmp.Yield()
		}
	}
	var add func(context.Context, int)
	add = func(ctx context.Context, i int) {
		added.Add(1)
		if spoiler >= n {
			a.ledger[tasks].in.add(first + uint64(i))
		}
		err := s.SubmitOrRun(ctx, func(ctx context.Context) error {
			if ran.Add(1); spoiler >= n {
				a.ledger[tasks].out.add(first + uint64(i))
			}
			for child := roots + i*width; child < min(n, roots+(i+1)*width); child++ {
				work(ctx, child)
				add(ctx, child)
			}
			if work(ctx, i); i == spoiler {
				return errPlanned
			}
			return nil
		})
		if s.Context().Err() == nil {
			a.check(err)
		}
	}
	for i := range roots {
		add(context.Background(), i)
	}
	if err := s.Wait(); errors.Is(err, errPlanned) != (spoiler < n) {
		a.failf("Wait returned %v when function %d of %d was to fail", err, spoiler, n)
	}
	if added, ran := added.Load(), ran.Load(); ran+int64(s.Dropped()) != added {
		a.failf("of %d functions, %d ran and %d were dropped", added, ran, s.Dropped())
	}
}
