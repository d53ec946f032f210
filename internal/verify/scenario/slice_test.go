package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// compute passes scheduling points, a piece of time apart, until done says so or the limit is reached.
func (rt *timelessRuntime) compute(limit time.Duration, done func() bool) (took time.Duration) {
	began := rt.now()
	for !done() && rt.now()-began < limit {
		rt.pass(piece)
		gmp.Checkpoint()
	}
	return rt.now() - began
}

func TestSliceIsLongerWhenOnlyChildrenWait(t *testing.T) {
	for name, want := range map[string]time.Duration{"a stranger": 2 * time.Millisecond, "a child": 10 * time.Millisecond} {
		t.Run(name, func(t *testing.T) {
			rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
			run(t, rt.Runtime, func() {
				var ran bool
				if name == "a child" {
					gmp.Go(func() { ran = true })
				} else {
					submitFromOutside(t, rt.Runtime, func() { ran = true })
				}
				expectEqual(t, "its wait", rt.compute(time.Second, func() bool { return ran }), want)
			})
		})
	}
}

func TestLongComputationsSwitchLessAndLessOften(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1, Policy: gmp.RunNext})
	var turns []time.Duration
	run(t, rt.Runtime, func() {
		var wg gmp.WaitGroup
		running, since := 0, rt.now()
		for i := range 2 {
			wg.Go(func() {
				rt.compute(time.Second, func() bool {
					if running != i {
						turns = append(turns, rt.now()-since)
						running, since = i, rt.now()
					}
					return len(turns) >= 10
				})
			})
		}
		wg.Wait()
	})
	if len(turns) < 10 || turns[0] > 3*time.Millisecond || turns[9] < 50*time.Millisecond || turns[9] > 52*time.Millisecond {
		t.Errorf("the turns were %v; want them to grow from 2ms to 50ms", turns)
	}
}

func TestNoYieldPutsOffPreemptionUntilItEnds(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1})
	run(t, rt.Runtime, func() {
		var ran bool
		gmp.Go(func() { ran = true })
		gmp.NoYield(func() {
			rt.compute(100*time.Millisecond, func() bool { return ran })
			gmp.Yield()
			expectEqual(t, "whether the other ran inside it", ran, false)
		})
		expectEqual(t, "whether the other ran at its end", ran, true)
	})
}

func TestTasksWaitOneSliceForEachAheadOfThemThoughTheQueueIsFull(t *testing.T) {
	for tasks := 5; tasks <= 16; tasks++ {
		t.Run(fmt.Sprint(tasks), func(t *testing.T) {
			rt := newTimelessRuntime(t, gmp.Config{Procs: 1, QueueSize: 4})
			giveUp := rt.now() + time.Duration(tasks)*2*time.Millisecond
			var startedInTime int
			var wg gmp.WaitGroup
			wg.Add(tasks)
			run(t, rt.Runtime, func() {
				for range tasks {
					submitFromOutside(t, rt.Runtime, func() {
						defer wg.Done()
						if rt.now() < giveUp {
							startedInTime++
						}
						rt.compute(giveUp-rt.now(), func() bool { return startedInTime == tasks })
					})
				}
			})
			wg.Wait()
			expectEqual(t, "tasks that started in time", startedInTime, tasks)
		})
	}
}
