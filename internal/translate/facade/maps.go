package facade

import (
	"iter"
)

// MapsAll is maps.All.
func MapsAll[M ~map[K]V, K comparable, V any](m M) iter.Seq2[K, V] {
	return func(yield func(K, V) bool) {
		for r, k, v := RangeMap(m); r.Next(&k, &v) && yield(k, v); {
		}
	}
}

// MapsKeys is maps.Keys.
func MapsKeys[M ~map[K]V, K comparable, V any](m M) iter.Seq[K] {
	return func(yield func(K) bool) { MapsAll(m)(func(k K, _ V) bool { return yield(k) }) }
}

// MapsValues is maps.Values.
func MapsValues[M ~map[K]V, K comparable, V any](m M) iter.Seq[V] {
	return func(yield func(V) bool) { MapsAll(m)(func(_ K, v V) bool { return yield(v) }) }
}
