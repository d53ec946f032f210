package soak

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/gmp/gmp/internal/bench/measure"
)

// ChildCommand is the subcommand under which the executable must call Serve.
const ChildCommand = "soak-engine"

// engineShares divides the time. The portable engine has less to get wrong.
var engineShares = map[string]time.Duration{"fast": 4, "portable": 1}

// RunEngines divides c.Duration among the named engines. A process has only one
// engine, so each is soaked in a new copy of this executable.
func RunEngines(c Config, engines []string, log io.Writer) ([]Totals, error) {
	if err := c.check(); err != nil {
		return nil, err
	}
	if len(engines) == 0 || slices.ContainsFunc(engines, func(name string) bool { return engineShares[name] == 0 }) {
		return nil, fmt.Errorf("the engines are %q: want fast, portable or both", engines)
	}
	var sum time.Duration
	for _, name := range engines {
		sum += engineShares[name]
	}
	fmt.Fprintf(log, "Soaking for %v with seed %d.\n", c.Duration, c.Seed)
	var all []Totals
	for _, name := range engines {
		part := c
		part.Duration = max(1, c.Duration/sum*engineShares[name])
		// A gmp.Config cannot ask for the default policy over the environment's.
		totals, err := measure.AskOnce[Totals](part, []string{ChildCommand}, "GMPENGINE="+name, "GMPPOLICY=")
		if err != nil {
			return nil, fmt.Errorf("the soak of the %s engine, with seed %d, failed: %w", name, c.Seed, err)
		}
		if totals.Engine != name {
			fmt.Fprintf(log, "The %s engine is not available here, so the %s one took its time.\n", name, totals.Engine)
		}
		all = append(all, totals)
	}
	return all, nil
}

// Serve does one engine's part for RunEngines in a parent process. Nothing else
// in the process may start goroutines or open files meanwhile.
func Serve(in io.Reader, out, log io.Writer) error {
	return measure.AnswerEach(in, out, func(c Config) (Totals, error) { return run(c, activities, log) })
}
