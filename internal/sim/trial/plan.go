package trial

import (
	"fmt"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A plan decides one schedule.
type plan struct {
	method  method
	seed    uint64
	tick    int64 // see pace
	horizon int   // for PCT
	turns   []explore.Turn
	choices []int // nil if they come from the seed
}

type method uint8

const (
	scripted method = iota
	randomWalk
	pct
	pos
	methods
)

var methodNames = [methods]string{"the fair schedule", "random walk", "PCT", "partial-order sampling"}

// nthPlan rotates the strategies, and less quickly the ticks.
func nthPlan(seed uint64, n, horizon int) plan {
	p := plan{seed: explore.Mix(seed, uint64(n)), tick: usualTick, horizon: horizon}
	if n > 0 {
		turn := seed + uint64(n)
		p.method = 1 + method(turn%uint64(methods-1))
		p.tick = ticks[turn%uint64(len(ticks))]
	}
	return p
}

func (p plan) strategy() explore.Strategy {
	switch p.method {
	case randomWalk:
		return explore.RandomWalk{}
	case pct:
		return &explore.PCT{Horizon: p.horizon}
	case pos:
		return explore.POS{}
	}
	return &explore.Script{Turns: p.turns, Choices: p.choices}
}

// scriptedAs returns the plan that takes the given turns, and is otherwise p.
func (p plan) scriptedAs(turns []explore.Turn) plan {
	p.method, p.turns, p.horizon = scripted, turns, 0
	return p
}

func exhaustiveName(bound int) string {
	return fmt.Sprint("exhaustive search with at most ", count(bound, "preemption"))
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
