package workload

import (
	"sync"

	"github.com/gmp/gmp"
)

// A batch is a program that starts independent tasks and waits for them all, for
// some number of rounds. Its closures are made once, so that what is measured is
// the scheduler and not the allocator.
type batch struct {
	tasks  int
	rounds int
	// task returns the i'th task's part of the answer.
	task func(i int) uint64
}

// withBatch completes w with the versions of the batch that plan gives for each size.
func withBatch(w Workload, plan func(n int) batch) Workload {
	w.OnGoroutines = func(n int) uint64 { return plan(n).onGoroutines() }
	w.OnGMP = asTask(func(n int) uint64 { return plan(n).onGMP() })
	w.OnPool = func(p Pool, n int) uint64 { return plan(n).onPool(p) }
	return w
}

func (b batch) onGoroutines() uint64 {
	var wg sync.WaitGroup
	tasks, answer := b.closures(wg.Done)
	for range b.rounds {
		wg.Add(len(tasks))
		for _, task := range tasks {
			go task()
		}
		wg.Wait()
	}
	return answer()
}

func (b batch) onGMP() uint64 {
	var wg gmp.WaitGroup
	tasks, answer := b.closures(wg.Done)
	for range b.rounds {
		wg.Add(len(tasks))
		for _, task := range tasks {
			gmp.Go(task)
		}
		wg.Wait()
	}
	return answer()
}

func (b batch) onPool(p Pool) uint64 {
	tasks, answer := b.closures(func() {})
	run := p.Batch(tasks)
	for range b.rounds {
		run()
	}
	return answer()
}

// closures returns the tasks, each of which ends by calling done, and a function
// that adds up what they returned.
func (b batch) closures(done func()) (tasks []func(), answer func() uint64) {
	parts := make([]uint64, b.tasks)
	tasks = make([]func(), b.tasks)
	for i := range tasks {
		tasks[i] = func() {
			parts[i] += b.task(i)
			done()
		}
	}
	return tasks, func() (sum uint64) {
		for _, part := range parts {
			sum += part
		}
		return sum
	}
}
