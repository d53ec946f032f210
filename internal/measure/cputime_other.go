//go:build !unix

package measure

import (
	"errors"
	"time"
)

func processCPUTime() (time.Duration, error) {
	return 0, errors.New("CPU time can be measured only on Unix")
}
