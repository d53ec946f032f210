//go:build !modelcheck

package sched

import (
	"fmt"
	"runtime"
	"testing"
)

// takeAllIdle takes the idle processors, and returns their indices.
func (f *fixture) takeAllIdle() string {
	var indices []int
	for f.idleCount.Load() > 0 {
		indices = append(indices, f.takeIdleProc(nil).index)
	}
	return fmt.Sprint(indices)
}

func TestGrowingAddsIdleProcessorsAndWakesAMachineForQueuedWork(t *testing.T) {
	f := newFixture(t, 1)
	queueLocally(f.busyMachine().p.lane, 1)
	f.SetProcs(4)
	expect(t, "machines woken", f.woken(), 1)
	expect(t, "the processors still idle", f.takeAllIdle(), "[2 3]")
}

func TestShrinkingInterruptsTheSurplusAndKeepsItOutOfUse(t *testing.T) {
	f := newFixture(t, 3)
	kept, surplus := f.busyMachine(), f.busyMachine()
	f.SetProcs(1)
	expect(t, "the interrupts", [...]int32{kept.interrupt.Load(), surplus.interrupt.Load()}, [...]int32{0, raised})
	kept.giveUpProcessor()
	surplus.giveUpProcessor()
	expect(t, "the idle processors", f.takeAllIdle(), "[0]")
}

func TestSurplusProcessorLeavesItsTasksToBeStolen(t *testing.T) {
	f := newFixture(t, 2)
	kept, surplus := f.busyMachine(), f.withNext(1)
	f.SetProcs(1)
	expect(t, "the task that it finds", idOf(surplus.search()), 0)
	expect(t, "the task that the other finds", idOf(kept.searchOnce(f.now())), 1)
}

func TestRegrowingDoesNotHandOutAProcessorThatIsStillHeld(t *testing.T) {
	f := newFixture(t, 3)
	f.busyMachine()
	f.busyMachine()
	f.SetProcs(1)
	f.SetProcs(3)
	expect(t, "the idle processors", f.takeAllIdle(), "[2]")
}

func TestOneProcessorPolicyIgnoresSetProcs(t *testing.T) {
	f := newFixture(t, 4, withPolicy(UserThreads))
	expect(t, "the idle processors", f.takeAllIdle(), "[0]")
}

func TestProcsFollowGOMAXPROCSUnlessTheyWereChosen(t *testing.T) {
	now := runtime.GOMAXPROCS(0)
	for chosen, want := range map[bool]int{false: now, true: now + 1} {
		f := newFixture(t, now+1)
		f.procsChosen = false
		if chosen {
			f.SetProcs(now + 1)
		}
		f.goMaxProcs.Store(int32(now + 1)) // as if it had just been lowered
		f.followGOMAXPROCS()
		expect(t, fmt.Sprint("processors, if chosen is ", chosen), int(f.procs.Load()), want)
	}
}
