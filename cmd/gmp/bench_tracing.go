package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

func newTracingCommand() *cobra.Command {
	var scale scaleFlag
	var count int
	cmd := reportCommand("tracing", "Measure what each event costs while a trace is recorded",
		func(cmd *cobra.Command, progress measure.Progress) (measure.Report, error) {
			if count < 1 {
				return nil, errors.New("--count must be at least 1")
			}
			return measure.Tracing(scale.resolve(cmd), count, progress)
		})
	scale.register(cmd)
	cmd.Flags().IntVar(&count, "count", 11, "samples with tracing on and with it off, after one warm-up")
	return cmd
}
