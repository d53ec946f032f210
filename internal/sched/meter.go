package sched

import "sync/atomic"

// A Meter adds up the CPU time of the tasks that it measures.
type Meter struct{ cpu atomic.Int64 }

// CPUTime returns the total so far.
func (m *Meter) CPUTime() int64 { return m.cpu.Load() }

// A metering is the meters that a task counts towards, innermost first. It may be nil.
type metering struct {
	meter *Meter
	outer *metering
}

func (m *metering) add(cpu int64) {
	for ; m != nil; m = m.outer {
		m.meter.cpu.Add(cpu)
	}
}

// Measure calls f. Meanwhile t, the caller, counts towards meter, and so do the children that it starts.
func (t *Task) Measure(meter *Meter, f func()) {
	outer := t.meter.Load()
	for m := outer; m != nil; m = m.outer {
		if m.meter == meter {
			f()
			return
		}
	}
	t.runMetered(&metering{meter, outer}, f)
}

func (t *Task) runMetered(m *metering, f func()) {
	t.Settle()
	outer := t.meter.Swap(m)
	defer func() {
		t.Settle()
		t.meter.Store(outer)
	}()
	f()
}

// inherit wraps a child's function, so that an entry need have no room for meters.
func (m *metering) inherit(fn func()) func() { return func() { Current().runMetered(m, fn) } }
