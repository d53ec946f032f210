package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

// overviewAllowance keeps a plain gmp bench under a minute on two slow cores, compiling included.
const overviewAllowance = 250 * time.Millisecond

type benchFlags struct {
	policies   []string
	procs      []int
	count      int
	budget     time.Duration
	size       int
	queueSize  int
	steal      gmp.StealAmount
	scale      scaleFlag
	format     formatFlag
	cpuProfile string
	svg        string
	trace      string
}

func newBenchCommand() *cobra.Command {
	var f benchFlags
	cmd := &cobra.Command{
		Use:   "bench [workload...]",
		Short: "Time the same programs on gmp and on goroutines",
		Long: "Time the same programs on gmp and on goroutines, in alternation, and check every result.\n" +
			"With no workload named, all of them run. Unless --count or --budget is given, that is an overview,\n" +
			fmt.Sprintf("in which a cell gets its warm-up and one sample, and more only while it has taken under %v.\n", overviewAllowance) +
			"\nWorkloads:\n" + workloadList(),
		Example: `  gmp bench
  gmp bench sieve --policy all --procs 1,2,4,8 --svg sieve.svg
  gmp bench sieve --size 100000 --policy global-queue,work-stealing
  gmp bench affinity --policy work-stealing,runnext --procs 1,2
  gmp bench spawn --count 10 --format benchstat | benchstat -col /on -
  gmp bench sieve --size 200 --trace sieve.trace && gmp view sieve.trace
  gmp bench skynet --cpuprofile cpu.prof && go tool pprof -tagignore on=goroutines cpu.prof`,
		Args:      cobra.ArbitraryArgs,
		ValidArgs: workloadNames(),
		RunE:      f.run,
	}
	flags := cmd.Flags()
	flags.StringSliceVar(&f.policies, "policy", []string{gmp.DefaultPolicy.String()},
		"`policies` to run, from "+policyNames()+", or all; GMPPOLICY sets the default")
	flags.IntSliceVar(&f.procs, "procs", []int{runtime.GOMAXPROCS(0)},
		"`numbers` of processors, and GOMAXPROCS for both sides; GMPMAXPROCS sets the default")
	flags.IntVar(&f.count, "count", 4, "samples for each cell, after one warm-up")
	flags.DurationVar(&f.budget, "budget", 15*time.Second, "stop sampling a cell after this long; 0, or --count alone, means never")
	flags.IntVar(&f.size, "size", 0, "the exact size of the one workload named, in place of --scale")
	flags.IntVar(&f.queueSize, "queue-size", 0, "slots in each local run queue (default: the library's)")
	flags.TextVar(&f.steal, "steal", gmp.StealDefault, "`amount` that a thief takes: half-down, half-up or one")
	flags.StringVar(&f.cpuProfile, "cpuprofile", "", "write a CPU profile to `file`; goroutines are labelled on=goroutines")
	flags.StringVar(&f.svg, "svg", "", "draw the ratios in `file`")
	flags.StringVar(&f.trace, "trace", "", "time nothing, but run one workload once on gmp and trace it to `file`")
	f.scale.register(cmd)
	f.format.register(cmd, formatTable, formatJSON, formatBenchstat)
	cmd.MarkFlagsMutuallyExclusive("size", "scale")
	for _, timing := range []string{"count", "budget", "format", "svg", "cpuprofile"} {
		cmd.MarkFlagsMutuallyExclusive("trace", timing)
	}

	// A measurement with a table of its own is a subcommand, made by reportCommand.
	cmd.AddCommand(newMemoryCommand(), newGrowthCommand(), newIdleCommand(), newLatencyCommand(), newEchoCommand(), newSharesCommand(), newTracingCommand())
	cmd.AddCommand(newParallelCommand())
	return cmd
}

func (f *benchFlags) run(cmd *cobra.Command, args []string) (err error) {
	plan, err := f.plan(cmd, args)
	if err != nil {
		return err
	}
	if cmd.Flags().Changed("trace") {
		return f.writeTrace(cmd, plan)
	}
	// Files are opened first, so that a bad path does not cost a whole run.
	var chart *os.File
	if f.svg != "" {
		if chart, err = os.Create(f.svg); err != nil {
			return fmt.Errorf("--svg: %w", err)
		}
		defer func() { err = errors.Join(err, chart.Close()) }()
	}
	if f.cpuProfile != "" {
		var profile *os.File
		if profile, err = os.Create(f.cpuProfile); err != nil {
			return fmt.Errorf("--cpuprofile: %w", err)
		}
		defer func() { err = errors.Join(err, profile.Close()) }()
		if err := pprof.StartCPUProfile(profile); err != nil {
			return err
		}
		defer pprof.StopCPUProfile()
	}

	comparison, err := measure.Compare(plan, measure.NewProgress(cmd.ErrOrStderr()))
	if err != nil {
		return err
	}
	if chart != nil {
		err = comparison.WriteSVG(chart)
	}
	return errors.Join(err, f.print(cmd.OutOrStdout(), comparison))
}

