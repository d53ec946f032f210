package main

import "github.com/panjf2000/ants/v2"

// To ants, too, a size of zero means no limit.
func openAnts(limit int) (pool, error) {
	p, err := ants.NewPool(limit)
	if err != nil {
		return nil, err
	}
	return waitGroupPool{start: func(task func()) { must(p.Submit(task)) }, stop: p.Release}, nil
}
