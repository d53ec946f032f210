package measure

import "time"

// CPUTime returns the user and system time of this process so far.
func CPUTime() (time.Duration, error) { return processCPUTime() }
