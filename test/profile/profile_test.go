// Package profile_test reads back the profiles that Go takes of tasks.
package profile_test

import (
	"bytes"
	"context"
	"io"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/pprof/profile"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/verify/rig"
)

func burnBriefly() {
	for range 2 {
		for began := time.Now(); time.Since(began) < 50*time.Microsecond; {
		}
		gmp.Yield()
	}
}

//go:noinline
func burnAsRed() { burnBriefly() }

//go:noinline
func burnAsBlue() { burnBriefly() }

// labelsIn returns the labels of each sample that was taken inside the function.
func labelsIn(t *testing.T, data io.Reader, functions ...string) map[string][]map[string][]string {
	p, err := profile.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	found := map[string][]map[string][]string{}
	for _, sample := range p.Sample {
		for _, location := range sample.Location {
			for _, function := range functions {
				if slices.ContainsFunc(location.Line, func(l profile.Line) bool { return strings.HasSuffix(l.Function.Name, function) }) {
					found[function] = append(found[function], sample.Label)
				}
			}
		}
	}
	return found
}

func TestCPUProfileCarriesTheGroupAndNothingStale(t *testing.T) {
	rt := rig.NewRuntime(t, gmp.Config{Procs: 2})
	red, _ := rt.NewGroup(gmp.GroupConfig{Name: "red"})
	blue, _ := rt.NewGroup(gmp.GroupConfig{Name: "</blue>"})
	wanted := map[string]string{".burnAsRed": "red", ".burnAsBlue": "</blue>"}
	ownLabels := pprof.WithLabels(context.Background(), pprof.Labels("gmp.group", "stale", "own", "label"))
	seen := map[string]int{}
	rig.Eventually(t, "both groups have been sampled", func() bool {
		var data bytes.Buffer
		if err := pprof.StartCPUProfile(&data); err != nil {
			t.Skip(err) // as under -cpuprofile
		}
		for began := time.Now(); time.Since(began) < 250*time.Millisecond; {
			var round sync.WaitGroup
			round.Add(8)
			for range 4 { // so the same few stacks pass from group to group
				red.Go(func() { burnAsRed(); pprof.SetGoroutineLabels(ownLabels); round.Done() })
				blue.Go(func() { gmp.Join(burnAsBlue, burnAsBlue); round.Done() })
			}
			round.Wait()
		}
		pprof.StopCPUProfile()
		for function, samples := range labelsIn(t, &data, ".burnAsRed", ".burnAsBlue") {
			for _, labels := range samples {
				if seen[function]++; len(labels) != 1 || !slices.Equal(labels["gmp.group"], []string{wanted[function]}) {
					t.Fatalf("a sample in %s has the labels %v", function, labels)
				}
			}
		}
		return seen[".burnAsRed"] >= 3 && seen[".burnAsBlue"] >= 3
	})
}

func TestSchedulersGoroutinesBelongToNoGroup(t *testing.T) {
	// All are started from a task, whose labels Go would copy.
	rig.Check(t, rig.NewRuntime(t, gmp.Config{}).Run(context.Background(), func() error {
		rt := rig.NewRuntime(t, gmp.Config{})
		if _, err := rt.StartTrace(io.Discard); err != nil {
			return err
		}
		return rt.Run(context.Background(), func() error { return nil })
	}))
	functions := []string{"(*machine).sleep", "(*monitor).sleep", "(*Tracer).write"}
	rig.Eventually(t, "each has been seen", func() bool {
		var data bytes.Buffer
		if err := pprof.Lookup("goroutine").WriteTo(&data, 0); err != nil {
			t.Fatal(err)
		}
		found := labelsIn(t, &data, functions...)
		for function, samples := range found {
			if i := slices.IndexFunc(samples, func(l map[string][]string) bool { return len(l) > 0 }); i >= 0 {
				t.Fatalf("%s has the labels %v", function, samples[i])
			}
		}
		return len(found) == len(functions)
	})
}
