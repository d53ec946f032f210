package scenario

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
)

func startTrace(t *testing.T, rt *gmp.Runtime, w io.Writer) (stop func() error) {
	t.Helper()
	stop, err := rt.StartTrace(w)
	if err != nil {
		t.Fatal(err)
	}
	return stop
}

func stopAndRead(t *testing.T, stop func() error, out *bytes.Buffer) *trace.File {
	t.Helper()
	stopErr := stop()
	f, err := trace.Read(out)
	if err := errors.Join(stopErr, err); err != nil || f.CutShort {
		t.Fatalf("the trace is not whole: %v", err)
	}
	return f
}

func TestTraceSaysWhyAndWhereATaskParkedAndWhoWokeIt(t *testing.T) {
	eachPolicy(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		var out bytes.Buffer
		stop := startTrace(t, rt, &out)
		ch := gmp.NewChan[int](0)
		rt.Go(func() { gmp.SetName("receiver"); ch.Recv() })
		awaitParked(t, rt, 1)
		run(t, rt, func() { gmp.SetName("sender"); ch.Send(1) })
		f := stopAndRead(t, stop, &out)
		var parked, waker string
		for e := range f.Events {
			if f.Name(trace.TaskName, e.Task) != "receiver" {
				continue
			}
			if e.Kind == trace.Park {
				parked = f.Info.Reasons[e.Detail] + " in " + f.Name(trace.SiteName, uint64(e.Aux))
			} else if e.Kind == trace.Ready {
				waker = f.Name(trace.TaskName, e.Arg)
			}
		}
		if !strings.HasPrefix(parked, "chan receive in ") || !strings.Contains(parked, "trace_test.go:") || waker != "sender" {
			t.Errorf("it parked on %q and was woken by %q", parked, waker)
		}
	})
}

func TestRuntimeRecordsOneTraceAtATimeUntilShutdown(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	var first, second bytes.Buffer
	stop := startTrace(t, rt, &first)
	if _, err := rt.StartTrace(io.Discard); err == nil || !strings.Contains(err.Error(), "already") {
		t.Errorf("a second trace gives %v", err)
	}
	run(t, rt, func() { stop() })
	stopAndRead(t, stop, &first)
	stop = startTrace(t, rt, &second)
	rt.Shutdown(context.Background())
	stopAndRead(t, func() error { return nil }, &second)
	if _, err := rt.StartTrace(io.Discard); !errors.Is(err, gmp.ErrClosed) || stop() != nil {
		t.Errorf("a trace after Shutdown gives %v", err)
	}
}

type traceSink func([]byte) (int, error)

func (s traceSink) Write(b []byte) (int, error) { return s(b) }

func TestTraceStopReturnsTheWritersError(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	stop := startTrace(t, rt, traceSink(func([]byte) (int, error) { return 0, os.ErrPermission }))
	run(t, rt, gmp.Yield)
	if err := stop(); !errors.Is(err, os.ErrPermission) {
		t.Errorf("stop returns %v", err)
	}
}

func TestStuckTraceWriterCostsEventsAndNotProgress(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 64}) // for small buffers
	var out bytes.Buffer
	stuck, release := make(chan struct{}), make(chan struct{})
	stick := sync.OnceFunc(func() { close(stuck); <-release })
	stop := startTrace(t, rt, traceSink(func(b []byte) (int, error) { stick(); return out.Write(b) }))
	<-stuck
	const resizes = 10_000
	for range resizes {
		rt.SetProcs(64)
	}
	run(t, rt, gmp.Yield)
	close(release)
	f, kept := stopAndRead(t, stop, &out), uint64(0)
	for e := range f.Events {
		if e.Kind == trace.Resize {
			kept++
		}
	}
	if f.Dropped == 0 || kept+f.Dropped < resizes {
		t.Errorf("of %d events, %d were kept and %d counted as dropped", resizes, kept, f.Dropped)
	}
}

