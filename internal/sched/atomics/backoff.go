//go:build !modelcheck

package atomics

import (
	"runtime"
	"time"
)

// A Backoff paces a wait for something that another thread is about to do.
type Backoff struct{ round int }

const (
	spinRounds  = 8   // doubling from 32 turns of Pause: about 3 µs in all
	yieldRounds = 200 // the other goroutine was preempted by Go
)

// Wait pauses, for longer on each call.
func (b *Backoff) Wait() {
	switch b.round++; {
	case b.round <= spinRounds:
		Pause(16 << b.round)
	case b.round <= yieldRounds:
		runtime.Gosched()
	default: // its thread was preempted by the kernel, and may need our core
		time.Sleep(20 * time.Microsecond)
	}
}

// Yield is a Pause in which other goroutines may use the thread.
func Yield() { runtime.Gosched() }

// Pause burns about one cycle per turn, touching no memory.
//
//go:noinline
func Pause(turns int) {
	for range turns {
	}
}
