package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
)

// In a translated program every goroutine is a task, and every loop has a check: it tests one
// word, and if that is set asks Due. This file is all that the scheduler knows of that. The word
// is only a hint, and is read and written with no lock or fence.

// program is set before any runtime is made, or never.
var program struct {
	due       *uint32
	keepPulse func()
}

// Pulses counts the times that the word has been set.
var Pulses uint32

// WholeProgram says that the program is translated. Its tasks are then all preempted as with Preempt,
// if they miss their checks. keepPulse is called while no processor is idle, and must see to it that
// due is set often, even if Go never runs the monitor.
func WholeProgram(due *uint32, keepPulse func()) { program.due, program.keepPulse = due, keepPulse }

func isWholeProgram() bool { return program.due != nil }

// usesChecks is false on the portable engine, where asking who the caller is takes as long as a stack trace.
func usesChecks() bool { return isWholeProgram() && engine.Fast() }

//go:norace
func makeChecksDue() {
	if usesChecks() {
		Pulses++
		*program.due = 1
	}
}

// Due returns the calling task if its check should be a scheduling point. Each machine is asked once
// for each pulse. After that it counts its checks, so that the others have time to see the word before
// it is cleared.
//
//go:norace
func Due() *Task {
	t := Current()
	if t == nil || t.rt.director != nil {
		if idleChecks++; idleChecks%(16*checksPerPulse) == 0 {
			*program.due = 0
		}
		return nil
	}
	m := t.m
	if m.pulse == Pulses || t.InHook {
		if m.checks++; m.checks >= checksPerPulse {
			*program.due = 0
		}
		return nil
	}
	m.pulse, m.checks = Pulses, 0
	if m.interrupt.Load() != raised && m.rt.now()-m.p.now < yieldInterval { // it has scheduling points of its own
		return nil
	}
	return t
}

// idleChecks counts those of goroutines that are not tasks, which must not be slowed for long either.
var idleChecks uint32

// PointNow is a slow scheduling point of t, the caller.
func (t *Task) PointNow() {
	t.m.resetBudget()
	t.Point(OpCheckpoint)
}

// CanHandOff reports whether t, the caller, has a processor to give up. t may be nil, or in the scheduler.
// It takes no lock, since the caller may hold it. A policy with no hand-off stops for a wait in the
// kernel, but not for a native lock: that may be held by a task, which would then never run.
//
//go:norace
func (t *Task) CanHandOff(inKernel bool) bool {
	return t != nil && t.rt.director == nil && (t.rt.cfg.Handoff || !inKernel) && t.m.p.running == t
}

// TryHandOff is for t, the caller, when it is about to wait in Go's own way. If it succeeds, t's next
// scheduling point gets it another processor.
func (t *Task) TryHandOff() bool { return t.rt.handOff(t.m.p, t, free, trace.Announced) }

// CountProcPins follows the calls that t, the caller, makes of Go's procPin and procUnpin. Between
// the two any wait is fatal, so its scheduling points do nothing. t may be nil.
func (t *Task) CountProcPins(n int8) {
	if t != nil {
		t.procPins += n
	}
}
