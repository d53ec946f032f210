// Stream times parallel.Stream beside the ordered streams of conc and rill.
//
// Usage:
//
//	go run ./stream [-procs N] [-count N] [-scale F] [-json]
package main

import (
	"errors"
	"flag"
	"fmt"
	"math"
	"os"
	"runtime"

	"github.com/gmp/gmp/internal/bench/measure"
	"github.com/gmp/gmp/internal/bench/workload"
)

func main() {
	var s measure.ContestSettings
	flag.IntVar(&s.Procs, "procs", runtime.GOMAXPROCS(0), "processors, and GOMAXPROCS")
	flag.IntVar(&s.Count, "count", 5, "samples for each contender, after one warm-up")
	flag.Float64Var(&s.Scale, "scale", measure.DefaultScale(), "multiply the number of items by this")
	asJSON := flag.Bool("json", false, "print JSON, with every setting and sample")
	flag.Parse()
	if err := run(s, *asJSON); err != nil {
		fmt.Fprintln(os.Stderr, "stream:", err)
		os.Exit(1)
	}
}

func run(s measure.ContestSettings, asJSON bool) error {
	if s.Procs < 1 || s.Count < 1 || !(s.Scale > 0) || math.IsInf(s.Scale, 0) {
		return errors.New("-procs, -count and -scale must be numbers above 0")
	}
	r, err := compare(s, measure.NewProgress(os.Stderr))
	if err != nil {
		return err
	}
	if asJSON {
		return measure.WriteJSON(os.Stdout, r)
	}
	return measure.WriteTables(os.Stdout, r)
}

func compare(s measure.ContestSettings, progress measure.Progress) (*measure.ContestReport, error) {
	return measure.Contests([]workload.Contest{workload.OrderedStream(peers(s.Procs)...)}, s, progress)
}
