package main

import "github.com/bytedance/gopkg/util/gopool"

// Its workers end when they run out of tasks, so there is nothing to stop.
func openGopool(limit int) (pool, error) {
	start := gopool.Go
	if limit != unlimited {
		start = gopool.NewPool("bench", int32(limit), gopool.NewConfig()).Go
	}
	return waitGroupPool{start: start, stop: func() {}}, nil
}
