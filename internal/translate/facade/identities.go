package facade

import (
	"unsafe"
	"weak"
)

// Package weak ends the process if it is given an address outside the heap, such as a type's, or one in a mapped file.
//
//go:linkname findObject runtime.findObject
func findObject(p, refBase, refOff uintptr) (base uintptr, span unsafe.Pointer, index uintptr)

func isInHeap(a address) bool {
	base, _, _ := findObject(uintptr(a), 0, 0)
	return base != 0
}

// An identities is a map from addresses that does not keep the program's objects alive for long. A weak
// pointer is slow to make, so an entry holds its object until there are many, or the program asks for a collection.
type identities[V any] struct {
	recent map[address]V
	older  map[uintptr]weakEntry[V]
	swept  int // how many older ones there were after the latest sweep
}

type weakEntry[V any] struct {
	object weak.Pointer[byte] // zero if it is not in the heap
	value  V
}

func (e weakEntry[V]) isLive() bool {
	return e.object == weak.Pointer[byte]{} || e.object.Value() != nil
}

const mostRecent = 1 << 14

func (m *identities[V]) get(a address) (v V, ok bool) {
	if v, ok = m.recent[a]; ok {
		return v, true
	}
	if e, ok := m.older[uintptr(a)]; ok && e.isLive() {
		return e.value, true
	}
	return v, false
}

func (m *identities[V]) put(a address, v V) {
	if len(m.recent) >= mostRecent {
		if m.loosen(); len(m.older) > 2*m.swept {
			m.sweep()
		}
	}
	if m.recent == nil {
		m.recent = map[address]V{}
	}
	m.recent[a] = v
}

func (m *identities[V]) loosen() {
	if m.older == nil {
		m.older = map[uintptr]weakEntry[V]{}
	}
	for a, v := range m.recent {
		e := weakEntry[V]{value: v}
		if isInHeap(a) {
			e.object = weak.Make((*byte)(a))
		}
		m.older[uintptr(a)] = e
	}
	m.recent = nil
}

// sweep drops the entries of what has been collected. A map does not shrink, so it makes another.
func (m *identities[V]) sweep() {
	live := map[uintptr]weakEntry[V]{}
	for a, e := range m.older {
		if e.isLive() {
			live[a] = e
		}
	}
	m.older, m.swept = live, len(live)
}
