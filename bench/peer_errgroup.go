package main

import "golang.org/x/sync/errgroup"

// errgroupPool uses a new group for each set of tasks that is waited for.
type errgroupPool struct {
	limit    int
	unwaited *errgroup.Group
}

func openErrgroup(limit int) (pool, error) {
	return errgroupPool{limit, newErrgroup(limit)}, nil
}

func newErrgroup(limit int) *errgroup.Group {
	g := new(errgroup.Group)
	if limit != unlimited {
		g.SetLimit(limit)
	}
	return g
}

func infallible(task func()) func() error {
	return func() error { task(); return nil }
}

func (p errgroupPool) Go(task func()) { p.unwaited.Go(infallible(task)) }
func (p errgroupPool) Close()         { must(p.unwaited.Wait()) }

func (p errgroupPool) Batch(tasks []func()) func() {
	adapted := make([]func() error, len(tasks))
	for i, task := range tasks {
		adapted[i] = infallible(task)
	}
	return func() {
		g := newErrgroup(p.limit)
		for _, task := range adapted {
			g.Go(task)
		}
		must(g.Wait())
	}
}

func (errgroupPool) Join(a, b func()) {
	var g errgroup.Group
	g.Go(infallible(b))
	a()
	must(g.Wait())
}
