package main

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gmp/gmp/internal/bench/latency"
	"github.com/gmp/gmp/internal/bench/measure"
)

func newLatencyCommand() *cobra.Command {
	var plan latency.Plan
	cmd := reportCommand("latency", "Time an HTTP handler beside background work, from a second process on loopback",
		func(_ *cobra.Command, progress measure.Progress) (measure.Report, error) {
			switch {
			case plan.Rounds < 1:
				return nil, errors.New("--count must be at least 1")
			case plan.Window <= 0 || plan.Window > latency.MaxWindow:
				return nil, fmt.Errorf("--window must be above 0 and at most %v", latency.MaxWindow)
			case plan.Rate < 1 || plan.Rate > latency.MaxRate:
				return nil, fmt.Errorf("--rate must be from 1 to %d", latency.MaxRate)
			case plan.Requests < 1 || plan.Requests > latency.MaxRequests:
				return nil, fmt.Errorf("--requests must be from 1 to %d", latency.MaxRequests)
			case len(plan.Works) == 0:
				return nil, fmt.Errorf("--work is empty: want %s", strings.Join(latency.Works(), ", "))
			}
			for _, name := range plan.Works {
				if !slices.Contains(latency.Works(), name) {
					return nil, fmt.Errorf("unknown work %q: want %s", name, strings.Join(latency.Works(), ", "))
				}
			}
			return latency.Measure(plan, latency.Clients{
				Bursts:    []string{"bench", "latency", "client"},
				Schedules: []string{"bench", "latency", "schedule-client"},
			}, progress)
		})
	cmd.Long = cmd.Short + `.

The first table is for work that can yield as it goes:
  hashing  SHA-256 of a stream
  exports  JSON through gzip

The second counts missed deadlines beside work that is inside a library and never calls gmp. One
job for each processor is kept running while requests arrive on a fixed schedule.
  png      encode an image
  json     marshal and unmarshal a large document
  regexp   search a large log
  sort     sort a large slice
  bcrypt   verify a password

A table is left out if --work names none of its work. All of it takes about two minutes.`
	cmd.Example = `  gmp bench latency
  gmp bench latency --work hashing,exports --window 1s --count 10
  gmp bench latency --work png,bcrypt --requests 500`
	cmd.Flags().StringSliceVar(&plan.Works, "work", latency.Works(), "`kinds` of background work to run")
	cmd.Flags().IntVar(&plan.Rounds, "count", 4, "turns for each row of the first table")
	cmd.Flags().DurationVar(&plan.Window, "window", 550*time.Millisecond, "the length of a turn in the first table")
	cmd.Flags().IntVar(&plan.Rate, "rate", 250, "requests a second in the first table")
	cmd.Flags().IntVar(&plan.Requests, "requests", latency.DefaultRequests, "requests for each row of the second table")
	cmd.AddCommand(newLatencyClient("client", latency.ServeClient), newLatencyClient("schedule-client", latency.ServeSchedules))
	return cmd
}

func newLatencyClient(name string, serve func(io.Reader, io.Writer) error) *cobra.Command {
	return &cobra.Command{
		Use:    name,
		Short:  "Send requests for a parent gmp process",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE:   func(cmd *cobra.Command, _ []string) error { return serve(cmd.InOrStdin(), cmd.OutOrStdout()) },
	}
}
