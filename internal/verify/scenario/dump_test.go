package scenario

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func dumpOf(t testing.TB, rt *gmp.Runtime) string {
	var text strings.Builder
	if err := rt.Dump(&text); err != nil {
		t.Error(err)
	}
	return text.String()
}

// awaitDump waits for a dump that matches every pattern, and returns it.
func awaitDump(t *testing.T, rt *gmp.Runtime, patterns ...string) (text string) {
	t.Helper()
	defer func() {
		if t.Failed() {
			t.Log(text)
		}
	}()
	eventually(t, fmt.Sprintf("the dump matches %q", patterns), func() bool {
		text = dumpOf(t, rt)
		for _, pattern := range patterns {
			if !regexp.MustCompile(pattern).MatchString(text) {
				return false
			}
		}
		return true
	})
	return text
}

//go:noinline
func receiveFromChan(c *gmp.Chan[int]) { c.Recv() }

//go:noinline
func receiveNatively(c chan int) { <-c }

func neverStartedYet() {}

func TestDumpShowsWhatEachTaskWaitsFor(t *testing.T) {
	eachHandingOff(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		g, err := rt.NewGroup(gmp.GroupConfig{Name: "ten\nants", MaxActive: 1})
		if err != nil {
			t.Fatal(err)
		}
		c, native := gmp.NewChan[int](0), make(chan int)
		defer c.Close()
		defer close(native)
		for range 3 {
			g.Go(func() { gmp.SetName("a\n\xff"); receiveFromChan(c) })
		}
		start(t, rt, func() { receiveNatively(native) })
		start(t, rt, func() {
			gmp.SetName("pinned")
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			gmp.Select(c.RecvCase(nil, nil))
		})
		text := awaitDump(t, rt,
			`^tasks: 3 \(0 running, 0 queued, 2 parked, 1 blocked\)\njobs waiting for MaxActive in group "ten\\nants": 2\n`,
			`task \d+ "a\\n\\xff" in group "ten\\nants": parked on chan receive for \S+s\n(.+\n)+.*\.receiveFromChan\(.*\n\t.*dump_test.go:\d+`,
			`task \d+ in group "root": blocked \[chan receive\] for \S+s\n.*\.receiveNatively\(`,
			`task \d+ "pinned" in group "root": parked on select for`)
		if strings.Contains(text, "internal/sched") || strings.Contains(text, "iter.Pull") {
			t.Errorf("the stacks show the scheduler's own frames:\n%s", text)
		}
	})
}

func TestDumpShowsRunningAndQueuedTasks(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1, Policy: gmp.UserThreads}) // with no hand-off, on either engine
	var released atomic.Bool
	defer released.Store(true)
	start(t, rt, func() {
		gmp.SetName("polite") // first, so that Yield is the only place to give way to the child
		gmp.Go(func() { gmp.SetName("busy"); busyUntil(t, released.Load) })
		for !released.Load() {
			gmp.Yield()
		}
	})
	awaitDump(t, rt, `busyUntil`)
	start(t, rt, neverStartedYet)
	awaitDump(t, rt,
		`^tasks: 3 \(1 running, 2 queued, 0 parked, 0 blocked\)`,
		`"busy" in group "root": running on processor 0 for \S+s\n(.+\n)*.*\.busyUntil\(`,
		`"polite" in group "root": queued .*\n.*gmp\.Yield\(`,
		`queued globally.*\n\(not started\) .*\.neverStartedYet\n\t.*dump_test.go:\d+`)
}

func TestDumpSaysHowLongATaskHasWaited(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	c := gmp.NewChan[int](0)
	defer c.Close()
	before := time.Now()
	start(t, rt, func() { c.Recv() })
	awaitDump(t, rt, `parked on`)
	const least = 5 * time.Millisecond
	time.Sleep(least)
	text := dumpOf(t, rt)
	waited, err := time.ParseDuration(regexp.MustCompile(`receive for (\S+)`).FindStringSubmatch(text)[1])
	if most := time.Since(before); err != nil || waited < least || waited > most {
		t.Errorf("want from %v to %v:\n%s", least, most, text)
	}
}

func TestDumpFromATaskShowsOnlyItsRuntime(t *testing.T) {
	rt, other := newRuntime(t, gmp.Config{}), newRuntime(t, gmp.Config{})
	run(t, other, func() {
		run(t, rt, func() {
			text := dumpOf(t, rt)
			if !strings.HasPrefix(text, "tasks: 1 ") || !strings.Contains(text, ".dumpOf(") {
				t.Error(text)
			}
		})
	})
}

//go:noinline
func asEven() { gmp.SetName("even"); gmp.Sleep(time.Microsecond) }

//go:noinline
func asOdd() { gmp.SetName("odd"); gmp.Yield(); gmp.Block(runtime.Gosched) }

func TestDumpNeverShowsAnotherTasksStack(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 3})
	var stop atomic.Bool
	var chains sync.WaitGroup
	defer chains.Wait()
	defer stop.Store(true)
	var link func(n int)
	link = func(n int) {
		if []func(){asEven, asOdd}[n%2](); stop.Load() {
			chains.Done()
		} else {
			gmp.Go(func() { link(n + 1) })
		}
	}
	for n := range 8 {
		chains.Add(1)
		start(t, rt, func() { link(n) })
	}
	matched := 0
	eventually(t, "enough stacks have been seen", func() bool {
		for record := range strings.SplitSeq(dumpOf(t, rt), "\n\n") {
			inEven, inOdd := strings.Contains(record, ".asEven("), strings.Contains(record, ".asOdd(")
			even, odd := strings.Contains(record, `"even"`), strings.Contains(record, `"odd"`)
			if even && inOdd || odd && inEven {
				t.Fatal(record)
			} else if even && inEven || odd && inOdd {
				matched++
			}
		}
		return matched >= 200
	})
}

func TestDumpReturnsTheWritersError(t *testing.T) {
	r, w := io.Pipe()
	r.Close()
	if err := newRuntime(t, gmp.Config{}).Dump(w); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("got %v", err)
	}
}
