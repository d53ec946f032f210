package workload

import (
	"cmp"
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp"
)

// submit is the job that pools are made for: ordinary goroutines hand in tiny tasks.
func submit(submitters int) Workload {
	from := "one ordinary goroutine"
	if submitters > 1 {
		from = fmt.Sprintf("%d ordinary goroutines", submitters)
	}
	return Workload{
		Name:       fmt.Sprint("submit", submitters),
		Size:       200_000,
		Describe:   describe("%d tiny tasks from " + from),
		Demand:     func(n int) Demand { return Demand{LiveTasks: n} },
		Operations: each("task", 1),
		Want:       func(n int) uint64 { return uint64(n) },
		OnGoroutines: func(n int) uint64 {
			ran, _ := submitFrom(submitters, n, func(task func()) error { go task(); return nil })
			return ran
		},
		OnGMP: func(rt *gmp.Runtime, n int) (uint64, error) {
			return submitFrom(submitters, n, rt.Go)
		},
		OnPool: func(p Pool, n int) uint64 {
			ran, _ := submitFrom(submitters, n, func(task func()) error { p.Go(task); return nil })
			return ran
		},
	}
}

// submitFrom starts n tasks and returns how many ran. The last task announces
// the end, so that every contender pays the same to learn of it.
func submitFrom(submitters, n int, start func(task func()) error) (uint64, error) {
	var ran atomic.Uint64
	done := make(chan struct{})
	task := func() {
		if ran.Add(1) == uint64(n) {
			close(done)
		}
	}
	refusals := make([]error, submitters)
	var wg sync.WaitGroup
	for i := range submitters {
		wg.Go(func() {
			lo, hi := share(n, submitters, i)
			for range hi - lo {
				if err := start(task); err != nil {
					refusals[i] = err
					return
				}
			}
		})
	}
	wg.Wait()
	if err := cmp.Or(refusals...); err != nil {
		return 0, err
	}
	<-done
	return ran.Load(), nil
}
