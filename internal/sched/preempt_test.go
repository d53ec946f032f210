//go:build !modelcheck

package sched

import (
	"slices"
	"testing"
)

func TestSliceEndsOnlyWhenItIsUsedUpAndOthersWait(t *testing.T) {
	for name, c := range map[string]struct {
		used int64
		wait func(*lane)
		over bool
	}{
		"not used up":         {timeSlice - 1, func(l *lane) { queueLocally(l, 1) }, false},
		"nobody waits":        {10 * maxSlice, func(*lane) {}, false},
		"one waits here":      {timeSlice, func(l *lane) { queueLocally(l, 1) }, true},
		"one waits globally":  {timeSlice, func(l *lane) { queueGlobally(l.group, 1) }, true},
		"a child waits":       {childSlice - 1, func(l *lane) { queueChildren(l, 1) }, false},
		"a child waited long": {childSlice, func(l *lane) { queueChildren(l, 1) }, true},
	} {
		f := newFixture(t, 1)
		p := f.busyMachine().p
		c.wait(p.lane)
		expect(t, name, p.endSliceIfOver(f.pass(c.used)), c.over)
		if c.over {
			expect(t, name+": children still ahead of the queue", p.lane.fresh.Len(), 0)
		}
	}
}

func TestSliceGrowsWithTheLeastServedOfThePreempted(t *testing.T) {
	const long = 5 * millisecond
	for name, c := range map[string]struct {
		local, global []int64 // how long each had run when it was preempted; 0 if it was not
		want          int64
	}{
		"the least is local":    {[]int64{2 * long, long}, []int64{2 * long}, sliceGrowth * long},
		"the least is global":   {[]int64{2 * long}, []int64{long}, sliceGrowth * long},
		"all have run for ages": {[]int64{maxSlice}, nil, maxSlice},
		"one has hardly run":    {[]int64{long, 1}, nil, timeSlice},
		"one was woken":         {[]int64{long}, []int64{0}, timeSlice},
		"too many to look at":   {nil, slices.Repeat([]int64{long}, maxSliceScan+1), timeSlice},
	} {
		l := newFixture(t, 1).busyMachine().p.lane
		for _, ran := range c.local {
			l.push(&l.queue, entry{task: &Task{preemptedAfter: ran}})
		}
		for _, ran := range c.global {
			l.group.global.push(entry{task: &Task{preemptedAfter: ran}})
		}
		expect(t, name, l.longestSlice(), c.want)
	}
}

func TestTaskThatUsedUpItsSliceGoesToTheGlobalQueue(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	queueLocally(task.lane, 2)
	f.pass(timeSlice)
	task.Point(OpCheckpoint)
	expectGlobal(t, f.root, 1)
	expectQueue(t, task.lane, 2)
}

func TestTaskWhoseTurnIsOverStaysFirstInLine(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	queueLocally(task.lane, 2)
	f.backloggedGroup(Limits{Weight: DefaultWeight})
	f.pass(turnLength)
	task.Point(OpCheckpoint)
	expectQueue(t, task.lane, 1, 2)
}

func TestYielderGoesBehindEveryoneInItsLane(t *testing.T) {
	f := newFixture(t, 2)
	task := f.running(f.withNext(2), 4)
	queueLocally(task.lane, 1)
	queueChildren(task.lane, 3)
	expect(t, "it must park", task.Requeue(), true)
	expectQueue(t, task.lane, 1, 2, 3, 4)
	expect(t, "machines woken", f.woken(), 1)
}

func TestYielderAloneInItsLaneGoesBehindTheGlobalQueue(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 2)
	expect(t, "it must park for nobody", task.Requeue(), false)
	queueGlobally(f.root, 1)
	expect(t, "it must park", task.Requeue(), true)
	expectQueue(t, task.lane, 1, 2)
}
