package gmp

import (
	"errors"
	"fmt"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/unwind"
)

var (
	// ErrClosed is the refusal of a runtime that is shutting down, or a closed group.
	ErrClosed = errors.New("gmp: closed")
	// ErrFull is the refusal of a group whose queue is full, by MaxQueued or MaxQueueDelay.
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

// A PanicError is a panic that has left the task where it began. Calls that wait
// for a function, such as [Join] and [Group.Run], panic with one if the function
// did, and a panic handler is given one.
type PanicError struct {
	Value any    // what was passed to panic
	Stack []byte // where, as from debug.Stack
}

func (p *PanicError) Error() string { return fmt.Sprintf("%v\n\n%s", p.Value, p.Stack) }

// Unwrap returns the value, if it is an error.
func (p *PanicError) Unwrap() error {
	err, _ := p.Value.(error)
	return err
}

func adaptHandler(handle func(*PanicError)) func(sched.Recovered) {
	if handle == nil {
		return nil
	}
	return func(v sched.Recovered) { handle(unwind.Capture[PanicError](v)) }
}

type ending = unwind.Ending[PanicError]
