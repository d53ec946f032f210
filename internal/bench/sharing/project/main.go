// Command project projects the sieve's time on more cores than there are. It times the sieve
// itself, so it is built without countwrites, and has go run make the counts.
//
//	go run ./internal/bench/sharing/project [flags]
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/sharing"
	"github.com/gmp/gmp/internal/sched/atomics"
)

const countCommand = "github.com/gmp/gmp/internal/bench/sharing/count"

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "project:", err)
		os.Exit(1)
	}
}

func run() error {
	runs := pflag.Int("runs", 9, "the runs of each timing and count, of which the median is kept")
	pflag.Parse()
	switch {
	case pflag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", pflag.Arg(0))
	case *runs < 1:
		return fmt.Errorf("--runs is %d: want 1 or more", *runs)
	case atomics.Counted:
		return errors.New("counting would be timed too: build without the tag countwrites")
	}
	costs, err := measureCosts(*runs)
	if err != nil {
		return err
	}
	counts, err := countSieve(*runs)
	if err != nil {
		return err
	}
	return measure.WriteTables(os.Stdout, projection{measure.ThisHost(), costs, counts})
}

// countSieve returns the counts on 2, 4 and 8 processors.
func countSieve(runs int) ([]sharing.Pair, error) {
	cmd := exec.Command("go", "run", "-tags=countwrites", countCommand, "--json", "--procs=2,4,8", "--runs="+strconv.Itoa(runs), "sieve")
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("counting, which must be done in gmp's module: %w", err)
	}
	var report sharing.Report
	if err := json.Unmarshal(out, &report); err != nil {
		return nil, err
	}
	return report.Results[0].Pairs, nil
}
