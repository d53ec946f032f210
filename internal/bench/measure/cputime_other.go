//go:build !unix

package measure

import (
	"errors"
	"time"
)

// CPUTime returns the user and system time of this process so far.
func CPUTime() (time.Duration, error) {
	return 0, errors.New("CPU time can be measured only on Unix")
}
