package sharing

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
	"github.com/gmp/gmp/parallel"
)

// Programs returns those that have the given names or, if none is given, the workloads of gmp
// bench and some calls of package parallel.
func Programs(names ...string) ([]workload.Workload, error) {
	all := append(workload.All(),
		call("parallel.Reduce", "index", 100_000_000, reduce),
		call("parallel.Recurse", "leaf", 10_000_000, recurse),
		call("parallel.Sort", "element", 2_000_000, sort),
		call("parallel.Stream", "item", 200_000, stream))
	if len(names) == 0 {
		return all, nil
	}
	var valid []string
	for _, w := range all {
		valid = append(valid, w.Name)
	}
	var found []workload.Workload
	for _, name := range names {
		i := slices.Index(valid, name)
		if i < 0 {
			return nil, fmt.Errorf("unknown workload %q: want one of %s", name, strings.Join(valid, ", "))
		}
		found = append(found, all[i])
	}
	return found, nil
}

// call makes a workload, with only a gmp version, of a function that adds up the numbers below n.
func call(name, operation string, size int, sum func(n int) (uint64, error)) workload.Workload {
	return workload.Workload{
		Name:       name,
		Size:       size,
		Operations: workload.Operations{Name: operation, Count: func(n int) int { return n }},
		Want:       func(n int) uint64 { return uint64(n) * uint64(n-1) / 2 },
		OnGMP: func(rt *gmp.Runtime, n int) (answer uint64, err error) {
			err = rt.Run(context.Background(), func() (err error) {
				answer, err = sum(n)
				return err
			})
			return answer, err
		},
	}
}

func reduce(n int) (uint64, error) {
	return parallel.Reduce(context.Background(), 0, n, 0,
		func(i int) (uint64, error) { return uint64(i), nil },
		func(a, b uint64) uint64 { return a + b })
}

type span struct{ lo, hi int }

func recurse(n int) (uint64, error) { return parallel.Recurse(halves, span{0, n}), nil }

func halves(r *parallel.Recursion[span, uint64], s span) uint64 {
	if s.hi-s.lo == 1 {
		return uint64(s.lo)
	}
	middle := s.lo + (s.hi-s.lo)/2
	r.Fork(span{middle, s.hi})
	return halves(r, span{s.lo, middle}) + r.Join()
}

// sort adds up only the numbers that end in their places.
func sort(n int) (sum uint64, err error) {
	numbers := rand.New(rand.NewPCG(1, 2)).Perm(n)
	parallel.Sort(numbers)
	for i, v := range numbers {
		if v == i {
			sum += uint64(v)
		}
	}
	return sum, nil
}

func stream(n int) (sum uint64, err error) {
	numbers := func(yield func(int) bool) {
		for i := 0; i < n && yield(i); i++ {
		}
	}
	widen := func(_ context.Context, i int) (uint64, error) { return uint64(i), nil }
	for v, err := range parallel.Stream(context.Background(), parallel.StreamConfig{}, numbers, widen) {
		if err != nil {
			return 0, err
		}
		sum += v
	}
	return sum, nil
}
