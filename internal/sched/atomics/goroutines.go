//go:build !modelcheck

package atomics

import (
	"math/rand/v2"
	"reflect"
)

// Modelled reports whether this is a build for the model checker.
const Modelled = false

// Go is the go statement.
func Go(f func()) { go f() }

// Send sends on a buffered channel.
func Send[T any](c chan T, v T) { c <- v }

// TrySend is Send if there is room.
func TrySend[T any](c chan T, v T) {
	select {
	case c <- v:
	default:
	}
}

// Receive receives from a buffered channel that is never closed.
func Receive[T any](c chan T) T { return <-c }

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

// Choose returns a random number below n.
func Choose(n int) int { return rand.IntN(n) }
