package trial

import (
	"fmt"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A plan decides one schedule.
type plan struct {
	method  method
	seed    uint64
	tick    int64          // see pace
	horizon int            // for PCT
	turns   []explore.Turn // that come first, whatever the method
	salt    uint64         // for the strategy's own chances; only a Process has one
	choices []int          // nil if they come from the seed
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

func (p plan) strategy() explore.Strategy { return p.strategyInParts(false) }

// strategyInParts is for explore.PCT.InParts.
func (p plan) strategyInParts(inParts bool) (sampling explore.Strategy) {
	switch p.method {
	case randomWalk:
		sampling = explore.RandomWalk{}
	case pct:
		sampling = &explore.PCT{Horizon: p.horizon, InParts: inParts}
	case pos:
		sampling = explore.POS{}
	}
	if sampling != nil && len(p.turns) == 0 {
		return sampling
	}
	return &explore.Script{Turns: p.turns, Choices: p.choices, Then: sampling}
}

// scriptedAs returns the plan that takes the given turns, and is otherwise p.
func (p plan) scriptedAs(turns []explore.Turn) plan {
	p.method, p.turns, p.horizon, p.salt = scripted, turns, 0, 0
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
