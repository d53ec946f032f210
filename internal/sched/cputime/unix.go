//go:build unix

package cputime

import (
	"syscall"
	"time"
)

// Process returns the user and system time of this process so far.
func Process() (time.Duration, error) {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		return 0, err
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano()), nil
}
