// Package unwind carries a panic or Goexit from the task where it happened to the
// one that waits for it.
package unwind

import (
	"runtime"
	"runtime/debug"
)

// A Panic is gmp.PanicError, which cannot be named here.
type Panic interface {
	~struct {
		Value any
		Stack []byte
	}
}

// Capture must be called by the deferred function that recovered v.
func Capture[P Panic](v any) *P {
	if first, ok := v.(*P); ok {
		return first
	}
	return &P{v, debug.Stack()}
}

// An Ending is how a function ended. The zero value is that it returned.
type Ending[P Panic] struct {
	Panicked *P
	Exited   bool
}

// Watch calls f and then, however it ends, done. A panic stops here.
func (e *Ending[P]) Watch(f, done func()) {
	*e = Ending[P]{Exited: true}
	defer func() {
		if v := recover(); v != nil {
			*e = Ending[P]{Panicked: Capture[P](v)}
		}
		done()
	}()
	f()
	e.Exited = false
}

// Resume continues a panic or Goexit in the caller.
func (e Ending[P]) Resume() {
	if e.Panicked != nil {
		panic(e.Panicked)
	}
	if e.Exited {
		runtime.Goexit()
	}
}
