package facade

import (
	"iter"
	"reflect"
	"slices"

	"github.com/gmp/gmp/internal/sched/race"
)

// MapKeys is reflect.Value.MapKeys, in an order that the schedule decides.
func (r Reflected) MapKeys() []reflect.Value {
	keys := r.v.MapKeys()
	if len(keys) < 2 || currentStage() == nil {
		return keys
	}
	slices.SortFunc(keys, compare)
	return shuffled(keys)
}

func shuffled[T any](sorted []T) []T {
	result := make([]T, len(sorted))
	for i, place := range permutation(len(sorted)) {
		result[i] = sorted[place]
	}
	return result
}

// SetMapIndex is reflect.Value.SetMapIndex.
func (r Reflected) SetMapIndex(key, elem reflect.Value) {
	if r.v.SetMapIndex(key, elem); currentStage() != nil {
		compare(key, key) // see Key
	}
}

// Seq2 is reflect.Value.Seq2.
func (r Reflected) Seq2() iter.Seq2[reflect.Value, reflect.Value] {
	if r.v.Kind() != reflect.Map {
		return r.v.Seq2()
	}
	return func(yield func(key, value reflect.Value) bool) {
		for it := Iterate(r.MapRange()); it.Next() && yield(it.Key(), it.Value()); {
		}
	}
}

// An iteration takes the place of a reflect.MapIter on a stage. Like a MapRange, it visits no entry that is added meanwhile.
type iteration struct {
	m       reflect.Value
	entries []entry[reflect.Value, reflect.Value] // the present one, and those to come
	begun   bool
}

// An Iterating stands in for a *reflect.MapIter, for its methods.
type Iterating struct {
	native *reflect.MapIter
	ours   *iteration // nil off the stage
}

// Iterate begins an operation on it.
func Iterate(it *reflect.MapIter) Iterating {
	if currentStage() == nil {
		return Iterating{native: it}
	}
	defer race.Leave(race.Enter())
	ours, _ := stageState.iterations.get(address(it))
	if ours != nil && !ours.m.IsValid() {
		ours = nil
	}
	return Iterating{it, ours}
}

// MapRange is reflect.Value.MapRange.
func (r Reflected) MapRange() *reflect.MapIter {
	it := r.v.MapRange()
	Iterating{native: it}.Reset(r.v)
	return it
}

// Reset is reflect.MapIter.Reset.
func (it Iterating) Reset(m reflect.Value) {
	if it.native.Reset(m); currentStage() != nil {
		defer race.Leave(race.Enter())
		stageState.iterations.put(address(it.native), &iteration{m: m})
	}
}

// Next is reflect.MapIter.Next.
func (it Iterating) Next() bool {
	ours := it.ours
	switch {
	case ours == nil:
		return it.native.Next()
	case ours.begun:
		ours.entries = ours.entries[1:]
	default:
		ours.begin(it.native)
	}
	for ; len(ours.entries) > 0 && ours.m.Len() > 0; ours.entries = ours.entries[1:] {
		e := &ours.entries[0]
		if !e.key.CanInterface() || !e.key.Equal(e.key) { // it cannot be looked up
			return true
		}
		if e.value = ours.m.MapIndex(e.key); e.value.IsValid() {
			return true
		}
	}
	*ours = iteration{} // and the native one, which is exhausted too, has the panics
	return false
}

func (it *iteration) begin(native *reflect.MapIter) {
	for it.begun = true; native.Next(); {
		it.entries = append(it.entries, entry[reflect.Value, reflect.Value]{native.Key(), native.Value()})
	}
	e := it.entries
	slices.SortFunc(e, func(a, b entry[reflect.Value, reflect.Value]) int { return compare(a.key, b.key) })
	it.entries = shuffled(e)
}

func (it Iterating) isOurs() bool { return it.ours != nil && it.ours.begun }

// Key is reflect.MapIter.Key.
func (it Iterating) Key() reflect.Value {
	if it.isOurs() {
		return it.ours.entries[0].key
	}
	return it.native.Key()
}

// Value is reflect.MapIter.Value.
func (it Iterating) Value() reflect.Value {
	if it.isOurs() {
		return it.ours.entries[0].value
	}
	return it.native.Value()
}

// SetIterKey is reflect.Value.SetIterKey.
func (r Reflected) SetIterKey(it *reflect.MapIter) { r.v.Set(Iterate(it).Key()) }

// SetIterValue is reflect.Value.SetIterValue.
func (r Reflected) SetIterValue(it *reflect.MapIter) { r.v.Set(Iterate(it).Value()) }
