package modelcheck

import "slices"

// On amd64 a plain store waits in its core's buffer, first in, first out, until the
// next fence at the latest. The core's own loads see it, and nobody else's do.
//
// Only another thread can tell, so stores go straight to memory here, and are
// logged. When a thread is preempted, the search may undo the end of its log, and
// redo it when the thread resumes. That differs from having preempted it earlier
// only if a load has overtaken the first store to be undone.
type store struct {
	to        *Variable
	old, new  int64
	contended bool
	overtaken bool // it is contended, and so was a later load
}

func (r *run) fence() { r.buffer = r.buffer[:0] }

// beforeDrain comes before whatever empties the buffer and is not itself a scheduling
// point: it is the last chance to be preempted with stores in it.
func (r *run) beforeDrain() {
	if r.mayHoldBack() {
		r.point()
	}
}

func (r *run) overtake() {
	for i := range r.buffer {
		r.buffer[i].overtaken = r.buffer[i].contended
	}
}

func (r *run) mayHoldBack() bool {
	return slices.ContainsFunc(r.buffer, func(s store) bool { return s.overtaken })
}

// holdBack chooses which of the current thread's stores to undo, and returns them.
func (r *run) holdBack() []store {
	if !r.mayHoldBack() {
		return nil
	}
	starts := []int{len(r.buffer)}
	for i, s := range r.buffer {
		if s.overtaken {
			starts = append(starts, i)
		}
	}
	held := slices.Clone(r.buffer[starts[r.schedule.Choose(len(starts))]:])
	for _, s := range slices.Backward(held) {
		s.to.value.Store(s.old)
	}
	return held
}

func land(held []store) {
	for _, s := range held {
		s.to.value.Store(s.new)
	}
}
