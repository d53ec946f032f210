package main

import (
	"math/rand/v2"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/verify/soak"
)

func newSoakCommand() *cobra.Command {
	var (
		config            soak.Config
		engines, policies []string
	)
	cmd := &cobra.Command{
		Use:   "soak",
		Short: "Run everything at once, and check that nothing is lost, doubled or hung",
		Long: "Mix every primitive, sockets on loopback, nested and keyed groups, caps, preemption, shedding, resizing,\n" +
			"blocking, Goexit, locked threads, forced GC, profiling and tracing. Count each task and message in and\n" +
			"out, and check that Shutdown leaves no goroutine or descriptor. A hang prints a dump, and a failure\n" +
			"the command that repeats its round.",
		Example: "  gmp soak --duration 30m\n  gmp soak --seed 7 --engine fast --policy runnext --procs 8",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) (err error) {
			if !cmd.Flags().Changed("seed") {
				config.Seed = uint64(rand.Uint32())
			}
			if config.Policies, err = parsePolicies(policies); err != nil {
				return err
			}
			totals, err := soak.RunEngines(config, engines, cmd.ErrOrStderr())
			if err != nil {
				return err
			}
			return soak.WriteTotals(cmd.OutOrStdout(), totals)
		},
	}
	flags := cmd.Flags()
	flags.DurationVar(&config.Duration, "duration", time.Minute, "how long to run, in all; each combination gets a round however short this is")
	flags.Uint64Var(&config.Seed, "seed", 0, "what the rounds do (default random)")
	flags.StringSliceVar(&engines, "engine", []string{"fast", "portable"}, "engines to soak")
	flags.StringSliceVar(&policies, "policy", []string{"all"}, "`policies` to soak, from "+policyNames()+", or all")
	flags.IntSliceVar(&config.Procs, "procs", []int{1, 2, 8, 64}, "numbers of processors to soak")
	flags.DurationVar(&config.HangTimeout, "patience", 30*time.Second, "how long without progress is a hang")
	return cmd
}

func newSoakEngineCommand() *cobra.Command {
	return &cobra.Command{
		Use:    soak.ChildCommand,
		Short:  "Soak one engine for a parent gmp process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			return soak.Serve(cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr())
		},
	}
}
