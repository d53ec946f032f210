//go:build !modelcheck

package atomics

import (
	"math/rand/v2"
	"time"
)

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

// ReceiveWithin is Receive, but gives up after d. It uses timer, and leaves it stopped.
func ReceiveWithin(c chan struct{}, d time.Duration, timer *time.Timer) {
	timer.Reset(d)
	select {
	case <-timer.C:
	case <-c:
		timer.Stop()
	}
}

// Choose returns a random number below n.
func Choose(n int) int { return rand.IntN(n) }
