//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

func TestOnlyTheLifeOfATaskPassesTheStateCheck(t *testing.T) {
	for name, c := range map[string]struct {
		legal   []event
		illegal event
	}{
		"resumed while it runs":   {[]event{eventDispatch}, eventDispatch},
		"resumed without a ready": {[]event{eventDispatch, eventPark}, eventDispatch},
		"resumed before it parks": {[]event{eventDispatch, eventReady}, eventDispatch},
		"readied twice":           {[]event{eventDispatch, eventPark, eventReady}, eventReady},
		"ended with a ready owed": {[]event{eventDispatch, eventReady}, eventFinish},
		"readied after its end":   {[]event{eventDispatch, eventReady, eventPark, eventDispatch, eventFinish}, eventReady},
	} {
		task := new(Task)
		for _, e := range c.legal {
			task.checkStep(e)
		}
		expect(t, name+" panics", panics(func() { task.checkStep(c.illegal) }), true)
	}
}

func TestLocksPassTheOrderCheckOnlyInRisingRank(t *testing.T) {
	needEngine(t, "fast")
	for first := range rankTracer + 1 {
		for second := range rankTracer + 1 {
			first.checkAcquire()
			expect(t, fmt.Sprintf("rank %d after %d panics", second, first), panics(second.checkAcquire), second <= first)
			second.checkRelease()
			first.checkRelease()
		}
	}
}

func TestChecksAreWiredInOnlyInCheckedBuilds(t *testing.T) {
	needEngine(t, "fast")
	f := newFixture(t, 1)
	task := f.running(f.busyMachine(), 1)
	expect(t, "a second dispatch panics", panics(func() { task.m.dispatch(task, task.entry()) }), checked)
	for name, take := range map[string]func(){"runtime": f.mu.Lock, "fair queue": f.fair.mu.Lock, "processor": task.m.p.mu.Lock} {
		f.root.global.mu.Lock()
		expect(t, "the "+name+"'s lock within the global queue's panics", panics(take), checked)
		f.root.global.mu.Unlock()
		heldByCaller().Store(0)
	}
}
