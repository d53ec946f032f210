package soak

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// numbers counts in n things, and returns the first of their consecutive numbers.
func (a *agent) numbers(u unit, n int) uint64 {
	var all batch
	first := a.rand.Uint64()
	for i := range uint64(n) {
		all.add(first + i)
	}
	a.ledger[u].in.post(&all)
	return first
}

// tree spawns a task for each number, in a shape from deep and narrow to flat.
func (a *agent) tree() {
	n, width := a.size(4000), pick(a.rand, 1, 2, 10, 4000)
	first := a.numbers(tasks, n)
	var wg gmp.WaitGroup
	var grow func(int)
	grow = func(i int) {
		wg.Go(func() {
			a.ledger[tasks].out.add(first + uint64(i))
			for child := i*width + 1; child < min(n, (i+1)*width+1); child++ {
				grow(child)
			}
			if i%61 == 0 {
				gmp.Yield()
			}
		})
	}
	grow(0)
	wg.Wait()
}

func (a *agent) forkJoin() {
	n, grain := a.size(10_000), pick(a.rand, 1, 1, 50, 10_000)
	first := a.numbers(calls, n)
	var made atomic.Int64
	call := func(i int) {
		if i%509 == 0 {
			gmp.Yield()
		}
		gmp.Checkpoint()
		a.ledger[calls].out.add(first + uint64(i))
		made.Add(1)
	}
	var split func(lo, hi int)
	split = func(lo, hi int) {
		if mid := (lo + hi) / 2; hi-lo > grain {
			gmp.Join(func() { split(lo, mid) }, func() { split(mid, hi) })
		} else {
			gmp.For(lo, hi, call)
		}
	}
	split(0, n)
	if made := made.Load(); made != int64(n) {
		a.failf("returned after %d of %d calls", made, n)
	}
}

var errPlanned = errors.New("planned failure")

// scope checks that each function runs or is reported dropped.
func (a *agent) scope() {
	config := gmp.ScopeConfig{Limit: pick(a.rand, 0, 1, 4), Group: pick(a.rand, nil, pick(a.rand, a.groups...))}
	n := a.size(200)
	spoiler := a.rand.IntN(2 * n) // half of the time, none
	var ran atomic.Int64
	s := gmp.NewScope(context.Background(), config)
	futures := make([]*gmp.Future[uint64], n)
	first := a.rand.Uint64()
	for i := range futures {
		futures[i] = gmp.Async(s, func(context.Context) (uint64, error) {
			ran.Add(1)
			if i == spoiler {
				return 0, errPlanned
			}
			a.ledger[tasks].in.add(first + uint64(i))
			return first + uint64(i), nil
		})
	}
	for _, future := range futures {
		if id, err := future.Wait(context.Background()); err == nil {
			a.ledger[tasks].out.add(id)
		}
	}
	if err := s.Wait(); errors.Is(err, errPlanned) != (spoiler < n) {
		a.failf("Wait returned %v when function %d of %d was to fail", err, spoiler, n)
	}
	if ran := int(ran.Load()); ran+s.Dropped() != n {
		a.failf("of %d functions, %d ran and %d were dropped", n, ran, s.Dropped())
	}

	ids := make([]uint64, n)
	first = a.numbers(tasks, n)
	for i := range ids {
		ids[i] = first + uint64(i)
	}
	results, err := gmp.Map(context.Background(), config, ids, func(_ context.Context, id uint64) (uint64, error) { return id, nil })
	a.check(err)
	for _, id := range results {
		a.ledger[tasks].out.add(id)
	}
}

// A plannedPanic is called by the panic handler.
type plannedPanic func()

func (r *round) handlePanic(p *gmp.PanicError) {
	if handled, ok := p.Value.(plannedPanic); ok {
		handled()
	} else {
		r.fail(fmt.Errorf("panic: %v\n%s", p.Value, p.Stack))
	}
}

// exits ends tasks by Goexit and by panic, directly and through calls that pass those on.
func (a *agent) exits() {
	var wg gmp.WaitGroup
	for range a.size(16) {
		wg.Add(1)
		if a.oneIn(4) {
			gmp.Go(a.counted(func() { panic(plannedPanic(wg.Done)) }))
			continue
		}
		exit := pick(a.rand,
			runtime.Goexit,
			func() { gmp.Join(runtime.Goexit, gmp.Yield) },
			func() { gmp.Join(gmp.Yield, runtime.Goexit) },
			func() { gmp.Block(runtime.Goexit) },
			func() { gmp.NoYield(runtime.Goexit) },
			func() {
				a.groups[len(a.groups)-1].Run(context.Background(), func() error { runtime.Goexit(); return nil })
			})
		gmp.Go(a.counted(func() {
			defer wg.Done()
			defer gmp.Yield()
			exit()
			a.failf("a task went on after Goexit")
		}))
	}
	wg.Wait()
}
