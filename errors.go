package gmp

import (
	"errors"
	"fmt"
)

var (
	// ErrClosed is the refusal of a runtime that is shutting down, or a closed group.
	ErrClosed = errors.New("gmp: closed")
	// ErrFull is the refusal of a group that has MaxQueued jobs waiting.
	ErrFull = errors.New("gmp: queue is full")

	errShutDown = fmt.Errorf("%w: the runtime is shutting down", ErrClosed)
)

// A misuse is a panic that the language's own channels raise too, so like theirs
// it is a runtime.Error.
type misuse string

func (m misuse) Error() string { return string(m) }
func (misuse) RuntimeError()   {}

// mustHave panics in the caller, where the mistake is, and not later in a task.
func mustHave(function bool, call string) {
	if !function {
		panic("gmp: " + call + " of a nil function")
	}
}
