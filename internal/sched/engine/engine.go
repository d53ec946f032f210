// Package engine provides stacks, the switch between them, and the identity of
// the running goroutine. It holds gmp's only assembly and its only reads of the
// Go runtime's memory, which it never writes.
//
// The fast engine leans on three things that Go does not promise: that any
// goroutine may resume an iter.Pull (seat.go), that a goroutine's address is a
// stable key (registry.go), and that its status can be read (peek.go). Each is
// checked once, at start-up (calibrate.go). Where it can, it also finds who is pulling
// an iterator (pull.go). The portable engine does the same
// jobs with goroutines, channels and runtime.Stack.
package engine

import (
	"fmt"
	"os"
	"sync"
	"sync/atomic"
)

// A Kind says what a stack is made of. All stacks of one runtime are alike.
type Kind uint8

const (
	Coroutine Kind = iota // switched directly and reused; needs the fast engine
	Goroutine             // a fresh goroutine for each task
	Thread                // a fresh goroutine locked to its own thread
)

// portable is set once Choose has picked the portable engine.
var portable atomic.Bool

// Choose picks the engine for the process and reports whether it is the fast
// one. It must have returned before a Stack or a Registry is used.
func Choose() (fast bool, err error) {
	if name := os.Getenv("GMPENGINE"); name != "" && name != "fast" && name != "portable" {
		return false, fmt.Errorf("GMPENGINE is %q: want fast or portable", name)
	}
	return choose(), nil
}

var choose = sync.OnceValue(func() (fast bool) {
	portable.Store(os.Getenv("GMPENGINE") == "portable" || calibrate() != nil)
	return Fast()
})

// Name returns "fast" or "portable". Only its first call can block: under go test,
// reading the environment writes to a log.
func Name() string {
	if choose() {
		return "fast"
	}
	return "portable"
}

// Fast reports whether the fast engine is in use, or none has been chosen yet.
func Fast() bool { return !portable.Load() }

// A Status is a hint at what a stack's goroutine is doing.
type Status uint8

const (
	Running Status = iota // or ready to run
	Waiting               // in an ordinary Go wait, which occupies no thread
	Syscall               // in a system or cgo call
	Paused                // waiting for another reason, most often the collector
	Unknown               // the portable engine cannot tell
)

// A Look is a glance at whether a goroutine is using a core. The zero value says nothing.
type Look struct {
	Activity Activity
	Stops    uint8 // how many times Go has taken it off a thread; it wraps
}

// An Activity is a finer Status, for accounting.
type Activity uint8

const (
	Unseen    Activity = iota // the engine cannot tell
	Computing                 // on a thread
	Displaced                 // Go has preempted it
	Woken                     // its wait is over, but it has not run since
	Resting                   // in an ordinary Go wait
	Unsure                    // in a system call, C, the collector or an iter.Pull, which may compute or wait
)

// Busy reports whether the goroutine would use a core if it had one.
func (a Activity) Busy() bool { return a == Computing || a == Displaced }
