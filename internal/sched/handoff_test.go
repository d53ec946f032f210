//go:build !modelcheck

package sched

import (
	"fmt"
	"slices"
	"testing"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// detach hands off a new task, which stays on its machine, and returns it.
func (f *fixture) detach(c cost) *Task {
	t := f.running(f.busyMachine(), 1)
	f.handOff(t.m.p, t, c, trace.Noticed)
	return t
}

func TestHandoffFreesTheProcessorAndWakesAMachineForItsQueue(t *testing.T) {
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	queueLocally(task.lane, 2)
	f.handOff(task.m.p, task, oneThread, trace.Announced)
	expect(t, "machines woken", f.woken(), 1)
	expect(t, "blocked tasks", f.root.Stats().Blocked, 1)
	expect(t, "its interrupt", task.m.interrupt.Load(), raised)
	task.Spawn(doNothing)
	expectQueue(t, task.lane, 2)
	expect(t, "tasks in the global queue", f.root.global.size.Load(), 1)
}

func TestHandoffSparesAMachineThatIsInTheScheduler(t *testing.T) {
	f := newFixture(t, 1)
	m := f.busyMachine()
	task := f.running(m, 1)
	m.enterScheduler(f.now(), nil)
	f.handOff(m.p, task, free, trace.Noticed)
	expect(t, "it keeps its processor", m.p.owner == m, true)
}

func TestReturningTaskPrefersItsOldProcessor(t *testing.T) {
	f := newFixture(t, 2)
	other := f.busyMachine()
	task := f.detach(free)
	old := task.m.p
	other.giveUpProcessor() // which is now the first to be taken
	task.Point(OpBlock)
	expect(t, "it runs there", old.running == task, true)
	expect(t, "detached machines", len(f.detached.machines), 0)
}

func TestReturningTaskQueuesIfNoProcessorIsIdle(t *testing.T) {
	f := newFixture(t, 1)
	task := f.detach(free)
	f.busyMachine()
	task.Point(OpBlock)
	expectGlobal(t, f.root, 1)
	expect(t, "its base knows that it has no processor", task.m.lost, true)
}

func TestDetachedMachinesLeaveInAnyOrder(t *testing.T) {
	for _, order := range [][]int{{0, 1, 2}, {2, 1, 0}, {1, 2, 0}, {0, 2, 1}} {
		f := newFixture(t, 1)
		machines := []*machine{f.detach(free).m, f.detach(free).m, f.detach(free).m}
		for gone, i := range order {
			f.detached.remove(machines[i])
			f.detached.remove(machines[i]) // as sleep does, whether or not it is there
			expect(t, "it is still there", slices.Contains(f.detached.machines, machines[i]), false)
			expect(t, "detached machines", len(f.detached.machines), 2-gone)
			expect(t, "blocked tasks", f.root.blocked.Load(), int32(2-gone))
		}
	}
}

func TestThreadsAreLeftForEveryProcessor(t *testing.T) {
	needEngine(t, "fast")
	for stranded, want := range []int{3, 2} {
		f := newFixture(t, 2, withMaxMachines(5))
		f.detached.stranded = stranded
		for range want + 1 {
			f.detach(oneThread)
		}
		expect(t, fmt.Sprintf("hand-offs with %d threads stranded", stranded), len(f.detached.machines), want)
		f.detach(unavoidable)
		expect(t, "hand-offs with one that cannot be refused", len(f.detached.machines), want+1)
	}
}

func TestMachineInAnOrdinaryWaitLeavesItsThreadToAnother(t *testing.T) {
	needEngine(t, "fast")
	f := newFixture(t, 1, withMaxMachines(2))
	task := f.detach(oneThread)
	expect(t, "reserved while it has the thread", f.reserveThread(f.now()), false)
	f.block(task, engine.Waiting)
	expect(t, "reserved before the next count", f.reserveThread(f.pass(monitorTick-1)), false)
	expect(t, "reserved after it", f.reserveThread(f.pass(1)), true)
	expect(t, "reserved twice", f.reserveThread(f.now()), false)
}

func TestPortableEngineAlwaysAllowsOneHandoff(t *testing.T) {
	needEngine(t, "portable")
	f := newFixture(t, 1, withMaxMachines(1))
	expect(t, "the first is allowed", f.reserveThread(f.now()), true)
	expect(t, "the second is allowed", f.reserveThread(f.now()), false)
}
