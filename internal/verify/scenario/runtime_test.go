package scenario

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"
	"weak"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

func TestBadConfigNamesTheFieldAndWhatIsAllowed(t *testing.T) {
	for _, c := range []struct {
		config     gmp.Config
		env, value string
		want       string
	}{
		{config: gmp.Config{Procs: -1}, want: "Config.Procs is -1: want 1 to 4096"},
		{config: gmp.Config{Procs: 1 << 30}, want: "want 1 to 4096"},
		{config: gmp.Config{Procs: 4, MaxMachines: 3}, want: "want at most Config.MaxMachines, which is 3"},
		{config: gmp.Config{MaxMachines: -1}, want: "Config.MaxMachines is -1: want a positive"},
		{config: gmp.Config{Policy: 99}, want: "Config.Policy is 99: want one of default, user-threads"},
		{config: gmp.Config{Steal: -2}, want: "Config.Steal is -2: want one of default, half-down"},
		{config: gmp.Config{QueueSize: -1}, want: "Config.QueueSize is -1: want 1 to 65536"},
		{env: "GMPMAXPROCS", value: "two", want: `GMPMAXPROCS is "two": want a whole number`},
		{env: "GMPMAXPROCS", value: "0", want: "GMPMAXPROCS is 0: want 1 to"},
		{env: "GMPPOLICY", value: "fifo", want: `GMPPOLICY: unknown policy "fifo": want one of default,`},
		{env: "GMPENGINE", value: "turbo", want: `GMPENGINE is "turbo": want fast or portable`},
	} {
		t.Run(c.want, func(t *testing.T) {
			if c.env != "" {
				t.Setenv(c.env, c.value)
			}
			if _, err := gmp.New(c.config); err == nil || !strings.Contains(err.Error(), c.want) {
				t.Errorf("got %v", err)
			}
		})
	}
	if err := newRuntime(t, gmp.Config{}).SetProcs(0); err == nil || !strings.Contains(err.Error(), "Procs is 0") {
		t.Errorf("SetProcs(0) returned %v", err)
	}
}

func TestConfigBeatsEnvironmentBeatsDefault(t *testing.T) {
	check := func(config gmp.Config, want int) {
		t.Helper()
		if got := newRuntime(t, config).Stats().Procs; got != want {
			t.Errorf("Procs is %d, want %d", got, want)
		}
	}
	t.Setenv("GMPPOLICY", "")
	t.Setenv("GMPMAXPROCS", "")
	check(gmp.Config{}, runtime.GOMAXPROCS(0))
	t.Setenv("GMPMAXPROCS", "7")
	check(gmp.Config{}, 7)
	check(gmp.Config{Procs: 3}, 3)
	t.Setenv("GMPPOLICY", "user-threads")
	check(gmp.Config{}, 1)
	check(gmp.Config{Policy: gmp.RunNext}, 7)
}

func TestNilFunctionPanicsInTheCaller(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	for name, call := range map[string]func(){
		"Go":         func() { gmp.Go(nil) },
		"Block":      func() { gmp.Block(nil) },
		"NoYield":    func() { gmp.NoYield(nil) },
		"Runtime.Go": func() { rt.Go(nil) },
		"Run":        func() { rt.Run(context.Background(), nil) },
	} {
		if text, _ := panicValue(call).(string); !strings.Contains(text, "nil function") {
			t.Errorf("%s panicked with %q", name, text)
		}
	}
}

func explodeInTask() { panic(errors.New("boom")) }

func TestUnhandledPanicEndsTheProgramWithItsStack(t *testing.T) {
	out, err := inChild(t, func() {
		var wg gmp.WaitGroup
		wg.Go(func() { gmp.Sleep(time.Millisecond); explodeInTask() })
		wg.Wait()
	})
	if err == nil || !strings.Contains(out, "panic: boom") || !strings.Contains(out, "explodeInTask") {
		t.Fatal(err, out)
	}
}

func TestOrdinaryGoroutinesStartNothing(t *testing.T) {
	out, err := inChild(t, func() {
		gmp.Yield()
		gmp.Checkpoint()
		gmp.Sleep(time.Microsecond)
		gmp.Block(func() {})
		gmp.After(time.Microsecond).Recv()
		eventually(t, "no runtime is running", func() bool { return runtimeGoroutines() == 0 })
	})
	if err != nil {
		t.Fatal(err, out)
	}
}

func runtimeGoroutines() int {
	buf := make([]byte, 1<<22)
	text := string(buf[:runtime.Stack(buf, true)])
	return strings.Count(text, "(*monitor).run(") + strings.Count(text, "(*machine).main(") + strings.Count(text, "(*Task).Serve(")
}

