//go:build !modelcheck

package atomics

import "reflect"

// Modelled reports whether this is a build for the model checker, which sees only the selects below.
const Modelled = false

// SendOrReceive waits until it has sent v on to, or received from from.
func SendOrReceive[T, U any](to chan T, v T, from chan U) (sent bool) {
	select {
	case to <- v:
		return true
	case <-from:
		return false
	}
}

// Select is reflect.Select.
func Select(cases []reflect.SelectCase) (int, reflect.Value, bool) { return reflect.Select(cases) }
