package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/sim/harness"
	"github.com/gmp/gmp/internal/sim/trial"
	"github.com/gmp/gmp/internal/translate"
)

// defaultTimeLimit keeps a slow test from taking a thousand times as long, unless asked to.
const defaultTimeLimit = 2 * time.Second

// defaultPauses is more than most tests sleep for something to happen, and less than most wait before giving up.
const defaultPauses = 250 * time.Millisecond

func newTestCommand() *cobra.Command {
	var s harness.Settings
	var realTime bool
	cmd := &cobra.Command{
		Use:   "test [flags] [go test flags] [PACKAGES]",
		Short: "Run ordinary Go tests under many schedules",
		Long: "Run each Test function under many schedules, on a virtual clock, and print the steps of the\n" +
			"first that fails, deadlocks or leaks a goroutine, with a command that replays it. Sockets are in memory.\n" +
			fmt.Sprintf("With neither --schedules nor --for, a test gets %d schedules or %v, whichever ends first.",
				trial.DefaultSchedules, defaultTimeLimit),
		Example: `  gmp test ./...
  gmp test --for 5m -run TestCache ./cache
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
	flags.Lookup("pauses").NoOptDefVal = defaultPauses.String()
	flags.BoolVar(&s.RealNetwork, "real-network", false, "give tests the kernel's sockets, and so explore none that uses one")
	flags.BoolVar(&realTime, "real-time", false, "run each test once, on the real scheduler, and explore nothing")
	return goCommand(cmd, translate.Test, func(c *translate.Command) (err error) {
		for _, name := range []string{"schedules", "for", "seed", "replay", "trace", "max-steps", "pauses"} {
			if c.RealTime = realTime; realTime && flags.Changed(name) {
				return fmt.Errorf("--real-time explores no schedule, so it cannot go with --%s", name)
			}
		}
		for name, value := range map[string]int64{"schedules": int64(s.Schedules), "for": int64(s.For), "max-steps": int64(s.MaxSteps), "pauses": int64(s.Pauses)} {
			if flags.Changed(name) && value <= 0 {
				return fmt.Errorf("--%s is %v: want more than zero", name, flags.Lookup(name).Value)
			}
		}
		if s.Schedules == 0 && s.For == 0 {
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
		c.Explore = s
		return c.Execute()
	})
}
