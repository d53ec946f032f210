package modelcheck

import (
	"runtime"
	"slices"
)

// A Spin stands for a loop that waits for another thread. A turn of the loop that
// begins with every variable as the last turn found it can only do the same again,
// so the thread blocks until one has changed. The first turn is not watched, since
// nothing marks where it begins. A loop that gives up after some turns is not modelled.
type Spin struct {
	*loop // a for statement may copy its Spin at each turn
}

type loop struct {
	seen      []sight
	disturbed bool // another thread changed a variable between two uses in this turn
}

type sight struct {
	of          *Variable
	found, left int64
}

// Wait ends a turn of the loop.
func (s *Spin) Wait() {
	r := active
	if r == nil {
		runtime.Gosched()
		return
	}
	if s.loop == nil {
		s.loop = new(loop)
	}
	t := r.current
	if t.spin == s.loop && !s.disturbed && !s.changed() { // after an inner loop, this turn is a first one
		r.await("a spin loop to end", s.changed)
		t.fresh = true
	}
	t.spin, s.seen, s.disturbed = s.loop, s.seen[:0], false
}

// saw notes an operation on v. s may be nil, or a loop that has ended.
func (s *loop) saw(v *Variable, found, left int64) {
	if s == nil {
		return
	}
	if i := slices.IndexFunc(s.seen, func(x sight) bool { return x.of == v }); i >= 0 {
		s.disturbed = s.disturbed || s.seen[i].left != found
		s.seen[i].left = left
	} else {
		s.seen = append(s.seen, sight{v, found, left})
	}
}

func (s *loop) changed() bool {
	return slices.ContainsFunc(s.seen, func(x sight) bool { return x.of.value.Load() != x.found })
}

// Pause stands for a delay that waits for nobody in particular.
func Pause() {
	if r := active; r == nil {
		runtime.Gosched()
	} else if r.onPause != nil {
		r.onPause()
	}
}
