package main

import (
	"errors"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

func newParallelCommand() *cobra.Command {
	var settings measure.ContestSettings
	var scale scaleFlag
	var only []string
	cmd := reportCommand("parallel", "Compare package parallel with plain code and goroutines (takes minutes)",
		func(cmd *cobra.Command, progress measure.Progress) (report measure.Report, err error) {
			if settings.Count < 1 || settings.Procs < 1 {
				return nil, errors.New("--count and --procs must be at least 1")
			}
			contests := workload.Contests()
			if len(only) > 0 {
				if contests, err = workload.ContestsNamed(only...); err != nil {
					return nil, err
				}
			}
			settings.Scale = scale.resolve(cmd)
			return measure.Contests(contests, settings, progress)
		})
	cmd.Example = "  gmp bench parallel --only fib,tree,uneven --count 15"
	scale.register(cmd)
	cmd.Flags().IntVar(&settings.Count, "count", 5, "samples for each contender, after one warm-up")
	cmd.Flags().IntVar(&settings.Procs, "procs", runtime.GOMAXPROCS(0), "processors, and GOMAXPROCS")
	cmd.Flags().StringSliceVar(&only, "only", nil, "run the `workloads` whose names begin so: fib, tree, brief, uneven, sort, stable, find, stream")
	return cmd
}
