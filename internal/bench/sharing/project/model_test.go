package main

import (
	"math"
	"testing"
)

func TestModel(t *testing.T) {
	two := rates{procs: 2, moves: 0.1, relocations: 0.05}
	with := func(procs int, r rates) rates { r.procs = procs; return r }
	// At 100 ns alone and 60 on two, a fifth of the work is serial by Amdahl's law.
	const amdahlOnEight = 20 + 80.0/8
	for name, c := range map[string]struct {
		onTwo     float64
		rates     rates
		low, high float64
	}{
		"it gives back the time that it was fitted to":  {60, two, 60, 60},
		"unchanged counts make the high end Amdahl's":   {60, with(8, two), 120.0 / 8, amdahlOnEight},
		"twice the counts are twice the overhead":       {60, rates{procs: 4, moves: 0.2, relocations: 0.1}, 140.0 / 4, 220.0 / 4},
		"a runtime-wide write for each bounds the gain": {60, rates{procs: 8, wide: 1}, 50, 50},
		"a gain of more than two is not carried on":     {40, with(4, two), 105.0 / 4, 115.0 / 4},
	} {
		low, high := fit(100, c.onTwo, 50, two).project(c.rates)
		if math.Abs(low-c.low) > 1e-9 || math.Abs(high-c.high) > 1e-9 {
			t.Errorf("%s: got %g to %g, want %g to %g", name, low, high, c.low, c.high)
		}
	}
}
