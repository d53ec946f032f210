package workload

import (
	"context"
	"strings"
	"testing"

	"github.com/gmp/gmp"
)

const tinyScale = 0.002

func newRuntime(t *testing.T, config gmp.Config) *gmp.Runtime {
	t.Helper()
	rt, err := gmp.New(config)
	if err != nil {
		t.Fatal(err)
	}
	// Shutdown returns only if the program has left no task behind.
	t.Cleanup(func() {
		if err := rt.Shutdown(context.Background()); err != nil {
			t.Error(err)
		}
	})
	return rt
}

func TestBothVersionsGiveTheRightAnswer(t *testing.T) {
	for _, w := range All() {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			rt := newRuntime(t, gmp.Config{Procs: 2})
			// 1 is the least size, and 13 divides evenly among nobody.
			for _, n := range []int{1, min(13, w.Size/100), Scaled(w.Size, tinyScale)} {
				check := w.Checker(n)
				if err := check(w.OnGoroutines(n)); err != nil {
					t.Errorf("on goroutines: %v", err)
				}
				got, err := w.OnGMP(rt, n)
				if err == nil {
					err = check(got)
				}
				if err != nil {
					t.Errorf("on gmp: %v", err)
				}
			}
		})
	}
}

func TestDoingTooLittleIsCaught(t *testing.T) {
	for _, w := range All() {
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			// Here one less also means a prime fewer, and a smaller Fibonacci number.
			const n = 4
			if w.Checker(n)(w.OnGoroutines(n-1)) == nil {
				t.Errorf("the answer for size %d passed for size %d", n-1, n)
			}
		})
	}
}

func TestClosedRuntimeIsAnError(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	if err := rt.Shutdown(t.Context()); err != nil {
		t.Fatal(err)
	}
	for _, w := range All() {
		if _, err := w.OnGMP(rt, 10); err == nil {
			t.Errorf("%s ran on a closed runtime", w.Name)
		}
	}
}

func TestDefaultSizesAreTheAdvertisedOnes(t *testing.T) {
	if got := len(primesBelow(sieve.Size)); got != 2000 {
		t.Errorf("sieve finds %d primes, want 2000", got)
	}
	if got := fibArgument(forkjoin.Size); got != 27 {
		t.Errorf("forkjoin computes fib(%d), want fib(27)", got)
	}
}

func TestOperationsThatAreTasksAreThoseSpawned(t *testing.T) {
	for _, w := range All() {
		if name := w.Operations.Name; name != "task" && name != "fork" {
			continue
		}
		t.Run(w.Name, func(t *testing.T) {
			t.Parallel()
			const n = 13
			rt := newRuntime(t, gmp.Config{Procs: 2})
			if _, err := w.OnGMP(rt, n); err != nil {
				t.Fatal(err)
			}
			// Most programs are themselves a task.
			if got, want := int(rt.Stats().Spawned), w.Operations.Count(n); got != want && got != want+1 {
				t.Errorf("%d tasks were spawned for %d operations", got, want)
			}
		})
	}
}

func TestSieveCountsEverySend(t *testing.T) {
	// The source sends 2 to 9. The filter for 2 sends 3, 5, 7 and 9; that for 3 sends 5 and 7; that for 5 sends 7.
	if got, want := sieve.Operations.Count(10), 8+4+2+1; got != want {
		t.Errorf("got %d, want %d", got, want)
	}
}

func TestNamed(t *testing.T) {
	found, err := Named("sieve", "spawn", "sieve")
	if err != nil || len(found) != 2 || found[0].Name != "sieve" || found[1].Name != "spawn" {
		t.Errorf("got %d workloads and error %v, want sieve and spawn", len(found), err)
	}
	if _, err := Named("seive"); err == nil || !strings.Contains(err.Error(), "pingpong, sieve") {
		t.Errorf("got error %v, want the list of names", err)
	}
}

func TestPopulationsPeakOnceAndAreAllCounted(t *testing.T) {
	const n = 200
	for _, p := range Populations() {
		t.Run(p.Name, func(t *testing.T) {
			peaks := 0
			atPeak := func() { peaks++ }
			count, err := p.OnGMP(newRuntime(t, p.Config), n, atPeak)
			if count != n || peaks != 1 || err != nil {
				t.Errorf("on gmp: counted %d of %d, with %d peaks and error %v", count, n, peaks, err)
			}
			if p.OnGoroutines == nil {
				return
			}
			peaks = 0
			if count := p.OnGoroutines(n, atPeak); count != n || peaks != 1 {
				t.Errorf("on goroutines: counted %d of %d, with %d peaks", count, n, peaks)
			}
		})
	}
}