func TestTracedTaskThatOnlyLocksAndUnlocksGivesWay(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1, Policy: gmp.RunNext})
	defer startTrace(t, rt, io.Discard)()
	var ran atomic.Bool
	defer ran.Store(true)
	rt.Go(func() {
		gmp.Go(func() { ran.Store(true) })
		for mu := new(gmp.Mutex); !ran.Load(); mu.Unlock() {
			mu.Lock()
		}
	})
	eventually(t, "its child runs", ran.Load)
}

func TestGMPTRACEIsWrittenAsTheProgramRuns(t *testing.T) {
	if out, err := inChild(t, func() {
		name := filepath.Join(t.TempDir(), "trace")
		t.Setenv("GMPTRACE", name)
		for _, name := range []string{name, name + ".2"} {
			run(t, newRuntime(t, gmp.Config{}), func() { gmp.SetName(name) })
			eventually(t, name+" has the task", func() bool {
				data, _ := os.ReadFile(name)
				f, err := trace.Read(bytes.NewReader(data))
				return err == nil && f.CutShort && f.Len > 0 && f.Name(trace.TaskName, 1) == name
			})
		}
		t.Setenv("GMPTRACE", filepath.Join(name, "below a file"))
		if _, err := gmp.New(gmp.Config{}); err == nil || !strings.Contains(err.Error(), "GMPTRACE") {
			t.Errorf("a file that cannot be made gives %v", err)
		}
	}); err != nil {
		t.Fatal(err, out)
	}
}

func TestShutdownSaysThatItIsTheWriterOrLoggerThatIsStuck(t *testing.T) {
	for blamed, begin := range map[string]func(stuck io.Writer) *gmp.Runtime{
		"the trace's writer": func(stuck io.Writer) *gmp.Runtime {
			rt := newRuntime(t, gmp.Config{})
			startTrace(t, rt, stuck)
			return rt
		},
		"the logger": func(stuck io.Writer) *gmp.Runtime {
			return newRuntime(t, gmp.Config{SummaryEvery: time.Millisecond, Logger: slog.New(slog.NewTextHandler(stuck, nil))})
		},
	} {
		var writing atomic.Bool
		rt := begin(traceSink(func(b []byte) (int, error) {
			writing.Store(true)
			<-t.Context().Done()
			return len(b), nil
		}))
		eventually(t, blamed+" is stuck", writing.Load)
		eventually(t, "Shutdown blames "+blamed, func() bool {
			return strings.Contains(rt.Shutdown(cancelledContext()).Error(), "every task has ended, but "+blamed)
		})
	}
}

func TestGMPTRACEHasWhatAGoroutineHasWaitedFor(t *testing.T) {
	if out, err := inChild(t, func() {
		name := filepath.Join(t.TempDir(), "trace")
		t.Setenv("GMPTRACE", name)
		rt := newRuntime(t, gmp.Config{})
		gate := newLatch(t)
		start(t, rt, gate.wait) // so that it is never the last task's end that writes the events
		waits := map[string]func(f func()){
			"Run": func(f func()) { run(t, rt, f) },
			"Wait, too late to park": func(f func()) {
				var ended atomic.Bool
				start(t, rt, func() { f(); ended.Store(true) })
				busyUntil(t, ended.Load)
				new(gmp.WaitGroup).Wait()
			},
			"Recv": func(f func()) {
				c := gmp.NewChan[int](1)
				start(t, rt, func() { f(); c.Send(0) })
				c.Recv()
			},
		}
		for how, wait := range waits {
			for i := range 5 {
				mark := fmt.Sprint(how, i)
				wait(func() { gmp.SetName(mark) })
				if data, err := os.ReadFile(name); !bytes.Contains(data, []byte(mark)) {
					t.Errorf("after %s, the file lacks what the task did (%v)", how, err)
				}
			}
		}
	}); err != nil {
		t.Fatal(err, out)
	}
}
