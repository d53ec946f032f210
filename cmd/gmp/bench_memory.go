package main

import (
	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/measure"
)

func newMemoryCommand() *cobra.Command {
	var scale scaleFlag
	cmd := reportCommand("memory", "Weigh a million queued tasks, parked tasks, channels and timers (needs about 4 GB)",
		func(cmd *cobra.Command, progress measure.Progress) (measure.Report, error) {
			return measure.Memory(scale.resolve(cmd), progress)
		})
	scale.register(cmd)
	return cmd
}
