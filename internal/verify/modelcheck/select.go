package modelcheck

import (
	"reflect"
	"slices"
)

// A selector is a thread that is blocked in Select.
type selector struct {
	cases    []reflect.SelectCase
	met      bool // by another, on an unbuffered channel
	chosen   int
	received reflect.Value
}

// Select is reflect.Select for channels that are never closed. Both sides of an unbuffered
// one must use it. A buffered one wakes a blocked thread only to look again, which allows
// all that Go does, and also what it would do had the thread come later.
func Select(cases []reflect.SelectCase) (chosen int, received reflect.Value, ok bool) {
	r := active
	if r == nil {
		return reflect.Select(cases)
	}
	r.synchronize()
	if len(r.readyCases(cases)) == 0 {
		if i := slices.IndexFunc(cases, func(c reflect.SelectCase) bool { return c.Dir == reflect.SelectDefault }); i >= 0 {
			return i, received, false
		}
		s := &selector{cases: cases}
		r.selectors = append(r.selectors, s)
		r.await("a select", func() bool { return s.met || slices.ContainsFunc(cases, bufferAllows) })
		r.selectors = slices.DeleteFunc(r.selectors, func(other *selector) bool { return other == s })
		if s.met {
			return s.chosen, s.received, s.received.IsValid()
		}
	}
	ready := r.readyCases(cases)
	chosen = ready[Choose(len(ready))]
	received = r.perform(cases[chosen])
	return chosen, received, received.IsValid()
}

func (r *run) readyCases(cases []reflect.SelectCase) (ready []int) {
	for i, c := range cases {
		if partner, _ := r.partnerFor(c); partner != nil || bufferAllows(c) {
			ready = append(ready, i)
		}
	}
	return ready
}

func bufferAllows(c reflect.SelectCase) bool {
	return c.Dir == reflect.SelectSend && c.Chan.Len() < c.Chan.Cap() || c.Dir == reflect.SelectRecv && c.Chan.Len() > 0
}

// partnerFor returns the thread that has waited longest at the other end of c, if that is
// unbuffered, and its case.
func (r *run) partnerFor(c reflect.SelectCase) (*selector, int) {
	if c.Dir == reflect.SelectDefault || c.Chan.IsNil() || c.Chan.Cap() > 0 {
		return nil, 0
	}
	opposite := func(o reflect.SelectCase) bool { return o.Dir != c.Dir && o.Chan.Pointer() == c.Chan.Pointer() }
	for _, s := range r.selectors {
		if i := slices.IndexFunc(s.cases, opposite); i >= 0 && !s.met {
			return s, i
		}
	}
	return nil, 0
}

// perform does c, which is ready.
func (r *run) perform(c reflect.SelectCase) (received reflect.Value) {
	partner, i := r.partnerFor(c)
	if partner == nil {
		_, received, _ = reflect.Select([]reflect.SelectCase{c})
		return received
	}
	partner.met, partner.chosen = true, i
	if c.Dir == reflect.SelectRecv {
		return copyOf(partner.cases[i].Send)
	}
	partner.received = copyOf(c.Send)
	return received
}

func copyOf(v reflect.Value) reflect.Value {
	fresh := reflect.New(v.Type()).Elem()
	fresh.Set(v)
	return fresh
}
