package soak

import (
	"os"
	"runtime"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
)

// blocking has a task block its machine, with or without saying so, until a task
// that may be queued behind it lets it go.
func (a *agent) blocking() {
	if a.oneIn(2) || a.policy == gmp.UserThreads { // which would stop for good, as it is meant to
		d := a.moment()
		pick(a.rand, gmp.Block, unannounced)(func() { time.Sleep(d) })
		return
	}
	wait, release := pick(a.rand, a.nativeChannel, a.systemCall)()
	id := a.rand.Uint64()
	a.ledger[messages].in.add(id)
	gmp.Go(a.counted(func() { release(id) }))
	pick(a.rand, gmp.Block, unannounced, unannounced)(func() { a.ledger[messages].out.add(wait()) })
}

func unannounced(f func()) { f() }

func (a *agent) nativeChannel() (wait func() uint64, release func(uint64)) {
	c := make(chan uint64)
	return func() uint64 { return <-c }, func(id uint64) { c <- id }
}

func (a *agent) systemCall() (wait func() uint64, release func(uint64)) {
	r, w, err := os.Pipe()
	if !a.check(err) {
		return a.nativeChannel()
	}
	r.Fd() // makes reads block in the kernel
	wait = func() uint64 {
		defer r.Close()
		id, err := readNumber(r)
		a.check(err)
		return id
	}
	return wait, func(id uint64) {
		defer w.Close()
		a.check(writeNumbers(w, id, 1))
	}
}

// Stranded threads stay for as long as the process, so their number is bounded.
const mostStrands = 256

var strands atomic.Int32

// strand ends a task while it is locked to its thread.
func (a *agent) strand() {
	if strands.Add(1) > mostStrands {
		return
	}
	if a.reusesStacks() {
		a.stranded += 2 // the task, and whichever goroutine is left in its seat
	}
	a.submit(a.rt.Go, func() {
		runtime.LockOSThread()
		gmp.Yield()
	})
}
