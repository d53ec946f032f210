package workload

import (
	"fmt"
	"sync"

	"github.com/gmp/gmp"
)

// The size is a number of forks and not fib's argument, so that scaling it scales the work.
var forkjoin = Workload{
	Name: "forkjoin",
	Size: 317_810, // fib(27)
	Describe: func(n int) string {
		return fmt.Sprintf("fib(%d), forking at every level", fibArgument(n))
	},
	Demand:       func(n int) Demand { return Demand{LiveTasks: n + 1, Nested: true} },
	Operations:   Operations{"fork", func(n int) int { return int(fibonacci(fibArgument(n)+1) - 1) }},
	Want:         func(n int) uint64 { return fibonacci(fibArgument(n)) },
	OnGoroutines: func(n int) uint64 { return fibOnGoroutines(fibArgument(n)) },
	OnGMP:        asTask(func(n int) uint64 { return fibOnGMP(fibArgument(n)) }),
	OnPool:       func(p Pool, n int) uint64 { return fibOnPool(p, fibArgument(n)) },
}

// fibArgument returns the largest k for which fib(k), which forks fib(k+1)-1
// times, stays within the given number of forks.
func fibArgument(forks int) int {
	k := 1
	for fibonacci(k+2)-1 <= uint64(forks) {
		k++
	}
	return k
}

func fibonacci(k int) uint64 {
	a, b := uint64(0), uint64(1)
	for range k {
		a, b = b, a+b
	}
	return a
}

func fibOnGoroutines(k int) uint64 {
	if k < 2 {
		return uint64(k)
	}
	var b uint64
	var wg sync.WaitGroup
	wg.Add(1)
	go func() {
		b = fibOnGoroutines(k - 2)
		wg.Done()
	}()
	a := fibOnGoroutines(k - 1)
	wg.Wait()
	return a + b
}

func fibOnGMP(k int) uint64 {
	if k < 2 {
		return uint64(k)
	}
	var a, b uint64
	gmp.Join(func() { a = fibOnGMP(k - 1) }, func() { b = fibOnGMP(k - 2) })
	return a + b
}

func fibOnPool(p Pool, k int) uint64 {
	if k < 2 {
		return uint64(k)
	}
	var a, b uint64
	p.Join(func() { a = fibOnPool(p, k-1) }, func() { b = fibOnPool(p, k-2) })
	return a + b
}
