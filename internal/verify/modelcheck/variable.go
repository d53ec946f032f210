package modelcheck

import "sync/atomic"

// A Variable is a word of shared memory.
type Variable struct {
	value atomic.Int64

	// See contention.
	numberedIn *run
	number     int
}

// Load returns the value.
func (v *Variable) Load() int64 {
	r := active
	if r == nil {
		return v.value.Load()
	}
	if r.access(v, false) {
		r.overtake()
	}
	value := v.value.Load()
	r.current.spin.saw(v, value, value)
	return value
}

// Update replaces the value with f's result, and returns the old one. It is a full
// fence, even if it changes nothing.
func (v *Variable) Update(f func(old int64) int64) (old int64) {
	if r := active; r != nil {
		if !r.access(v, true) {
			r.beforeDrain()
		}
		r.fence()
		old = v.value.Load()
		r.current.spin.saw(v, old, f(old))
	}
	for {
		if old = v.value.Load(); v.value.CompareAndSwap(old, f(old)) {
			return old
		}
	}
}

// Publish is a release store: the caller's later loads may overtake it.
func (v *Variable) Publish(value int64) {
	if r := active; r != nil {
		contended := r.access(v, true)
		old := v.value.Load()
		r.buffer = append(r.buffer, store{to: v, old: old, new: value, contended: contended})
		r.current.spin.saw(v, old, value)
	}
	v.value.Store(value)
}

// access comes before each operation, and reports whether it was a scheduling point.
func (r *run) access(v *Variable, write bool) bool {
	if r.operations++; r.operations > maxOperations {
		Failf("no end after %d operations", maxOperations)
	}
	if !r.racing {
		r.number(v)
		return false
	}
	if v.numberedIn == r && !r.shared.note(v.number, r.current.ID, write) {
		return false
	}
	r.point()
	return true
}
