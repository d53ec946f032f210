package main

// rates are what was counted with some number of processors, for each message.
type rates struct {
	procs       int
	moves       float64 // of lines of every kind
	relocations float64 // migrations and steals
	wide        float64 // writes to runtime-wide lines
}

// A model has the unit costs, in nanoseconds. On P processors, a message takes
//
//	overhead = moves × transfer + relocations × relocation
//	low      = (alone + overhead) / P
//	high     = (alone + overhead × (P-1)) / P
//
// and at least wide × transfer, as if all those writes were to one line and each moved it.
//
// The counts come from two cores, where a processor has one rival at a time. Low supposes that
// P-1 rivals do no more harm than that one. High supposes that each does as much, which is
// Amdahl's law if the counts do not change.
type model struct {
	alone      float64 // a message, on one processor
	transfer   float64
	relocation float64
}

// fit puts down to relocations all that two processors lose and that moves do not explain: lines
// that the counter cannot see, such as a task's stack, and time spent idle.
func fit(onOne, onTwo, transfer float64, two rates) model {
	m := model{alone: onOne, transfer: transfer}
	if unexplained := 2*onTwo - onOne - two.moves*transfer; unexplained > 0 && two.relocations > 0 {
		m.relocation = unexplained / two.relocations
	}
	return m
}

// project returns the time for each message.
func (m model) project(r rates) (low, high float64) {
	p := float64(r.procs)
	overhead, floor := r.moves*m.transfer+r.relocations*m.relocation, r.wide*m.transfer
	return max((m.alone+overhead)/p, floor), max((m.alone+overhead*(p-1))/p, floor)
}
