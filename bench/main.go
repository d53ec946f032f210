// Bench times gmp beside goroutines and the popular goroutine pools.
//
// Usage:
//
//	go run . [-procs N] [-count N] [-scale F] [-json] [workload...]
//
// With no workload named it runs those that a pool can take part in. It is a
// module of its own so that gmp's users do not download its rivals.
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

func main() {
	var s settings
	flag.IntVar(&s.Procs, "procs", runtime.GOMAXPROCS(0), "processors, and GOMAXPROCS")
	flag.IntVar(&s.Count, "count", 5, "samples for each contender, after one warm-up")
	flag.Float64Var(&s.Scale, "scale", measure.DefaultScale(), "multiply sizes by this")
	asJSON := flag.Bool("json", false, "print JSON, with every sample")
	flag.Parse()
	if err := run(s, flag.Args(), *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(s settings, names []string, asJSON bool) error {
	if s.Procs < 1 || s.Count < 1 || !(s.Scale > 0) || math.IsInf(s.Scale, 0) {
		return errors.New("-procs, -count and -scale must be numbers above 0")
	}
	workloads, err := workload.Named(names...)
	if err != nil {
		return err
	}
	if len(names) == 0 {
		workloads = poolWorkloads()
	}
	r, err := compare(workloads, s, measure.NewProgress(os.Stderr))
	if err != nil {
		return err
	}
	if asJSON {
		return measure.WriteJSON(os.Stdout, r)
	}
	return measure.WriteTables(os.Stdout, r)
}

// poolWorkloads puts trees of tasks last. On a pool they make up to a million
// goroutines, whose descriptors slow every later collection in the process.
func poolWorkloads() []workload.Workload {
	var flat, trees []workload.Workload
	for _, w := range workload.All() {
		switch {
		case w.OnPool == nil:
		case w.Demand(w.Size).Nested:
			trees = append(trees, w)
		default:
			flat = append(flat, w)
		}
	}
	return append(flat, trees...)
}
