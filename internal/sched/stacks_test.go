//go:build !modelcheck

package sched

import (
	"slices"
	"testing"
)

// keepIdleStacks gives p so many, and returns them, oldest first.
func keepIdleStacks(p *processor, n int) (stacks []*Task) {
	for range n {
		t := new(Task)
		putToSleep(&t.stack)
		p.keepStack(t)
		stacks = append(stacks, t)
	}
	return stacks
}

func TestMostRecentlyUsedStackIsUsedFirst(t *testing.T) {
	p := newFixture(t, 1).processors()[0]
	for _, want := range slices.Backward(keepIdleStacks(p, 3*localStacks)) { // most are in the pool
		expect(t, "it is the newest", p.takeStack() == want, true)
	}
	expect(t, "there is another", p.takeStack() != nil, false)
}

func TestSurplusStacksPassToOtherProcessors(t *testing.T) {
	f := newFixture(t, 2)
	rich, poor := f.processors()[0], f.processors()[1]
	keepIdleStacks(rich, localStacks)
	expect(t, "shared before there is a surplus", poor.takeStack() != nil, false)
	keepIdleStacks(rich, 1)
	expect(t, "stacks in the pool", f.stacks.idleCount.Load(), localStacks/2)
	expect(t, "shared afterwards", poor.takeStack() != nil, true)
}

func TestStackIsNotUsedUntilItIsAsleep(t *testing.T) {
	p, leaving := newFixture(t, 1).processors()[0], new(Task)
	p.keepStack(leaving)
	for _, asleep := range []bool{false, true} {
		expect(t, "resumed", p.stackFor(entry{task: leaving}) == leaving, asleep)
		expect(t, "given a new task", p.stackFor(numbered(1)) == leaving, asleep)
		putToSleep(&leaving.stack)
	}
}
