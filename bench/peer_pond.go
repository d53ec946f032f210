package main

import "github.com/alitto/pond/v2"

// Go is pond's cheapest call: Submit and task groups also make a future. To pond,
// too, a limit of zero means none.
func openPond(limit int) (pool, error) {
	p := pond.NewPool(limit)
	return waitGroupPool{start: func(task func()) { must(p.Go(task)) }, stop: p.StopAndWait}, nil
}
