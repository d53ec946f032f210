package scenario

import (
	"context"
	"iter"
	"log/slog"
	"os"
	"runtime"
	"runtime/debug"
	"runtime/pprof"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// eachHandingOff leaves out user-threads, whose point is that it has no hand-off.
func eachHandingOff(t *testing.T, procs int, test func(*testing.T, *gmp.Runtime)) {
	for _, policy := range gmp.Policies() {
		if policy != gmp.UserThreads {
			t.Run(policy.String(), func(t *testing.T) {
				test(t, newRuntime(t, gmp.Config{Procs: procs, Policy: policy}))
			})
		}
	}
}

func TestBlockedTaskHandsOffItsProcessor(t *testing.T) {
	// Each returns a wait and what ends it.
	waits := map[string]func(t *testing.T) (wait, end func()){
		"channel": func(*testing.T) (func(), func()) {
			c := make(chan int)
			return func() { <-c }, func() { close(c) }
		},
		"mutex": func(*testing.T) (func(), func()) {
			mu := new(sync.Mutex)
			mu.Lock()
			return func() { mu.Lock(); defer mu.Unlock() }, mu.Unlock
		},
		"pipe": func(t *testing.T) (func(), func()) {
			r, w, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { r.Close() })
			return func() { r.Read(make([]byte, 1)) }, func() { w.Close() }
		},
		"system call": blockingCall,
		"iter.Pull": func(*testing.T) (func(), func()) {
			c := gmp.NewChan[int](0)
			return func() {
				next, stop := iter.Pull(func(func(int) bool) { c.Recv() })
				defer stop()
				next()
			}, c.Close
		},
		"announced": func(*testing.T) (func(), func()) {
			var ended atomic.Bool
			return func() { gmp.Block(func() { busyUntil(t, ended.Load) }) }, func() { ended.Store(true) }
		},
	}
	for name, makeWait := range waits {
		t.Run(name, func(t *testing.T) {
			eachHandingOff(t, 2, func(t *testing.T, rt *gmp.Runtime) {
				wait, end := makeWait(t)
				var waiting atomic.Int32
				var wg gmp.WaitGroup
				for range 2 {
					wg.Add(1)
					start(t, rt, func() { defer wg.Done(); waiting.Add(1); wait() })
				}
				eventually(t, "every processor's task waits", func() bool { return waiting.Load() == 2 })
				run(t, rt, end)
				if wg.Wait(); rt.Stats().Handoffs == 0 {
					t.Error("no hand-off was counted")
				}
			})
		})
	}
}

// The clock is held, so the monitor retakes nothing.
func TestAnnouncedBlockingHandsOffAtOnce(t *testing.T) {
	rt := newTimelessRuntime(t, gmp.Config{Procs: 1}).Runtime
	run(t, rt, func() {
		gmp.Block(func() { expectEqual(t, "blocked machines inside Block", rt.Stats().BlockedMachines, 1) })
		expectEqual(t, "blocked machines after it", rt.Stats().BlockedMachines, 0)
	})
}

// blockingCall returns a wait that occupies a thread.
func blockingCall(t *testing.T) (wait, end func()) {
	r, w, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { r.Close(); w.Close() })
	fd := r.Fd() // which makes it blocking
	return func() { readDescriptor(fd) }, func() { w.Close() }
}

func TestReturningTasksNeedAProcessor(t *testing.T) {
	keepComputingTasksAttached(t)
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		const tasks = 50
		var past gauge
		var ended sync.WaitGroup
		release := make(chan struct{})
		for i := range tasks {
			ended.Add(1)
			start(t, rt, func() {
				defer ended.Done()
				if i%2 == 0 {
					<-release
					gmp.Checkpoint()
				} else {
					gmp.Block(func() { <-release })
				}
				past.visit()
			})
		}
		eventually(t, "all are blocked", func() bool { return rt.Stats().BlockedMachines == tasks })
		first, second := occupy(t, rt), occupy(t, rt)
		close(release)
		eventually(t, "they are queued and their machines idle", func() bool {
			s := rt.Stats()
			return s.Queued == tasks && s.BlockedMachines == 0
		})
		if past.peak.Load() != 0 {
			t.Error("a task ran with every processor busy")
		}
		first()
		second()
		if ended.Wait(); past.peak.Load() > 2 {
			t.Errorf("%d tasks ran at once on 2 processors", past.peak.Load())
		}
	})
}