func TestShutdownDrainsAndLeavesNoGoroutine(t *testing.T) {
	out, err := inChild(t, func() {
		for _, policy := range gmp.Policies() {
			rt := newRuntime(t, gmp.Config{Procs: 3, Policy: policy})
			var children atomic.Int32
			for range 20 {
				start(t, rt, func() {
					gmp.AfterFunc(time.Hour, func() {}) // must not delay it
					gmp.Select(gmp.DoneCase(rt.Context()))
					gmp.Sleep(time.Millisecond)
					gmp.Go(func() { children.Add(1); runtime.Goexit() })
					if err := rt.Go(func() { children.Add(1) }); err != nil {
						t.Error("a task's own runtime refused it:", err)
					}
				})
			}
			if err := rt.Shutdown(context.Background()); err != nil || children.Load() != 40 {
				t.Errorf("%v: %v, with %d children", policy, err, children.Load())
			}
			if s := rt.Stats(); s.Machines != 0 || s.Stacks != 0 {
				t.Errorf("%v: %d machines and %d stacks are left", policy, s.Machines, s.Stacks)
			}
			for _, err := range []error{rt.Go(func() {}), rt.SetProcs(1), context.Cause(rt.Context())} {
				if !errors.Is(err, gmp.ErrClosed) {
					t.Errorf("%v: got %v, want ErrClosed", policy, err)
				}
			}
		}
		eventually(t, "the goroutines have ended", func() bool { return runtimeGoroutines() == 0 })
	})
	if err != nil {
		t.Fatal(err, out)
	}
}

func TestShutdownSaysWhatIsLeft(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 2})
	c, native := gmp.NewChan[int](0), make(chan int)
	defer c.Close()
	defer close(native)
	start(t, rt, func() { c.Recv() })
	start(t, rt, func() { c.Recv() })
	start(t, rt, func() { <-native })
	eventually(t, "they wait", func() bool {
		s := rt.Stats()
		return s.Parked == 2 && s.BlockedMachines == 1 && s.IdleProcs == s.Procs
	})
	ctx, cancel := context.WithCancel(context.Background())
	cancel()
	err := rt.Shutdown(ctx)
	if !errors.Is(err, context.Canceled) || !strings.Contains(err.Error(), "3 tasks left (0 running, 0 queued, 2 parked, 1 blocked)") {
		t.Errorf("got %v", err)
	}
}

func TestShutdownFromItsOwnTaskReturnsAnError(t *testing.T) {
	eachPolicy(t, 1, func(t *testing.T, rt *gmp.Runtime) {
		err := rt.Run(context.Background(), func() error { return rt.Shutdown(context.Background()) })
		if err == nil || !errors.Is(rt.Go(func() {}), gmp.ErrClosed) {
			t.Errorf("Shutdown returned %v, or did not begin", err)
		}
	})
}

func TestAfterFuncOutlivesItsRuntime(t *testing.T) {
	rt := newRuntime(t, gmp.Config{})
	var fired atomic.Bool
	var timer *gmp.Timer
	run(t, rt, func() { timer = gmp.AfterFunc(time.Hour, func() { fired.Store(true) }) })
	if err := rt.Shutdown(context.Background()); err != nil || !timer.Reset(time.Microsecond) {
		t.Fatalf("Shutdown returned %v, or lost the timer", err)
	}
	eventually(t, "it fires", fired.Load)
}

func TestBurstGivesBackStacksMachinesAndMemory(t *testing.T) {
	wait := startChild(t, func() {
		tasks := 100_000 // gmp bench memory has a million
		if race.Enabled || gmp.Engine() != "fast" || testing.Short() {
			tasks = 5000
		}
		stackBytes := func() uint64 {
			var m runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&m)
			return m.StackInuse
		}
		rt := newRuntime(t, gmp.Config{Procs: 2})
		c, native := gmp.NewChan[int](0), make(chan int)
		for range 100 {
			start(t, rt, func() { <-native })
		}
		park := func() { c.Recv() }
		for range tasks {
			start(t, rt, park)
		}
		eventually(t, "all wait", func() bool { s := rt.Stats(); return s.Parked == tasks && s.BlockedMachines == 100 })
		peak := stackBytes()
		c.Close()
		close(native)
		eventually(t, "they are retired", func() bool { s := rt.Stats(); return s.Stacks == 0 && s.Machines <= 1 })
		if left := stackBytes(); left > peak/4 {
			t.Errorf("%d bytes of stack are left of %d", left, peak)
		}
		run(t, rt, gmp.Yield)
	})
	t.Parallel() // the child mostly waits for retirement, which it can do while the other tests run
	if out, err := wait(); err != nil {
		t.Fatal(err, out)
	}
}

func TestFinishedTasksKeepNothingAlive(t *testing.T) {
	eachModern(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		type buffer [1 << 10]byte
		var buffers []weak.Pointer[buffer]
		var wg sync.WaitGroup
		c := gmp.NewChan[*buffer](1)
		run(t, rt, func() {
			for range 600 {
				b := new(buffer)
				buffers = append(buffers, weak.Make(b))
				wg.Add(1)
				gmp.Go(func() {
					defer wg.Done()
					gmp.Join(func() { c.Send(b) }, func() { gmp.Select(c.RecvCase(new(*buffer), nil)); runtime.KeepAlive(b) })
				})
			}
		})
		wg.Wait()
		eventually(t, "all have ended", func() bool { s := rt.Stats(); return s.Completed == s.Spawned && s.IdleProcs == 2 })
		eventually(t, "the buffers are collected", func() bool {
			runtime.GC()
			for _, b := range buffers {
				if b.Value() != nil {
					return false
				}
			}
			return rt.Stats().Stacks > 0 || gmp.Engine() != "fast" // and not just by retirement
		})
	})
}
