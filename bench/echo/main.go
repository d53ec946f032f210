// Echo is "gmp bench echo" with gnet as a third server.
//
// Usage:
//
//	go run ./echo [-procs N] [-count N] [-json]
package main

import (
	"flag"
	"fmt"
	"os"

	"github.com/gmp/gmp/internal/bench/echo"
	"github.com/gmp/gmp/internal/bench/measure"
)

func newPlan() echo.Plan {
	plan := echo.DefaultPlan()
	plan.Servers = append(plan.Servers, echo.Server{Name: "gnet", Start: startGnet})
	plan.ServeArgs = []string{"-serve"}
	return plan
}

func main() {
	if err := run(); err != nil {
		fmt.Fprintln(os.Stderr, "echo:", err)
		os.Exit(1)
	}
}

func run() error {
	plan := newPlan()
	flag.IntVar(&plan.Procs, "procs", plan.Procs, "processors, and GOMAXPROCS, of each server")
	flag.IntVar(&plan.Count, "count", plan.Count, "turns for each row, after one warm-up")
	asJSON := flag.Bool("json", false, "print JSON, with every sample")
	server := flag.String("serve", "", "run the server of this `name` for a parent process")
	switch flag.Parse(); {
	case flag.NArg() > 0:
		return fmt.Errorf("unexpected argument %q", flag.Arg(0))
	case *server != "":
		return echo.Serve(plan.Servers, *server, os.Stdin, os.Stdout)
	}
	r, err := echo.Measure(plan, measure.NewProgress(os.Stderr))
	if err != nil {
		return err
	}
	if *asJSON {
		return measure.WriteJSON(os.Stdout, r)
	}
	return measure.WriteTables(os.Stdout, r)
}
