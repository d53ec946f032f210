//go:build !modelcheck

package sched

import (
	"slices"
	"testing"
)

func TestOnlyStacksUnusedBetweenTwoTrimsAreUnwanted(t *testing.T) {
	f := newFixture(t, 2)
	busy, idle := f.busyMachine().p, f.processors()[1]
	keepIdleStacks(busy, 1)
	stacks := keepIdleStacks(idle, 5)
	expect(t, "unwanted at the first trim", len(f.unwantedStacks()), 0)
	f.stacks.put(f.stacks.take(nil, 2))
	expect(t, "those that nobody took are unwanted at the second", slices.Equal(f.unwantedStacks(), stacks[:3]), true)
	expect(t, "the rest are at the third", slices.Equal(f.unwantedStacks(), stacks[3:]), true)
	expect(t, "stacks left to the busy processor", len(busy.stacks), 1)
}

func TestOnlyMachinesThatHaveLongBeenIdleRetire(t *testing.T) {
	f := newFixture(t, 1)
	mon, recent := newMonitor(f.Runtime), &machine{wake: make(chan *processor, 1)}
	f.pass(1)
	f.putIdleMachine(recent)
	mon.trim(f.pass(retireAfter - 1))
	expect(t, "machines told to end", f.woken(), len(f.dormant))
	expect(t, "only the recent one is left", slices.Equal(f.idleMachines, []*machine{recent}), true)
}
