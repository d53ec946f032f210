package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/shares"
)

func newSharesCommand() *cobra.Command {
	var window time.Duration
	var all, only []string
	for _, e := range shares.Experiments() {
		all = append(all, e.Name)
	}
	cmd := reportCommand("shares", "Check groups' weights, caps and costs against work done",
		func(_ *cobra.Command, progress measure.Progress) (measure.Report, error) {
			if window <= 0 {
				return nil, errors.New("--window must be above 0")
			}
			if len(only) == 0 {
				return nil, fmt.Errorf("--only is empty: want %s", strings.Join(all, ", "))
			}
			var chosen []shares.Experiment
			for _, name := range distinct(only) {
				i := slices.Index(all, name)
				if i < 0 {
					return nil, fmt.Errorf("unknown experiment %q: want %s", name, strings.Join(all, ", "))
				}
				chosen = append(chosen, shares.Experiments()[i])
			}
			return shares.Measure(chosen, window, progress)
		})
	cmd.Flags().DurationVar(&window, "window", time.Second, "how long to watch each arrangement")
	cmd.Flags().StringSliceVar(&only, "only", all, "`experiments` to run")
	return cmd
}
