package scenario

import (
	"context"
	"regexp"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func awaitLog(t *testing.T, log *logbook, pattern string) {
	t.Helper()
	re := regexp.MustCompile(pattern)
	eventually(t, "the log matches "+pattern, func() bool { return re.MatchString(log.String()) })
}

func TestSummaryShowsTheStateAndWhatHasChanged(t *testing.T) {
	var log logbook
	rt := newRuntime(t, gmp.Config{Procs: 1, Policy: gmp.UserThreads, SummaryEvery: time.Millisecond, Logger: log.logger()})
	release := occupy(t, rt)
	for range 3 {
		start(t, rt, func() {})
	}
	awaitLog(t, &log, `level=INFO msg="gmp: summary" procs=1 idleprocs=0 .* running=1 parked=0 global=3 local=\[0\] completed=0 `)
	release()
	eventually(t, "the lines add up to four tasks", func() bool {
		sum := 0
		for _, match := range regexp.MustCompile(`completed=(\d+)`).FindAllStringSubmatch(log.String(), -1) {
			n, _ := strconv.Atoi(match[1])
			sum += n
		}
		return sum == 4
	})
	if err := rt.Shutdown(context.Background()); err != nil {
		t.Fatal(err)
	}
	last := log.String()
	if time.Sleep(5 * time.Millisecond); log.String() != last {
		t.Error("a summary came after Shutdown")
	}
}

func TestSummaryCountsLocalQueues(t *testing.T) {
	var log logbook
	rt := newRuntime(t, gmp.Config{Procs: 1, SummaryEvery: time.Millisecond, Logger: log.logger()})
	for range 3 {
		start(t, rt, func() {
			for rt.Context().Err() == nil {
				gmp.Yield()
			}
		})
	}
	awaitLog(t, &log, `global=0 local=\[2\]`)
}

func TestSummaryFromTheEnvironment(t *testing.T) {
	t.Setenv("GMPSUMMARY", "1ms")
	var on, off logbook
	newRuntime(t, gmp.Config{SummaryEvery: -1, Logger: off.logger()})
	newRuntime(t, gmp.Config{Logger: on.logger()})
	if awaitLog(t, &on, `(.*gmp: summary.*\n){3}`); off.String() != "" {
		t.Error("the environment beat the field")
	}
	for _, bad := range []string{"1000", "often", "-1s", "1ns"} {
		t.Setenv("GMPSUMMARY", bad)
		if _, err := gmp.New(gmp.Config{}); err == nil || !strings.Contains(err.Error(), `GMPSUMMARY is "`+bad) {
			t.Errorf("%s: got %v", bad, err)
		}
	}
	if _, err := gmp.New(gmp.Config{SummaryEvery: 1000}); err == nil || !strings.Contains(err.Error(), "SummaryEvery is 1µs") {
		t.Errorf("got %v", err)
	}
}
