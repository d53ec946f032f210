// Package property_test checks gmp's primitives against models of them, on random
// programs. A program's outcome must be one that an interpreter of the Go
// specification can reach, and a history of calls must be linearizable.
package property_test

import (
	"context"
	"flag"
	"os"
	"testing"

	"pgregory.net/rapid"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

// TestMain fixes the seed. With -rapid.seed=0 it is random.
func TestMain(m *testing.M) {
	flag.Set("rapid.seed", "1")
	flag.Set("rapid.nofailfile", "true")
	os.Exit(m.Run())
}

var configs = rapid.Custom(func(t *rapid.T) gmp.Config {
	return gmp.Config{
		Policy:     rapid.SampledFrom(gmp.Policies()).Draw(t, "policy"),
		Procs:      rapid.SampledFrom([]int{2, 1, 4}).Draw(t, "procs"),
		QueueSize:  rapid.SampledFrom([]int{0, 1}).Draw(t, "queue"),
		StallAfter: -1,
	}
})

// onRuntime calls f as a task on a new runtime, and waits for every task to end.
func onRuntime(t rapid.TB, config gmp.Config, f func()) {
	rt, err := gmp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	if err := rt.Go(f); err != nil {
		t.Fatal(err)
	}
	ctx, cancel := context.WithTimeout(context.Background(), rig.HangTimeout)
	defer cancel()
	if err := rt.Shutdown(ctx); err != nil {
		t.Fatal(err)
	}
}
