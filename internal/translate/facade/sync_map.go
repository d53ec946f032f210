package facade

import (
	"sync"
)

// Map is sync.Map, with a scheduling point in each method.
type Map struct{ native sync.Map }

// nativeMap keeps the methods from being inlined here, where the race detector would not see them.
type nativeMap interface {
	Clear()
	CompareAndDelete(key, old any) bool
	CompareAndSwap(key, old, new any) bool
	Delete(key any)
	Load(key any) (any, bool)
	LoadAndDelete(key any) (any, bool)
	LoadOrStore(key, value any) (any, bool)
	Range(func(key, value any) bool)
	Store(key, value any)
	Swap(key, value any) (any, bool)
}

func (m *Map) at() nativeMap { return touch(&m.native) }

func (m *Map) Clear()                                 { m.at().Clear() }
func (m *Map) CompareAndDelete(key, old any) bool     { return m.at().CompareAndDelete(key, old) }
func (m *Map) CompareAndSwap(key, old, new any) bool  { return m.at().CompareAndSwap(key, old, new) }
func (m *Map) Delete(key any)                         { m.at().Delete(key) }
func (m *Map) Load(key any) (any, bool)               { return m.at().Load(key) }
func (m *Map) LoadAndDelete(key any) (any, bool)      { return m.at().LoadAndDelete(key) }
func (m *Map) LoadOrStore(key, value any) (any, bool) { return m.at().LoadOrStore(Key(key), value) }
func (m *Map) Store(key, value any)                   { m.at().Store(Key(key), value) }
func (m *Map) Swap(key, value any) (any, bool)        { return m.at().Swap(Key(key), value) }

func (m *Map) Range(f func(key, value any) bool) {
	var entries []entry[any, struct{}]
	for key := range m.at().Range {
		entries = append(entries, entry[any, struct{}]{key: key})
	}
	arrange(entries)
	for _, e := range entries {
		if value, ok := m.Load(e.key); ok && !f(e.key, value) {
			return
		}
	}
}