func (f *benchFlags) writeTrace(cmd *cobra.Command, plan measure.Plan) error {
	if len(plan.Workloads) != 1 || len(plan.Policies) != 1 || len(plan.Procs) != 1 {
		return errors.New("--trace needs exactly one workload, one policy and one number of processors")
	}
	write, err := measure.Tracer(plan)
	if err != nil {
		return err
	}
	return writeOutput(cmd, f.trace, write)
}

func (f *benchFlags) print(w io.Writer, c *measure.Comparison) error {
	if f.format.chosen == formatBenchstat {
		return c.WriteBenchstat(w)
	}
	return f.format.print(w, c)
}

func (f *benchFlags) plan(cmd *cobra.Command, names []string) (plan measure.Plan, err error) {
	flags := cmd.Flags()
	for flag, variable := range map[string]string{"policy": "GMPPOLICY", "procs": "GMPMAXPROCS"} {
		if value := os.Getenv(variable); value != "" && !flags.Changed(flag) {
			if err := flags.Set(flag, value); err != nil {
				return plan, fmt.Errorf("%s: %w", variable, err)
			}
		}
	}
	switch {
	case f.count < 1:
		return plan, errors.New("--count must be at least 1")
	case f.budget < 0:
		return plan, errors.New("--budget must not be negative")
	case slices.Min(f.procs) < 1:
		return plan, errors.New("--procs must each be at least 1")
	case flags.Changed("size") && (f.size < 1 || len(names) != 1):
		return plan, errors.New("--size must be at least 1, and needs exactly one workload")
	}
	plan = measure.Plan{
		Procs: distinct(f.procs), QueueSize: f.queueSize, Steal: f.steal,
		Sampling: measure.Sampling{Count: f.count, Budget: f.budget},
	}
	if flags.Changed("count") && !flags.Changed("budget") {
		plan.Budget = 0
	}
	if len(names) == 0 && !flags.Changed("count") && !flags.Changed("budget") {
		plan.Allowance = overviewAllowance
	}
	if plan.Policies, err = parsePolicies(f.policies); err != nil {
		return plan, err
	}
	if plan.Workloads, err = parseWorkloads(cmd, names); err != nil {
		return plan, err
	}
	if f.size > 0 {
		plan.Scale = float64(f.size) / float64(plan.Workloads[0].Size)
	} else {
		plan.Scale = f.scale.resolve(cmd)
	}
	return plan, plan.Check()
}

func parseWorkloads(bench *cobra.Command, names []string) ([]workload.Workload, error) {
	if len(names) == 0 {
		return workload.All(), nil
	}
	workloads, err := workload.Named(names...)
	if err != nil {
		var reports []string
		for _, report := range bench.Commands() {
			reports = append(reports, report.Name())
		}
		return nil, fmt.Errorf("%w; or, alone, one of %s", err, strings.Join(reports, ", "))
	}
	return workloads, nil
}

func parsePolicies(names []string) (policies []gmp.Policy, err error) {
	if len(names) == 0 {
		return nil, fmt.Errorf("--policy is empty: want %s, or all", policyNames())
	}
	for _, name := range names {
		var policy gmp.Policy
		if name == "all" {
			policies = append(policies, gmp.Policies()...)
		} else if policy.UnmarshalText([]byte(name)) == nil {
			policies = append(policies, policy)
		} else {
			return nil, fmt.Errorf("unknown policy %q: want %s, or all", name, policyNames())
		}
	}
	return distinct(policies), nil
}

func policyNames() string {
	var names []string
	for _, policy := range gmp.Policies() {
		names = append(names, policy.String())
	}
	return strings.Join(names, ", ")
}

func workloadNames() (names []string) {
	for _, w := range workload.All() {
		names = append(names, w.Name)
	}
	return names
}

func workloadList() string {
	var list strings.Builder
	for _, w := range workload.All() {
		fmt.Fprintf(&list, "  %-11s %s\n", w.Name, w.Describe(w.Size))
	}
	return list.String()
}

// distinct drops repeats and keeps the order.
func distinct[T comparable](values []T) (kept []T) {
	for _, v := range values {
		if !slices.Contains(kept, v) {
			kept = append(kept, v)
		}
	}
	return kept
}
