package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

func newGrowthCommand() *cobra.Command {
	var scale scaleFlag
	var count int
	cmd := reportCommand("growth", "Show what ten times the tasks, channels and timers cost (needs about 4 GB)",
		func(cmd *cobra.Command, progress measure.Progress) (measure.Report, error) {
			if count < 1 {
				return nil, errors.New("--count must be at least 1")
			}
			return measure.Growth(scale.resolve(cmd), count, progress)
		})
	scale.register(cmd)
	cmd.Flags().IntVar(&count, "count", 3, "samples at each size")
	return cmd
}
