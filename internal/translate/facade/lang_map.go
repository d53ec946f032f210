package facade

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gmp/gmp/internal/sched/race"
)

// On a stage, a map's order comes from the schedule: its keys are sorted, then shuffled.

// Key returns k, which is going into a map. Addresses differ from run to run, so those
// in k are ranked by when they were first seen.
func Key[K any](k K) K {
	if currentStage() != nil {
		v := reflect.ValueOf(&k).Elem()
		compare(v, v)
	}
	return k
}

func rank(a address) int {
	defer race.Leave(race.Enter())
	s := &stageState
	n, known := s.ranks.get(a)
	if !known && a != nil {
		s.ranked++
		n = s.ranked
		s.ranks.put(a, n)
	}
	return n
}

// compare orders two comparable values of one type.
func compare(a, b reflect.Value) int {
	each := func(n int, part func(reflect.Value, int) reflect.Value) (order int) {
		for i := 0; i < n && order == 0; i++ {
			order = compare(part(a, i), part(b, i))
		}
		return order
	}
	switch kind := a.Kind(); {
	case a.CanInt():
		return cmp.Compare(a.Int(), b.Int())
	case a.CanUint():
		return cmp.Compare(a.Uint(), b.Uint())
	case a.CanFloat():
		return cmp.Compare(a.Float(), b.Float())
	case a.CanComplex():
		return cmp.Or(cmp.Compare(real(a.Complex()), real(b.Complex())), cmp.Compare(imag(a.Complex()), imag(b.Complex())))
	case kind == reflect.String:
		return cmp.Compare(a.String(), b.String())
	case kind == reflect.Bool:
		return falseFirst(a.Bool(), b.Bool())
	case kind == reflect.Struct:
		return each(a.NumField(), reflect.Value.Field)
	case kind == reflect.Array:
		return each(a.Len(), reflect.Value.Index)
	case kind == reflect.Pointer, kind == reflect.Chan, kind == reflect.UnsafePointer:
		return cmp.Compare(rank(a.UnsafePointer()), rank(b.UnsafePointer()))
	case kind != reflect.Interface: // the map will panic
		return 0
	case a.IsNil() || b.IsNil():
		return falseFirst(b.IsNil(), a.IsNil())
	}
	if x, y := a.Elem().Type(), b.Elem().Type(); x != y {
		return cmp.Or(cmp.Compare(x.String(), y.String()), cmp.Compare(x.PkgPath(), y.PkgPath()))
	}
	return compare(a.Elem(), b.Elem())
}

func falseFirst(a, b bool) int {
	if a == b {
		return 0
	} else if b {
		return -1
	}
	return 1
}

type entry[K, V any] struct {
	key   K
	value V
}

func arrange[K, V any](entries []entry[K, V]) {
	if len(entries) > 1 && currentStage() != nil {
		order := make([]entry[reflect.Value, entry[K, V]], len(entries))
		for i, e := range entries {
			order[i].key, order[i].value = reflect.ValueOf(&entries[i].key).Elem(), e
		}
		slices.SortFunc(order, func(a, b entry[reflect.Value, entry[K, V]]) int { return compare(a.key, b.key) })
		for i, place := range permutation(len(order)) {
			entries[i] = order[place].value
		}
	}
}

// A MapRange is a range loop over a map. It visits no entry that is added meanwhile,
// as the language allows.
type MapRange[K comparable, V any] struct {
	m    map[K]V
	left []entry[K, V]
}

// RangeMap begins a range loop. Its other results declare the loop's variables.
func RangeMap[K comparable, V any](m map[K]V) (r *MapRange[K, V], key K, value V) {
	r = &MapRange[K, V]{m, make([]entry[K, V], 0, len(m))}
	for k, v := range m {
		r.left = append(r.left, entry[K, V]{k, v})
	}
	arrange(r.left)
	return r, key, value
}

// Next stores the next entry that is still in the map, if there is one.
func (r *MapRange[K, V]) Next(key *K, value *V) bool {
	for len(r.left) > 0 && len(r.m) > 0 {
		e := r.left[0]
		r.left = r.left[1:]
		v, found := r.m[e.key]
		if same := e.key; !found && same != e.key { // a NaN, which only clear removes
			v, found = e.value, true
		}
		if found {
			*key, *value = e.key, v
			return true
		}
	}
	return false
}
