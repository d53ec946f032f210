//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

func TestLaneServesNextThenChildrenThenItsQueueThenTheGlobalOne(t *testing.T) {
	f := newFixture(t, 1)
	l := f.withNext(1).p.lane
	queueGlobally(f.root, 6)
	queueLocally(l, 4, 5)
	queueChildren(l, 3, 2)
	for _, want := range append(upTo(6), 0) {
		expect(t, "the task popped", idOf(l.pop()), want)
		expect(t, "the published size", int(l.size.Load()), l.len())
	}
}

func TestClassicPoliciesQueueChildrenAtTheBack(t *testing.T) {
	l := newFixture(t, 1, withPolicy(RunNext)).busyMachine().p.lane
	queueLocally(l, 1)
	queueChildren(l, 2, 3)
	expectQueue(t, l, 1, 2, 3)
}

func TestOnlyATaskFromTheQueueBeginsASlice(t *testing.T) {
	f := newFixture(t, 1)
	p, began := f.withNext(1).p, f.now()
	queueChildren(p.lane, 2)
	queueLocally(p.lane, 3)
	p.charge(f.pass(millisecond), nil)
	for _, want := range []int64{began, began, f.now()} {
		id := idOf(p.pop())
		expect(t, fmt.Sprint("the start of the slice of task ", id), p.slice, want)
	}
}

func TestEndOfASliceSendsThoseThatSharedItToTheBack(t *testing.T) {
	l := newFixture(t, 1).withNext(2).p.lane
	queueLocally(l, 1)
	queueChildren(l, 4, 3)
	l.endSlice()
	expectQueue(t, l, 1, 2, 3, 4)
	expect(t, "the next slot", l.next, nil)
}

func TestWithoutLocalQueuesEverythingIsGlobal(t *testing.T) {
	f := newFixture(t, 1, withPolicy(GlobalQueue))
	l := f.busyMachine().p.lane
	queueChildren(l, 1, 2, 3)
	expectGlobal(t, f.root, 1, 2, 3)
	expect(t, "the task popped", idOf(l.pop()), 1)
	expectQueue(t, l)
}
