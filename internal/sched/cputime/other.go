//go:build !unix

package cputime

import (
	"errors"
	"time"
)

// Process returns the user and system time of this process so far.
func Process() (time.Duration, error) {
	return 0, errors.New("CPU time can be measured only on Unix")
}
