// Command gmp runs and tests ordinary Go on gmp, and measures and shows the scheduler.
// Run "gmp help" for its subcommands.
package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/translate"
)

func main() {
	var err error
	if len(os.Args) > 1 && os.Args[1] == translate.ToolVerb {
		err = translate.RunTool(os.Args[2:])
	} else {
		err = newRootCommand().Execute()
	}
	if status, ok := errors.AsType[translate.ExitStatus](err); ok {
		os.Exit(int(status))
	} else if err != nil {
		// The library's errors come with the prefix already.
		fmt.Fprintln(os.Stderr, "gmp:", strings.TrimPrefix(err.Error(), "gmp: "))
		os.Exit(1)
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "gmp",
		Short:         "Tools for gmp, Go's G-M-P scheduler as a library",
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.CompletionOptions.DisableDefaultCmd = true
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w\nRun '%s --help' for usage", err, cmd.CommandPath())
	})
	root.AddCommand(newRunCommand(), newBuildCommand(), newTestCommand(), newBenchCommand(), newProbeCommand(), newViewCommand(), newDemoCommand(), newSoakCommand(), newSoakEngineCommand())
	return root
}
