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

// Read and Write tell the detector of an access that there has not been.
func Read[T any](p *T)  { runtime.RaceRead(unsafe.Pointer(p)) }
func Write[T any](p *T) { runtime.RaceWrite(unsafe.Pointer(p)) }

// Errors returns how many races the detector has reported.
func Errors() int { return runtime.RaceErrors() }

// ReadAll and WriteAll are Read and Write for bytes.
func ReadAll(b []byte)  { runtime.RaceReadRange(unsafe.Pointer(unsafe.SliceData(b)), len(b)) }
func WriteAll(b []byte) { runtime.RaceWriteRange(unsafe.Pointer(unsafe.SliceData(b)), len(b)) }
