package soak

import (
	"fmt"
	"io"
	"os"
	"runtime"
	"runtime/pprof"
	"time"
)

const countsDescriptors = runtime.GOOS == "linux"

// A census is what the process holds.
type census struct{ goroutines, descriptors int }

func takeCensus() (census, error) {
	c := census{goroutines: runtime.NumGoroutine()}
	if !countsDescriptors {
		return c, nil
	}
	// Go opens its poller, for good, on first use. A timer is such a use.
	time.AfterFunc(time.Hour, func() {}).Stop()
	open, err := os.ReadDir("/proc/self/fd")
	c.descriptors = len(open)
	return c, err
}

// awaitReturn waits for the process to hold no more than c. It has to wait,
// because a goroutine is counted for a moment after it has said that it is done.
func (c census) awaitReturn(hangTimeout time.Duration, log io.Writer) error {
	for start := time.Now(); ; time.Sleep(100*time.Microsecond + time.Since(start)/8) {
		now, err := takeCensus()
		goroutines, descriptors := max(0, now.goroutines-c.goroutines), max(0, now.descriptors-c.descriptors)
		if err != nil || goroutines+descriptors == 0 {
			return err
		}
		if time.Since(start) > hangTimeout {
			pprof.Lookup("goroutine").WriteTo(log, 1)
			return fmt.Errorf("left after Shutdown: %d goroutines and %d descriptors", goroutines, descriptors)
		}
	}
}
