package sched

import "github.com/gmp/gmp/internal/sched/atomics"

// Overdue is set when some task has run for a tick without reading the clock. A loop
// that cannot afford Enter on every turn tests it, and then calls Heed. It is only a
// hint: a monitor that finds the task still overdue sets it again.
var Overdue atomics.Bool

// Heed is a scheduling point if the caller is the task that is overdue.
func Heed() {
	if t := Current(); t != nil && t.m.alarm.Load() == ringing {
		lowerOverdue()
		t.Point(OpCheckpoint)
	}
}

// lowerOverdue leaves the cache line shared if it can.
func lowerOverdue() {
	if Overdue.Load() {
		Overdue.Store(false)
	}
}