func TestOrdinaryWaitsDoNotCountAsMachines(t *testing.T) {
	config, tasks := gmp.Config{}, 20000
	if race.Enabled { // which allows only 8,128 goroutines
		config, tasks = gmp.Config{Procs: 2, MaxMachines: 100}, 1000
	}
	rt := newRuntime(t, config)
	var waiting atomic.Int32
	var wg sync.WaitGroup
	release := make(chan struct{})
	for range tasks {
		wg.Add(1)
		start(t, rt, func() { defer wg.Done(); waiting.Add(1); <-release })
	}
	eventually(t, "all wait", func() bool { return int(waiting.Load()) == tasks })
	start(t, rt, func() { close(release) })
	wg.Wait()
}

// A logbook is a log that a test can read while it is written.
type logbook struct {
	mu   sync.Mutex
	text strings.Builder
}

func (l *logbook) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.Write(p)
}

func (l *logbook) String() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.text.String()
}

func (l *logbook) logger() *slog.Logger { return slog.New(slog.NewTextHandler(l, nil)) }

func TestHandoffsWaitAtMaxMachines(t *testing.T) {
	for _, announced := range []bool{false, true} {
		var log logbook
		const limit, tasks = 5, 20
		rt := newRuntime(t, gmp.Config{Procs: 2, MaxMachines: limit, StallAfter: time.Hour, Logger: log.logger()})
		wait, end := blockingCall(t)
		var blocked gauge
		var wg sync.WaitGroup
		block := func() { blocked.enter(); wait(); blocked.leave() }
		for range tasks {
			wg.Add(1)
			start(t, rt, func() {
				defer wg.Done()
				if announced {
					gmp.Block(block)
				} else {
					block()
				}
			})
		}
		eventually(t, "the stall is reported", func() bool {
			return blocked.now.Load() >= limit && strings.Contains(log.String(), "MaxMachines=5")
		})
		if n := blocked.now.Load(); rt.Stats().Stalls == 0 || n != limit && gmp.Engine() == "fast" {
			t.Errorf("%d tasks are blocked at a limit of %d, with %d stalls", n, limit, rt.Stats().Stalls)
		}
		end()
		wg.Wait()
	}
}

func TestOurThreadLimitComesBeforeGos(t *testing.T) {
	out, err := inChild(t, func() {
		debug.SetMaxThreads(400) // stands for the default, which equals ours
		rt := newRuntime(t, gmp.Config{Procs: 2, MaxMachines: 400})
		wait, end := blockingCall(t)
		for range 500 {
			start(t, rt, func() { gmp.Block(wait) })
		}
		eventually(t, "the limit is met", func() bool { return rt.Stats().Stalls > 0 })
		end()
	})
	if err != nil {
		t.Fatal(err, out)
	}
}

func TestComputingTaskKeepsItsProcessorAndIsReported(t *testing.T) {
	keepComputingTasksAttached(t)
	var log logbook
	rt := newRuntime(t, gmp.Config{Procs: 1, StallAfter: 30 * time.Millisecond, Logger: log.logger()})
	release := occupy(t, rt)
	defer release()
	var ran atomic.Bool
	start(t, rt, func() { ran.Store(true) })
	eventually(t, "the stall is reported", func() bool { return strings.Contains(log.String(), "scheduling point") })
	if s := rt.Stats(); ran.Load() || s.Handoffs != 0 || s.Stalls != 1 {
		t.Errorf("the queued task ran: %v, after %d hand-offs and %d stalls", ran.Load(), s.Handoffs, s.Stalls)
	}
}

func TestAssistingTheCollectorIsSeldomTakenForBlocking(t *testing.T) {
	needFast(t)
	defer debug.SetGCPercent(debug.SetGCPercent(10))
	rt := newRuntime(t, gmp.Config{Procs: 1}) // leaves a core for the monitor
	type node struct{ next *node }
	const tasks = 200
	var wg sync.WaitGroup
	for range tasks {
		wg.Add(1)
		start(t, rt, func() {
			defer wg.Done()
			var list *node
			for range scaled(40000) {
				list = &node{list}
			}
			runtime.KeepAlive(list)
		})
	}
	if wg.Wait(); rt.Stats().Handoffs > tasks/4 {
		t.Errorf("%d hand-offs for %d tasks that never block", rt.Stats().Handoffs, tasks)
	}
}

