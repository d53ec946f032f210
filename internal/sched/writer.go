package sched

import "github.com/gmp/gmp/internal/sched/engine"

// baseOf gives each base its machine. It is filled only under the tag countwrites.
var baseOf engine.Registry[machine]

// Writer returns the index of the processor that the caller's machine owns or last owned, or
// -1 if the caller is no machine's. It needs the tag countwrites and the fast engine.
func Writer() int {
	var m *machine
	self := engine.Self()
	if t := tasks.Fast(self); t != nil {
		m = t.m
	} else {
		m = baseOf.Fast(self)
	}
	if m == nil || m.p == nil {
		return -1
	}
	return m.p.index
}
