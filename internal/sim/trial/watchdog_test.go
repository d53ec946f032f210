package trial

import (
	"fmt"
	"runtime"
	"runtime/debug"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

func TestWatchdogTellsWhatATaskIsDoing(t *testing.T) {
	const never = 2 * computeAllowance * samplesPerWatchdog
	waiting, syscall, running := engine.Waiting, engine.Syscall, engine.Running
	for name, c := range map[string]struct {
		statuses       []engine.Status // in rotation
		samplesPerStep int
		want           string
		after          int
	}{
		"one long wait":    {[]engine.Status{waiting}, never, "not gmp's", samplesPerWatchdog},
		"many short waits": {[]engine.Status{waiting}, 1, "not gmp's", samplesPerWatchdog},
		"one long call":    {[]engine.Status{syscall}, never, "system call", samplesPerWatchdog + 1},
		"one long step":    {[]engine.Status{running}, never, "without a scheduling point", computeAllowance*samplesPerWatchdog + 1},
		"a few waits":      {[]engine.Status{waiting, running, running}, 1, "", never},
		"many short calls": {[]engine.Status{syscall}, samplesPerWatchdog, "", never},
		"many short steps": {[]engine.Status{running}, computeAllowance * samplesPerWatchdog, "", never},
	} {
		var dog watchdog
		got, n := "", 0
		for ; got == "" && n < never; n++ {
			got = dog.sample(sched.Pulse{Steps: uint64(n / c.samplesPerStep), Actor: 1, Status: c.statuses[n%len(c.statuses)]})
		}
		if n != c.after || !strings.Contains(got, c.want) {
			t.Errorf("%s: %q after %d samples, want %q after %d", name, got, n, c.want, c.after)
		}
	}
}

func TestBlockedTaskIsReportedWithItsLogsAndStack(t *testing.T) {
	if _, err := engine.Choose(); err != nil {
		t.Fatal(err)
	}
	var goroutine uint64
	begun, samples := make(chan struct{}), make(chan time.Time)
	go func() {
		for <-begun; !isWaiting(stackOf(goroutine)); {
			runtime.Gosched()
		}
		close(samples) // so they all come now
	}()
	r, _ := supervise(Options{Schedules: 1, MaxSteps: 10}, func(run *Run) {
		run.Log("the cause")
		fmt.Sscanf(string(debug.Stack()), "goroutine %d", &goroutine)
		close(begun)
		<-t.Context().Done()
	}, false, samples)
	if r.Verdict != Uncontrolled || !slices.Equal(r.Logs, []string{"the cause"}) ||
		!strings.HasPrefix(r.Detail, "task 1 is blocked in") || !strings.Contains(r.Detail, fmt.Sprint("goroutine ", goroutine, " [chan receive")) {
		t.Errorf("got:\n%v", r)
	}
}
