package main

import (
	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/echo"
	"github.com/gmp/gmp/internal/bench/measure"
)

func newEchoCommand() *cobra.Command {
	plan := echo.DefaultPlan()
	plan.ServeArgs = []string{"bench", "echo", "serve"}
	cmd := reportCommand("echo", "Compare echo servers on gmpnet and on package net, over loopback",
		func(_ *cobra.Command, progress measure.Progress) (measure.Report, error) {
			return echo.Measure(plan, progress)
		})
	flags := cmd.Flags()
	flags.IntVar(&plan.Procs, "procs", plan.Procs, "processors, and GOMAXPROCS, of each server")
	flags.IntSliceVar(&plan.Busy, "busy", plan.Busy, "`numbers` of busy connections")
	flags.IntVar(&plan.Idle, "idle", plan.Idle, "`number` of idle connections")
	flags.IntVar(&plan.Count, "count", plan.Count, "turns for each row, after one warm-up")
	flags.DurationVar(&plan.Window, "window", plan.Window, "the length of a turn")
	cmd.AddCommand(&cobra.Command{
		Use:    "serve NAME",
		Short:  "Run one server for a parent gmp process",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return echo.Serve(plan.Servers, args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	})
	return cmd
}
