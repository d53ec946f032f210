//go:build countwrites

// Command count prints the writes that the workloads make to shared cache lines.
//
//	go run -tags countwrites ./internal/bench/sharing/count [flags] [workload...]
package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/spf13/pflag"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/sharing"
	"github.com/gmp/gmp/internal/sched"
)

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "count:", err)
		os.Exit(1)
	}
}

func run() (err error) {
	var s sharing.Survey
	pflag.IntSliceVar(&s.Procs, "procs", []int{2, 8, 64}, "the numbers of processors")
	pflag.IntVar(&s.GOMAXPROCS, "gomaxprocs", 0, "GOMAXPROCS, or 0 for the number of processors")
	pflag.Float64Var(&s.Scale, "scale", 1, "multiplies the workloads' sizes")
	pflag.IntVar(&s.Runs, "runs", 3, "the runs of each, of which the median is kept")
	asJSON := pflag.Bool("json", false, "print JSON, which has every source of writes")
	pflag.Parse()
	switch {
	case slices.ContainsFunc(s.Procs, func(n int) bool { return n < 1 || n > sched.MaxProcs }):
		return fmt.Errorf("--procs is %v: want numbers from 1 to %d", s.Procs, sched.MaxProcs)
	case s.GOMAXPROCS < 0:
		return fmt.Errorf("--gomaxprocs is %d: want 0 or more", s.GOMAXPROCS)
	case !(s.Scale > 0):
		return fmt.Errorf("--scale is %g: want more than 0", s.Scale)
	case s.Runs < 1:
		return fmt.Errorf("--runs is %d: want 1 or more", s.Runs)
	}
	if s.Programs, err = sharing.Programs(pflag.Args()...); err != nil {
		return err
	}
	report, err := s.Run(measure.NewProgress(os.Stderr))
	if err != nil {
		return err
	}
	if *asJSON {
		return measure.WriteJSON(os.Stdout, report)
	}
	return measure.WriteTables(os.Stdout, report)
}
