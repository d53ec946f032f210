//go:build !modelcheck

package sched

import (
	"fmt"
	"testing"
)

func TestOneMachineSpinsForEveryTwoBusyProcessors(t *testing.T) {
	for busy, want := range map[int]int32{1: 1, 2: 1, 3: 2, 8: 4} {
		f := newFixture(t, 8)
		for range busy {
			f.busyMachine().startSpinning()
		}
		expect(t, fmt.Sprint("spinners among ", busy), f.spinning.Load(), want)
	}
}

func TestSpinnerThatFindsWorkWakesTheNext(t *testing.T) {
	for queued, want := range []int{0, 1} {
		f := newFixture(t, 2)
		m := f.busyMachine()
		m.startSpinning()
		for range queued {
			f.root.Start(nil, doNothing, false)
		}
		expect(t, "machines woken while it spins", f.woken(), 0)
		m.stopSpinning()
		expect(t, fmt.Sprintf("machines woken for %d tasks left", queued), f.woken(), want)
	}
}
