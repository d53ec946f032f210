package main

import (
	"github.com/sourcegraph/conc"
	concpool "github.com/sourcegraph/conc/pool"
)

// concPool uses a new group for each set of tasks that is waited for, since a
// conc pool cannot be used again after Wait.
type concPool struct {
	limit    int
	unwaited concGroup
}

type concGroup interface {
	Go(func())
	Wait()
}

func openConc(limit int) (pool, error) {
	return concPool{limit, newConcGroup(limit)}, nil
}

// conc's README advises its Pool for limiting concurrency, and otherwise its WaitGroup.
func newConcGroup(limit int) concGroup {
	if limit == unlimited {
		return conc.NewWaitGroup()
	}
	return concpool.New().WithMaxGoroutines(limit)
}

func (p concPool) Go(task func()) { p.unwaited.Go(task) }
func (p concPool) Close()         { p.unwaited.Wait() }

func (p concPool) Batch(tasks []func()) func() {
	return func() {
		g := newConcGroup(p.limit)
		for _, task := range tasks {
			g.Go(task)
		}
		g.Wait()
	}
}

func (concPool) Join(a, b func()) {
	var wg conc.WaitGroup
	wg.Go(b)
	a()
	wg.Wait()
}
