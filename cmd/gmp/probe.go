package main

import (
	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

func newProbeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    measure.ProbeCommand + " NAME",
		Short:  "Take one measurement for a parent gmp process",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return measure.ServeProbe(args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
