package main

import (
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/trial"
	"github.com/gmp/gmp/internal/translate"
)

// defaultTimeLimit keeps a slow test from taking a thousand times as long, unless asked to.
const defaultTimeLimit = 2 * time.Second

func newTestCommand() *cobra.Command {
	var s harness.Settings
	var realTime, save bool
	var budget time.Duration
	var shard shardFlag
	cmd := &cobra.Command{
		Use:   "test [flags] [go test flags] [PACKAGES]",
		Short: "Run ordinary Go tests under many schedules",
		Long: "Run each Test function under many schedules, on a virtual clock, and print the steps of the\n" +
			"first that fails, deadlocks or leaks a goroutine, with a command that replays it. Sockets are in memory.\n" +
			fmt.Sprintf("With neither --schedules nor --for, a test gets %d schedules or %v, whichever ends first.",
				trial.DefaultSchedules, defaultTimeLimit),
		Example: `  gmp test ./...
  gmp test --for 5m -run TestCache ./cache
  gmp test --strict --baseline gmp.baseline --budget 10m --shard 2/4 -json ./...
  gmp test --replay TOKEN --trace bug.trace ./cache && gmp view bug.trace`,
	}
	flags := cmd.Flags()
	flags.IntVar(&s.Schedules, "schedules", 0, "how many schedules to try for each test; the first is a fair one")
	flags.DurationVar(&s.For, "for", 0, "how long to explore each test")
	flags.Uint64Var(&s.Seed, "seed", 0, "picks the schedules")
	flags.StringVar(&s.Replay, "replay", "", "run only the schedule of this `token`")
	flags.StringVar(&s.Trace, "trace", "", "write the schedule that fails, or is replayed, to `file`, for gmp view")
	flags.IntVar(&s.MaxSteps, "max-steps", harness.DefaultMaxSteps, "how many steps in a row, with no wait for the clock, make a livelock")
	flags.BoolVar(&s.AllowLeaks, "allow-leaks", false, "end each schedule when its test returns")
	flags.DurationVar(&s.Pauses, "pauses", 0, "let a schedule hold a goroutine back for at most this long, to find assumptions about timing")
	flags.Lookup("pauses").NoOptDefVal = harness.DefaultPauses.String()
	flags.BoolVar(&s.RealNetwork, "real-network", false, "give tests the kernel's sockets, and so explore none that uses one")
	flags.DurationVar(&budget, "budget", 0, "how long the whole run may take; it goes to the tests that still show new orderings")
	flags.Var(&shard, "shard", "run as machine I of N, each with schedules of its own")
	flags.BoolVar(&s.Strict, "strict", false, "fail a test that is not explored")
	flags.StringVar(&s.Baseline, "baseline", "", "do not fail for the findings that are listed in this `file`")
	flags.BoolVar(&s.UpdateBaseline, "update-baseline", false, "list this run's findings in the baseline")
	flags.BoolVar(&save, "save", true, "keep each failing schedule under testdata/gmp, to be run first from then on")
	flags.BoolVar(&realTime, "real-time", false, "run each test once, on the real scheduler, and explore nothing")
	return goCommand(cmd, translate.Test, func(c *translate.Command) (err error) {
		for _, name := range []string{"schedules", "for", "seed", "replay", "trace", "max-steps", "pauses", "budget", "shard", "strict", "baseline"} {
			if c.RealTime = realTime; realTime && flags.Changed(name) {
				return fmt.Errorf("--real-time explores no schedule, so it cannot go with --%s", name)
			}
		}
		for _, name := range []string{"budget", "shard", "strict", "baseline"} {
			if flags.Changed("replay") && flags.Changed(name) {
				return fmt.Errorf("--replay runs one schedule, so it cannot go with --%s", name)
			}
		}
		for name, value := range map[string]int64{
			"schedules": int64(s.Schedules), "for": int64(s.For), "max-steps": int64(s.MaxSteps), "pauses": int64(s.Pauses), "budget": int64(budget),
		} {
			if flags.Changed(name) && value <= 0 {
				return fmt.Errorf("--%s is %v: want more than zero", name, flags.Lookup(name).Value)
			}
		}
		if s.Schedules == 0 && s.For == 0 && budget == 0 {
			s.Schedules, s.For = trial.DefaultSchedules, defaultTimeLimit
		}
		if flags.Changed("replay") {
			if token, err := trial.ParseToken(s.Replay); err != nil {
				return fmt.Errorf("--replay: %w", err)
			} else if token.Setting == nil {
				return errors.New("--replay: this token is from another build of gmp, or is one for gmptest's GMPREPLAY")
			}
		}
		if s.Trace, err = tracePath(s.Trace); err != nil {
			return err
		}
		if s.Baseline != "" {
			if s.Baseline, err = filepath.Abs(s.Baseline); err != nil {
				return err
			}
		} else if s.UpdateBaseline {
			return errors.New("--update-baseline needs --baseline FILE")
		}
		s.Seed += shard.index << 32
		c.Explore, c.Save, c.Budget = s, save, budget
		return c.Execute()
	})
}

// shardFlag is --shard.
type shardFlag struct {
	text  string
	index uint64 // from 0
}

func (f *shardFlag) String() string { return f.text }
func (f *shardFlag) Type() string   { return "I/N" }

func (f *shardFlag) Set(text string) error {
	left, right, _ := strings.Cut(text, "/")
	i, errI := strconv.ParseUint(left, 10, 16)
	n, errN := strconv.ParseUint(right, 10, 16)
	if errI != nil || errN != nil || i == 0 || i > n {
		return errors.New("want I/N, with I from 1 to N, such as 2/4")
	}
	f.text, f.index = text, i-1
	return nil
}
