package main

import (
	"sync"

	"github.com/gmp/gmp/internal/bench/workload"
)

// unlimited is the limit of a pool that runs any number of tasks at once.
const unlimited = 0

// A peer is a library that gmp is compared with.
type peer struct {
	name string
	open func(limit int) (pool, error)
	// needsLimit marks a peer that without one is just the go statement.
	needsLimit bool
}

type pool interface {
	workload.Pool
	Close()
}

var peers = []peer{
	{name: "semaphore", open: openSemaphore, needsLimit: true},
	{name: "errgroup", open: openErrgroup},
	{name: "conc", open: openConc},
	{name: "ants", open: openAnts},
	{name: "pond", open: openPond},
	{name: "gopool", open: openGopool},
}

// waitGroupPool completes a library that only starts tasks, and leaves its user
// to wait for them with a sync.WaitGroup.
type waitGroupPool struct {
	start func(task func())
	stop  func()
}

func (p waitGroupPool) Go(task func()) { p.start(task) }
func (p waitGroupPool) Close()         { p.stop() }

// Batch makes its closures once, as the gmp version does.
func (p waitGroupPool) Batch(tasks []func()) func() {
	var wg sync.WaitGroup
	counted := make([]func(), len(tasks))
	for i, task := range tasks {
		counted[i] = func() { task(); wg.Done() }
	}
	return func() {
		wg.Add(len(counted))
		for _, task := range counted {
			p.start(task)
		}
		wg.Wait()
	}
}

func (p waitGroupPool) Join(a, b func()) {
	var wg sync.WaitGroup
	wg.Add(1)
	p.start(func() { b(); wg.Done() })
	a()
	wg.Wait()
}

// must is for refusals, which a pool makes only if this program has misused it.
func must(err error) {
	if err != nil {
		panic(err)
	}
}
