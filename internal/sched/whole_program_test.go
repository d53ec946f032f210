//go:build !modelcheck

package sched

import (
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

func TestEachTaskThatHasNoPointsHeedsAPulseOnce(t *testing.T) {
	var due uint32
	WholeProgram(&due, doNothing)
	defer WholeProgram(nil, nil)
	defer tasks.Set(nil)
	f := newFixture(t, 2)
	late := f.running(f.busyMachine(), 1)
	f.pass(yieldInterval)
	punctual := f.running(f.busyMachine(), 2)
	makeChecksDue()
	if !engine.Fast() {
		expect(t, "the word, on the portable engine", due, 0)
		return
	}
	tasks.Set(punctual)
	expect(t, "the task that has just read the clock is due", Due(), nil)
	tasks.Set(late)
	late.InHook = true
	expect(t, "the other is due within a hook", Due(), nil)
	late.InHook = false
	expect(t, "the other is due", Due(), late)
	for range checksPerPulse {
		expect(t, "the word", due, 1)
		expect(t, "it is due again", Due(), nil)
	}
	expect(t, "the word in the end", due, 0)
}
