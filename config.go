package gmp

import (
	"cmp"
	"fmt"
	"log/slog"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// Config configures a [Runtime]. A zero field means the default, and a field that
// is set beats the environment.
type Config struct {
	// Procs is how many tasks may run at once, from 1 to 4096. It may exceed the
	// number of cores. The default is $GMPMAXPROCS, or else GOMAXPROCS, whose
	// later changes it then follows until [Runtime.SetProcs] is called.
	Procs int

	// Policy is the scheduler's design. The default is $GMPPOLICY, or else
	// [DefaultPolicy].
	Policy Policy

	// MaxMachines limits the machines that occupy a thread: one for each
	// processor, and those blocked in system calls. At the limit, further
	// hand-offs wait and a stall is reported. The default is 10,000.
	MaxMachines int

	// QueueSize is the capacity of a processor's local queue, from 1 to 65,536.
	// The default is 256.
	QueueSize int

	// Steal is how much of a local queue a thief takes.
	Steal StealAmount

	// DisablePollerYield stops busy processors from letting ordinary goroutines
	// in. By default, while the runtime keeps every core busy, each processor does
	// so every 200 µs, which is what keeps a net/http server beside it fast.
	DisablePollerYield bool

	// StallAfter is how long a task may hold its processor without a scheduling
	// point before that is logged. The default is one second. If it is negative,
	// nothing is logged.
	StallAfter time.Duration

	// SummaryEvery, if positive, is how often a one-line summary of the scheduler
	// is logged, at level Info. It must be at least a millisecond. The default is
	// $GMPSUMMARY, such as 1s, or else never; a negative value is also never.
	SummaryEvery time.Duration

	// Logger receives stall reports and summaries. The default is [slog.Default].
	Logger *slog.Logger

	// PanicHandler, if set, is given a task's panic, on that task and after its
	// deferred calls. Otherwise the panic ends the program.
	PanicHandler func(*PanicError)
}

const maxQueueSize = 1 << 16

// resolve applies the environment and the defaults, and checks the result.
func (c Config) resolve() (cfg sched.Config, err error) {
	if name := os.Getenv("GMPPOLICY"); c.Policy == DefaultPolicy && name != "" {
		if err := c.Policy.UnmarshalText([]byte(name)); err != nil {
			return cfg, fmt.Errorf("GMPPOLICY: %w", err)
		}
	}
	switch {
	case !policyNames.has(c.Policy):
		return cfg, fmt.Errorf("Config.Policy is %d: want one of %v", int(c.Policy), policyNames)
	case !stealNames.has(c.Steal):
		return cfg, fmt.Errorf("Config.Steal is %d: want one of %v", int(c.Steal), stealNames)
	case c.MaxMachines < 0:
		return cfg, fmt.Errorf("Config.MaxMachines is %d: want a positive number, or 0 for the default", c.MaxMachines)
	case c.QueueSize < 0 || c.QueueSize > maxQueueSize:
		return cfg, fmt.Errorf("Config.QueueSize is %d: want 1 to %d, or 0 for the default", c.QueueSize, maxQueueSize)
	}
	cfg = sched.Config{
		Policy:      policies[c.Policy],
		MaxMachines: cmp.Or(c.MaxMachines, sched.DefaultMaxMachines),
		QueueSize:   cmp.Or(c.QueueSize, sched.DefaultQueueSize),
		StealAmount: stealAmounts[c.Steal],
		PollerYield: !c.DisablePollerYield && c.Policy != KernelThreads,
		StallAfter:  cmp.Or(c.StallAfter, sched.DefaultStallAfter),
		Logger:      c.Logger,
		OnPanic:     adaptHandler(c.PanicHandler),
	}
	if cfg.SummaryEvery, err = resolveSummaryEvery(c.SummaryEvery); err != nil {
		return cfg, err
	}
	cfg.Procs, err = resolveProcs(c.Procs, cfg.MaxMachines)
	if cfg.Procs == 0 {
		cfg.Procs, cfg.FollowGOMAXPROCS = sched.DefaultProcs(runtime.GOMAXPROCS(0), cfg.MaxMachines), true
	}
	return cfg, err
}

// resolveProcs returns zero if the user has not chosen.
func resolveProcs(procs, maxMachines int) (int, error) {
	if procs != 0 {
		return procs, checkProcs("Config.Procs", procs, maxMachines)
	}
	text := os.Getenv("GMPMAXPROCS")
	if text == "" {
		return 0, nil
	}
	procs, err := strconv.Atoi(text)
	if err != nil {
		return 0, fmt.Errorf("GMPMAXPROCS is %q: want a whole number from 1 to %d", text, sched.MaxProcs)
	}
	return procs, checkProcs("GMPMAXPROCS", procs, maxMachines)
}

func checkProcs(name string, procs, maxMachines int) error {
	if procs < 1 || procs > sched.MaxProcs {
		return fmt.Errorf("%s is %d: want 1 to %d", name, procs, sched.MaxProcs)
	}
	if procs > maxMachines {
		return fmt.Errorf("%s is %d: want at most Config.MaxMachines, which is %d", name, procs, maxMachines)
	}
	return nil
}

const minSummaryEvery = time.Millisecond

// resolveSummaryEvery returns zero for no summaries.
func resolveSummaryEvery(every time.Duration) (time.Duration, error) {
	if every > 0 && every < minSummaryEvery {
		return 0, fmt.Errorf("Config.SummaryEvery is %v: want at least %v", every, minSummaryEvery)
	}
	text := os.Getenv("GMPSUMMARY")
	if every != 0 || text == "" {
		return max(every, 0), nil
	}
	every, err := time.ParseDuration(text)
	if err != nil || every != 0 && every < minSummaryEvery {
		return 0, fmt.Errorf("GMPSUMMARY is %q: want a duration of at least %v, such as 1s, or 0 for none", text, minSummaryEvery)
	}
	return every, nil
}
