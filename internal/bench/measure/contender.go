package measure

import (
	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/bench/workload"
)

// A Contender is one way to run the program under test.
type Contender struct {
	Name string
	// Run runs the program once and, unless Check does, checks its result.
	Run func() error
	// Prepare and Check, if set, come before and after each run, and are not timed.
	Prepare func()
	Check   func() error
	// WarmedUp, if set, is called after a first run that will not be counted.
	WarmedUp func()
}

// OnGoroutines is w's ordinary Go version at size n.
func OnGoroutines(w workload.Workload, n int) Contender {
	check := w.Checker(n)
	return Contender{Name: "goroutines", Run: func() error { return check(w.OnGoroutines(n)) }}
}

// OnGMP is w's gmp version at size n, on rt.
func OnGMP(name string, rt *gmp.Runtime, w workload.Workload, n int) Contender {
	check := w.Checker(n)
	return Contender{Name: name, Run: func() error {
		got, err := w.OnGMP(rt, n)
		if err != nil {
			return err
		}
		return check(got)
	}}
}
