package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/latency"
	"github.com/gmp/gmp/internal/bench/measure"
)

func newLatencyCommand() *cobra.Command {
	var plan latency.Plan
	cmd := reportCommand("latency", "Time an HTTP handler beside background work, from a second process on loopback",
		func(_ *cobra.Command, progress measure.Progress) (measure.Report, error) {
			switch {
			case plan.Rounds < 1:
				return nil, errors.New("--count must be at least 1")
			case plan.Window <= 0 || plan.Window > latency.MaxWindow:
				return nil, fmt.Errorf("--window must be above 0 and at most %v", latency.MaxWindow)
			case plan.Rate < 1 || plan.Rate > latency.MaxRate:
				return nil, fmt.Errorf("--rate must be from 1 to %d", latency.MaxRate)
			}
			return latency.Measure(plan, []string{"bench", "latency", "client"}, progress)
		})
	cmd.Flags().IntVar(&plan.Rounds, "count", 4, "turns for each row")
	cmd.Flags().DurationVar(&plan.Window, "window", 550*time.Millisecond, "the length of a turn")
	cmd.Flags().IntVar(&plan.Rate, "rate", 250, "requests a second")
	cmd.AddCommand(&cobra.Command{
		Use:    "client",
		Short:  "Send requests for a parent gmp process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return latency.ServeClient(cmd.InOrStdin(), cmd.OutOrStdout())
		},
	})
	return cmd
}
