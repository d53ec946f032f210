package main

import (
	"errors"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

func newIdleCommand() *cobra.Command {
	var window time.Duration
	cmd := reportCommand("idle", "Measure the CPU that an idle runtime uses",
		func(_ *cobra.Command, progress measure.Progress) (measure.Report, error) {
			if window <= 0 {
				return nil, errors.New("--window must be above 0")
			}
			return measure.Idle(window, progress)
		})
	cmd.Flags().DurationVar(&window, "window", 5*time.Second, "how long to watch")
	return cmd
}
