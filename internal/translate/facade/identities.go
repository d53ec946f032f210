package facade

import "weak"

// An identities is a map from addresses that does not keep the program's objects alive for long. A weak
// pointer is slow to make, so an entry holds its object until there are many, or the program asks for a collection.
type identities[V any] struct {
	recent map[address]V
	older  map[uintptr]weakEntry[V]
	swept  int // how many older ones there were after the latest sweep
}

type weakEntry[V any] struct {
	object weak.Pointer[byte]
	value  V
}

const mostRecent = 1 << 14

func (m *identities[V]) get(a address) (v V, ok bool) {
	if v, ok = m.recent[a]; ok {
		return v, true
	}
	if e, ok := m.older[uintptr(a)]; ok && (a == nil || e.object.Value() != nil) {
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
		m.older[uintptr(a)] = weakEntry[V]{weak.Make((*byte)(a)), v}
	}
	m.recent = nil
}

// sweep drops the entries of what has been collected. A map does not shrink, so it makes another.
func (m *identities[V]) sweep() {
	live := map[uintptr]weakEntry[V]{}
	for a, e := range m.older {
		if a == 0 || e.object.Value() != nil {
			live[a] = e
		}
	}
	m.older, m.swept = live, len(live)
}