// Every way to park, block and end, at once, so that the monitor meets stacks
// that have not started and retirement meets stacks that are in use.
func TestOrdinaryGoIsLegalInTasks(t *testing.T) {
	eachPolicy(t, 3, func(t *testing.T, rt *gmp.Runtime) {
		const tasks = 300
		var reached, ended atomic.Int32
		var mu gmp.Mutex
		for i := range tasks {
			start(t, rt, func() {
				defer ended.Add(1)
				for lap := range 4 {
					locked := (i+lap)%5 == 0
					if locked {
						runtime.LockOSThread()
					}
					mu.Lock()
					gmp.Yield()
					mu.Unlock()
					gmp.Join(func() { gmp.Sleep(time.Microsecond) }, gmp.Yield)
					if i%50 == 0 {
						time.Sleep(time.Millisecond)
						gmp.Block(runtime.GC)
					}
					if locked {
						runtime.UnlockOSThread()
					}
				}
				if reached.Add(1); i%3 == 0 {
					runtime.Goexit()
				}
			})
		}
		eventually(t, "all have ended", func() bool { return ended.Load() == tasks })
		if reached.Load() != tasks {
			t.Errorf("%d of %d tasks reached their end", reached.Load(), tasks)
		}
	})
}

func TestTaskMayEndLockedToItsThread(t *testing.T) {
	out, err := inChild(t, func() { // it strands threads
		for _, policy := range gmp.Policies() {
			rt := newRuntime(t, gmp.Config{Procs: 1, Policy: policy})
			start(t, rt, runtime.LockOSThread)
			start(t, rt, func() { runtime.LockOSThread(); gmp.Sleep(time.Millisecond); runtime.Goexit() })
			run(t, rt, gmp.Yield)
			if err := rt.Shutdown(context.Background()); err != nil {
				t.Error(err)
			}
		}
	})
	if err != nil {
		t.Fatal(err, out)
	}
}

// The main goroutine is locked to its thread during initialization.
var resultFromInit = func() (result int) {
	rt, err := gmp.New(gmp.Config{})
	if err != nil {
		return 0
	}
	defer rt.Shutdown(context.Background())
	c := gmp.NewChan[int](0)
	rt.Go(func() { gmp.Sleep(time.Microsecond); c.Send(42) })
	result, _ = c.Recv()
	return result
}()

func TestRuntimeWorksDuringInit(t *testing.T) {
	if resultFromInit != 42 {
		t.Fatalf("got %d", resultFromInit)
	}
}

func TestStackSettingsDoNotReachTheNextTask(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	run(t, rt, func() {
		debug.SetPanicOnFault(true)
		pprof.SetGoroutineLabels(pprof.WithLabels(context.Background(), pprof.Labels("left", "behind")))
	})
	eventually(t, "it has ended", func() bool { return rt.Stats().Completed == 1 })
	run(t, rt, func() {
		var profile strings.Builder
		pprof.Lookup("goroutine").WriteTo(&profile, 1)
		for record := range strings.SplitSeq(profile.String(), "\n\n") {
			if strings.Contains(record, "pprof.writeGoroutine") && !strings.Contains(record, `{"gmp.group":"root"}`) {
				t.Errorf("wrong labels:\n%s", record)
			}
		}
		if debug.SetPanicOnFault(false) {
			t.Error("inherited panic-on-fault")
		}
	})
}

// A writer behind a reader has a wait reason of its own.
func TestEveryOrdinaryWaitIsFreeOfMaxMachines(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1, MaxMachines: 4})
	locks := make([]sync.RWMutex, 10)
	for i := range locks {
		locks[i].RLock()
		start(t, rt, locks[i].Lock)
	}
	run(t, rt, func() {
		for i := range locks {
			locks[i].RUnlock()
		}
	})
}

type blockingContext struct {
	context.Context
	block func()
}

func (c blockingContext) Done() <-chan struct{} { c.block(); return nil }

func TestDeadlineOfAPinnedTaskThatWasHandedOffIsWatched(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 1})
	asleep := blockingContext{context.Background(), func() {
		eventually(t, "it is handed off and all else sleeps", func() bool {
			time.Sleep(5 * time.Millisecond)
			return rt.Stats().IdleProcs == 1
		})
	}}
	run(t, rt, func() {
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		gmp.Select(gmp.After(50*time.Millisecond).RecvCase(nil, nil), gmp.DoneCase(asleep))
	})
}
