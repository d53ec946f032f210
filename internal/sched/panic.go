package sched

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Recovered is the result of recover. Whoever is given one is still on top of
// the stack that panicked.
type Recovered any

var crashing atomic.Bool

// crash ends the program as an uncaught panic does. iter.Pull would swallow a panic on a
// task's own stack, so it comes from a new goroutine, with the task's stack in its text.
func crash(v Recovered) {
	crashing.Store(true)
	holdMainBack()
	go panic(fmt.Sprintf("%v\n\nin a gmp task, %s", v, debug.Stack()))
	select {}
}

// holdMainBack keeps the program from exiting with status 0, in case the task's deferred
// calls have let main return. While a panic is under way, Go delays that exit by only a
// thousand calls of Gosched, which on a thread of their own take less time than formatting a
// stack. With one thread for all, each of them lets us run instead.
func holdMainBack() {
	const deepestLock = 8
	for range deepestLock { // or each goroutine below would first wait for another thread to wake
		runtime.UnlockOSThread()
	}
	proceed := make(chan struct{}, 2)
	go func() { proceed <- struct{}{} }() // runs second: GOMAXPROCS waits for any collection to end, and we must not
	go func() {
		runtime.GOMAXPROCS(1)
		proceed <- struct{}{}
	}()
	<-proceed
}

// awaitPanic is for a goroutine that t has woken from a deferred call. It may be main,
// so it first gives the panic time to be recovered, or to end the program.
func (t *Task) awaitPanic() {
	giveUp := realNow() + panicTimeout
	for backoff := (atomics.Backoff{}); realNow() < giveUp; backoff.Wait() {
		// A deferred call that waits may be waiting for us.
		busy := t.stack.Panicking() && !t.stack.Asleep() && t.stack.Status() != engine.Waiting
		if !busy && !crashing.Load() {
			return
		}
	}
}

// handlePanic passes a task's panic to its group's handler, if there is one.
func (t *Task) handlePanic() {
	if t.live && t.group.OnPanic != nil {
		t.group.handle(recover())
	}
}

func (g *Group) handle(v Recovered) {
	if v != nil && !g.rt.unwinding() {
		g.OnPanic(v)
	}
}
