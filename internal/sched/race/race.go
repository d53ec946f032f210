//go:build race

package race

import (
	"runtime"
	"unsafe"
)

// Enabled reports whether the race detector is on.
const Enabled = true

// Hide makes the detector ignore the calling goroutine's synchronization until Show.
func Hide() { runtime.RaceDisable() }

// Show undoes Hide.
func Show() { runtime.RaceEnable() }

// Release orders what the caller has done before every later Acquire of p.
func Release[T any](p *T) { runtime.RaceReleaseMerge(unsafe.Pointer(p)) }

// Acquire orders the caller after every earlier Release of p.
func Acquire[T any](p *T) { runtime.RaceAcquire(unsafe.Pointer(p)) }
