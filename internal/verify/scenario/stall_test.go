package scenario

import (
	"regexp"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// stallingConfig has no hand-off, so that a busy task stalls on either engine.
func stallingConfig(after time.Duration, log *logbook) gmp.Config {
	return gmp.Config{Procs: 1, Policy: gmp.UserThreads, StallAfter: after, Logger: log.logger()}
}

func TestStallReportNamesTheTaskAndShowsItsStack(t *testing.T) {
	out, err := inChild(t, func() { // where there are few enough goroutines for a stack
		var log logbook
		rt := newRuntime(t, stallingConfig(100*time.Millisecond, &log))
		g, err := rt.NewGroup(gmp.GroupConfig{Name: "batch"})
		if err != nil {
			t.Fatal(err)
		}
		g.Go(func() {
			gmp.SetName("two\nlines")
			busyUntil(t, func() bool { return strings.Contains(log.String(), `lines`) })
		})
		eventually(t, "it has ended", func() bool { return rt.Stats().Completed == 1 })
		want := `level=WARN msg="gmp: stall: .*" task=\d+ group=batch name="two\\nlines" processor=0 held=\S+s suppressed=\d+ hint=".*GroupConfig.Preempt" stack=".*busyUntil.*stall_test.go.*"\n$`
		if !regexp.MustCompile(want).MatchString(log.String()) {
			t.Error(log.String())
		}
	})
	if err != nil {
		t.Fatal(err, out)
	}
}

func TestEveryStallIsCountedButFewAreLogged(t *testing.T) {
	var log logbook
	began := time.Now()
	rt := newRuntime(t, stallingConfig(2*time.Millisecond, &log))
	for range 5 {
		before := rt.Stats().Stalls // here, since the task may stall before its first line
		run(t, rt, func() { busyUntil(t, func() bool { return rt.Stats().Stalls > before }) })
	}
	eventually(t, "one is logged", func() bool { return log.String() != "" })
	if lines := strings.Count(log.String(), "\n"); lines > 1+int(time.Since(began)/(5*time.Second)) {
		t.Error(log.String())
	}
}

func TestLogHandlerThatBlocksDoesNotStopHandoffs(t *testing.T) {
	needFast(t)
	var log logbook
	log.mu.Lock()
	defer log.mu.Unlock()
	rt := newRuntime(t, gmp.Config{Procs: 1, StallAfter: time.Millisecond, SummaryEvery: time.Millisecond, Logger: log.logger()})
	var ran atomic.Bool
	native := make(chan int)
	start(t, rt, func() {
		busyUntil(t, func() bool { return rt.Stats().Stalls > 0 })
		gmp.Go(func() { ran.Store(true); close(native) })
		<-native
	})
	eventually(t, "the queued task has run", ran.Load)
}
