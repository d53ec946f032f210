package facade

import (
	"sync/atomic"
	"syscall"
	"unsafe"

	"github.com/gmp/gmp/internal/sched"
)

// While every thread of Go's computes, no goroutine can be counted on to run, and that includes the
// monitor. So the checks are made due by a thread that has left Go, as far as Go knows, for one
// long system call. It goes on for as long as the monitor renews its lease, and so keeps no idle
// program awake.

const (
	pulseEvery = 400_000 // nanoseconds
	pulseLease = 500     // pulses
)

var (
	pulsing atomic.Bool
	lease   int32
)

// keepPulse is called by the monitor at each tick that finds no processor idle.
//
//go:norace
func keepPulse() {
	if lease = pulseLease; !pulsing.Swap(true) {
		go func() {
			pulse()
			pulsing.Store(false)
		}()
	}
}

//go:linkname entersyscallblock runtime.entersyscallblock
func entersyscallblock()

//go:linkname exitsyscall runtime.exitsyscall
func exitsyscall()

var pulseInterval = syscall.NsecToTimespec(pulseEvery)

// pulse may not grow its stack, or touch the heap, while it is outside Go.
//
//go:nosplit
//go:norace
func pulse() {
	entersyscallblock()
	for ; lease > 0; lease-- {
		syscall.RawSyscall6(syscall.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&pulseInterval)), 0, 0, 0, 0, 0)
		sched.Pulses++
		due = 1
	}
	exitsyscall()
}
