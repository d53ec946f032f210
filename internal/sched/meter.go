package sched

import "sync/atomic"

// A Meter adds up the CPU time of the tasks that it measures.
type Meter struct{ cpu atomic.Int64 }

// CPUTime returns the total so far.
func (m *Meter) CPUTime() int64 { return m.cpu.Load() }

// A Metering is the meters that a task counts towards, innermost first. It may be nil.
type Metering struct {
	meter *Meter
	outer *Metering
}

func (m *Metering) add(cpu int64) {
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
	t.RunMetered(&Metering{meter, outer}, f)
}

// Metering returns that of t, the caller, which may be nil.
func (t *Task) Metering() *Metering {
	if t == nil {
		return nil
	}
	return t.meter.Load()
}

// RunMetered calls f with m in place of t's own. t is the caller, and may be nil.
func (t *Task) RunMetered(m *Metering, f func()) {
	if t == nil || t.meter.Load() == m {
		f()
		return
	}
	t.Settle()
	outer := t.meter.Swap(m)
	defer func() {
		t.Settle()
		t.meter.Store(outer)
	}()
	f()
}

// inherit wraps a child's function, so that an entry need have no room for meters.
func (m *Metering) inherit(fn func()) func() { return func() { Current().RunMetered(m, fn) } }
