package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/translate"
)

func newRunCommand() *cobra.Command {
	var (
		policy gmp.Policy
		procs  int
		trace  string
		seed   uint64
	)
	cmd := &cobra.Command{
		Use:   "run [flags] [go build flags] PACKAGE|FILES [arguments]",
		Short: "Run an ordinary Go program on gmp",
		Long: "Run an ordinary Go program on gmp, as go run would. Its goroutines become tasks, so that it\n" +
			"can be traced, compared across policies, or run deterministically. No file is changed.",
		Example: `  gmp run .
  gmp run --policy global-queue --procs 4 ./cmd/server -port 8080
  gmp run --trace sieve.trace sieve.go && gmp view sieve.trace
  gmp run --seed 7 .`,
	}
	flags := cmd.Flags()
	flags.TextVar(&policy, "policy", gmp.DefaultPolicy, "the scheduler's `design`: "+policyNames())
	flags.IntVar(&procs, "procs", 0, "how many tasks may run at once (default GOMAXPROCS)")
	flags.StringVar(&trace, "trace", "", "write a trace for gmp view to `file`")
	flags.Uint64Var(&seed, "seed", 0, "run deterministically, on one processor and a virtual clock, under this schedule")
	return goCommand(cmd, translate.Run, func(c *translate.Command) (err error) {
		if c.Seeded = flags.Changed("seed"); c.Seeded && (flags.Changed("policy") || flags.Changed("procs")) {
			return errors.New("--seed decides the schedule itself, so it cannot go with --policy or --procs")
		}
		if flags.Changed("procs") && (procs < 1 || procs > sched.MaxProcs) {
			return fmt.Errorf("--procs is %d: want 1 to %d", procs, sched.MaxProcs)
		}
		if trace, err = tracePath(trace); err != nil {
			return err
		}
		for flag, setting := range map[string]string{
			"policy": fmt.Sprint("GMPPOLICY=", policy), "procs": fmt.Sprint("GMPMAXPROCS=", procs),
			"trace": "GMPTRACE=" + trace, "seed": fmt.Sprint("GMPRUNSEED=", seed),
		} {
			if flags.Changed(flag) {
				c.Env = append(c.Env, setting)
			}
		}
		return c.Execute()
	})
}

// tracePath makes name absolute, since it is used from another folder.
func tracePath(name string) (string, error) {
	if name == "" {
		return "", nil
	}
	if _, err := os.Stat(filepath.Dir(name)); err != nil {
		return "", fmt.Errorf("--trace: %w", err)
	}
	return filepath.Abs(name)
}

// goCommand makes cmd take the go command's flags among its own, and exit as that does.
func goCommand(cmd *cobra.Command, verb translate.Verb, run func(*translate.Command) error) *cobra.Command {
	var groups []string
	if verb != translate.Test {
		cmd.Flags().StringArrayVar(&groups, "group", nil,
			"put the goroutines that some packages start in a group, by the `rule` NAME=PATTERN[,weight=N][,cpu=F]; may be repeated")
	}
	cmd.DisableFlagParsing, cmd.DisableFlagsInUseLine = true, true
	isOwn := func(written string) (is, takesValue bool) {
		name, long := strings.CutPrefix(written, "--")
		flag := cmd.Flags().Lookup(name)
		if written == "-h" || !long || flag == nil {
			return written == "-h", false
		}
		return true, flag.NoOptDefVal == ""
	}
	cmd.RunE = func(cmd *cobra.Command, words []string) error {
		args, err := translate.ParseArgs(verb, words, isOwn)
		if err == nil {
			err = cmd.Flags().Parse(args.Own)
		}
		if err != nil {
			return cmd.FlagErrorFunc()(cmd, err)
		}
		if cmd.Flags().Changed("help") {
			return cmd.Help()
		}
		return run(&translate.Command{Args: args, Groups: groups, Stdin: cmd.InOrStdin(), Stdout: cmd.OutOrStdout(), Stderr: cmd.ErrOrStderr()})
	}
	return cmd
}
