package parallel_test

import (
	"context"
	"testing"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/parallel"
)

func plainFib(n int) int {
	if n < 2 {
		return n
	}
	return plainFib(n-1) + plainFib(n-2)
}

// compute takes as long as plainFib, whose result no compiler can then do without.
func compute(n int) {
	if plainFib(n) < 0 {
		panic("a negative Fibonacci number")
	}
}

func fib(r *parallel.Recursion[int, int], n int) int {
	if n < 2 {
		return n
	}
	r.Fork(n - 2)
	return fib(r, n-1) + r.Join()
}

// BenchmarkOverhead has one processor, so it shows the cost when no other is free.
func BenchmarkOverhead(b *testing.B) {
	rt, err := gmp.New(gmp.Config{Procs: 1, StallAfter: -1})
	if err != nil {
		b.Fatal(err)
	}
	defer rt.Shutdown(context.Background())
	data := new([1 << 12]uint64)
	const n = 1 << 20
	for name, f := range map[string]func(){
		"fib/plain":    func() { compute(27) },
		"fib/parallel": func() { parallel.Recurse(fib, 27) },
		"for/plain": func() {
			for i := range n {
				data[i%len(data)] += uint64(i)
			}
		},
		"for/spans": func() {
			parallel.ForSpans(context.Background(), 0, n, func(lo, hi int) error {
				for i := lo; i < hi; i++ {
					data[i%len(data)] += uint64(i)
				}
				return nil
			})
		},
		"for/parallel": func() {
			parallel.For(context.Background(), 0, n, func(i int) error { data[i%len(data)] += uint64(i); return nil })
		},
		"short/for": func() {
			parallel.For(context.Background(), 0, 8, func(i int) error { data[i]++; return nil })
		},
		"short/fib": func() { parallel.Recurse(fib, 5) },
	} {
		b.Run(name, func(b *testing.B) {
			rt.Run(context.Background(), func() error {
				for range b.N {
					f()
				}
				return nil
			})
		})
	}
}
