package gmptest

import (
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

// An Option changes how [Explore] explores. It beats the environment.
type Option struct{ apply func(*settings) error }

type settings struct {
	trial.Options
	traceFile string
}

func positive[N int | time.Duration](name string, n N, field func(*settings) *N) Option {
	return Option{func(s *settings) error {
		if *field(s) = n; n <= 0 {
			return fmt.Errorf("%s is %v: want more than zero", name, n)
		}
		return nil
	}}
}

func always(apply func(*settings)) Option {
	return Option{func(s *settings) error { apply(s); return nil }}
}

// Schedules sets how many schedules to try. The default is 1,000 or, for
// [Exhaustive], 100,000.
func Schedules(n int) Option {
	return positive("Schedules", n, func(s *settings) *int { return &s.Schedules })
}

// Seed picks the schedules. The default is 0, so a test does the same every time.
func Seed(seed uint64) Option { return always(func(s *settings) { s.Seed = seed }) }

// Exhaustive tries, in place of a sample, every schedule that has at most this many
// preemptions: switches away from a task that could have gone on. The test's log
// says whether the search finished within [Schedules].
func Exhaustive(preemptions int) Option {
	return Option{func(s *settings) error {
		if s.Exhaustive, s.Preemptions = true, preemptions; preemptions < 0 {
			return fmt.Errorf("Exhaustive is %d: want 0 or more preemptions", preemptions)
		}
		return nil
	}}
}

const exhaustiveSchedules = 100_000

// MaxSteps sets how many steps a schedule may take. The default is 100,000.
func MaxSteps(n int) Option {
	return positive("MaxSteps", n, func(s *settings) *int { return &s.MaxSteps })
}

// Watchdog sets how long, in real time, tasks may be blocked outside gmp. One step
// may compute for ten times as long. The default is a second.
func Watchdog(d time.Duration) Option {
	return positive("Watchdog", d, func(s *settings) *time.Duration { return &s.Watchdog })
}

// AllowLeaks ends each schedule when the function returns, as a program ends with
// its main. Tasks that are left are ended as by [runtime.Goexit].
func AllowLeaks() Option { return always(func(s *settings) { s.AllowLeaks = true }) }

// Trace writes the schedule that fails, or that is replayed, to a file for gmp view.
func Trace(file string) Option { return always(func(s *settings) { s.traceFile = file }) }

func resolve(opts []Option) (s settings, err error) {
	s.traceFile = os.Getenv("GMPTRACE")
	if text := os.Getenv("GMPSEED"); text != "" {
		if s.Seed, err = strconv.ParseUint(text, 10, 64); err != nil {
			return s, fmt.Errorf("GMPSEED is %q: want a whole number, 0 or more", text)
		}
	}
	if text := os.Getenv("GMPSCHEDULES"); text != "" {
		if s.Schedules, err = strconv.Atoi(text); err != nil || s.Schedules <= 0 {
			return s, fmt.Errorf("GMPSCHEDULES is %q: want a whole number, 1 or more", text)
		}
	}
	if text := os.Getenv("GMPREPLAY"); text != "" {
		if s.Replay, err = trial.ParseToken(text); err != nil {
			return s, fmt.Errorf("GMPREPLAY: %w", err)
		}
	}
	for _, opt := range opts {
		if opt.apply != nil {
			err = errors.Join(err, opt.apply(&s))
		}
	}
	if s.Exhaustive && s.Schedules == 0 {
		s.Schedules = exhaustiveSchedules
	}
	return s, err
}
