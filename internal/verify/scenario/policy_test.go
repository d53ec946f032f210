package scenario

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

func TestBlockingCallStopsUserThreads(t *testing.T) {
	rt := newRuntime(t, gmp.Config{Procs: 4, Policy: gmp.UserThreads, StallAfter: 30 * time.Millisecond, Logger: new(logbook).logger()})
	var blocked, ran atomic.Bool
	release := make(chan struct{})
	start(t, rt, func() { gmp.Block(func() { blocked.Store(true); <-release }) })
	eventually(t, "the first task blocks", blocked.Load)
	start(t, rt, func() { ran.Store(true) })
	eventually(t, "the monitor has seen it", func() bool { return rt.Stats().Stalls > 0 })
	if s := rt.Stats(); ran.Load() || s.Machines != 1 || s.Procs != 1 || s.Handoffs != 0 {
		t.Errorf("the second task ran: %v; %+v", ran.Load(), s)
	}
	close(release)
	eventually(t, "the second task runs", ran.Load)
}

func TestKernelThreadsGivesEachTaskAThread(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("threads are told apart through /proc")
	}
	thread := func() string {
		name, err := os.Readlink("/proc/thread-self")
		if err != nil {
			t.Error(err)
		}
		return name
	}
	rt := newRuntime(t, gmp.Config{Procs: 2, Policy: gmp.KernelThreads})
	threads := make([]string, 50)
	var started, ended gmp.WaitGroup
	started.Add(len(threads))
	run(t, rt, func() {
		for i := range threads {
			ended.Go(func() {
				threads[i] = thread()
				started.Done()
				if started.Wait(); thread() != threads[i] {
					t.Error("a task changed threads")
				}
			})
		}
	})
	ended.Wait()
	if slices.Sort(threads); len(slices.Compact(threads)) != 50 {
		t.Errorf("50 tasks shared threads: %v", threads)
	}
}

func TestKernelThreadsFailsClearlyPastMaxMachines(t *testing.T) {
	out, err := inChild(t, func() {
		rt := newRuntime(t, gmp.Config{Procs: 2, Policy: gmp.KernelThreads, MaxMachines: 20})
		for range 21 {
			start(t, rt, func() { gmp.Sleep(time.Hour) })
		}
		time.Sleep(hangTimeout)
	})
	if err == nil || !strings.Contains(out, "kernel-threads policy needs a thread") || !strings.Contains(out, "MaxMachines is 20") {
		t.Fatal(err, out)
	}
}

func TestOnlyLocalQueuesAreStolenFrom(t *testing.T) {
	keepComputingTasksAttached(t)
	for policy, steals := range map[gmp.Policy]bool{gmp.GlobalQueue: false, gmp.WorkStealing: true} {
		rt := newRuntime(t, gmp.Config{Procs: 2, Policy: policy})
		var ran atomic.Int32
		run(t, rt, func() {
			gmp.NoYield(func() {
				for range 100 {
					gmp.Go(func() { gmp.Yield(); ran.Add(1) })
				}
				busyUntil(t, func() bool { return ran.Load() == 100 })
			})
		})
		if s := rt.Stats(); (s.Steals > 0) != steals || !steals && s.GlobalLocks < 200 {
			t.Errorf("%v: %d steals and %d global locks", policy, s.Steals, s.GlobalLocks)
		}
	}
}

func TestPolicyNamesRoundTrip(t *testing.T) {
	var names []string
	for _, policy := range gmp.Policies() {
		text, _ := policy.MarshalText()
		back := gmp.Policy(-1)
		if err := back.UnmarshalText(text); err != nil || back != policy {
			t.Errorf("%s came back as %v, %v", text, back, err)
		}
		names = append(names, string(text))
	}
	want := []string{"user-threads", "kernel-threads", "global-queue", "work-stealing", "runnext", "default"}
	if !slices.Equal(names, want) {
		t.Errorf("names are %v", names)
	}
}
