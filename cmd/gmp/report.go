package main

import (
	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

// reportCommand makes a subcommand of bench that takes one measurement and prints
// it as tables or JSON. The caller adds whatever other flags it needs.
func reportCommand(name, short string, take func(*cobra.Command, measure.Progress) (measure.Report, error)) *cobra.Command {
	var format formatFlag
	cmd := &cobra.Command{
		Use:   name,
		Short: short,
		Args:  cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			report, err := take(cmd, measure.NewProgress(cmd.ErrOrStderr()))
			if err != nil {
				return err
			}
			return format.print(cmd.OutOrStdout(), report)
		},
	}
	format.register(cmd, formatTable, formatJSON)
	return cmd
}
