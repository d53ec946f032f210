package facade

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// scheduler is the program's runtime, made on first use.
var scheduler = sync.OnceValue(func() *gmp.Runtime {
	rt, err := gmp.New(gmp.Config{StallAfter: -1}) // a long call into the standard library is no fault
	exitOn(err)
	if traceFile != "" {
		file, err := os.Create(traceFile)
		exitOn(err)
		stop, err := rt.StartTrace(file)
		exitOn(err)
		stopTrace.Store(&stop)
	}
	return rt
})

var (
	traceFile = takeEnv("GMPTRACE")
	stopTrace atomic.Pointer[func() error]
)

// takeEnv reads a variable that is not meant for the program's own subprocesses.
func takeEnv(name string) string {
	defer os.Unsetenv(name)
	return os.Getenv(name)
}

func exitOn(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "gmp:", strings.TrimPrefix(err.Error(), "gmp: "))
		os.Exit(2)
	}
}

// Go is the go statement.
func Go(f func()) {
	spawn(sched.Enter(sched.OpSpawn, nil), f)
	jitter()
}

// spawn has no scheduling point. t is the caller, and may be nil.
func spawn(t *sched.Task, f func()) {
	switch {
	case f == nil:
		go f() // to crash
	case t != nil:
		t.Spawn(f)
	default:
		noteOutsider("a goroutine was started during initialization")
		exitOn(scheduler().Go(f))
	}
}

var mainStarted, mainLocked atomic.Bool

// Main is the first thing that main does. It calls main again, as a task, and
// reports whether it did: if not, the caller is that task.
func Main(main func()) bool {
	if mainStarted.Swap(true) {
		return false
	}
	if why := outsider.Load(); staged && why != nil {
		fmt.Fprintf(os.Stderr, "gmp: uncontrolled: %s, so the program runs under random delays, and not as --seed says\n", *why)
		delays.Store(int64(delayBudget))
	} else if staged {
		stageMain(main)
	}
	switch {
	case mainLocked.Load(): // it must stay on the process's first thread
		main()
	default:
		returned := make(chan struct{})
		Go(func() {
			main()
			close(returned)
		})
		<-returned
	}
	endTrace()
	return true
}

func endTrace() {
	if stop := stopTrace.Load(); stop != nil {
		exitOn((*stop)())
	}
}

// OsExit is os.Exit.
func OsExit(code int) {
	if s := currentSchedule(); s != nil && runSeed != "" {
		seededExitCode = code
		s.run.Stop()
		sched.Enter(sched.OpBlock, nil)
	}
	endTrace()
	os.Exit(code)
}

// RuntimeLockOSThread is runtime.LockOSThread.
func RuntimeLockOSThread() {
	if runtime.LockOSThread(); !mainStarted.Load() && sched.Current() == nil {
		mainLocked.Store(true)
	}
}

// RuntimeGosched is runtime.Gosched.
func RuntimeGosched() { gmp.Yield() }

// RuntimeGOMAXPROCS is runtime.GOMAXPROCS.
func RuntimeGOMAXPROCS(n int) int {
	if n > 0 && !staged && os.Getenv("GMPMAXPROCS") == "" {
		exitOn(scheduler().SetProcs(min(n, sched.MaxProcs)))
	}
	return runtime.GOMAXPROCS(n)
}

// RuntimeNumGoroutine is runtime.NumGoroutine, for those that translated code has started.
func RuntimeNumGoroutine() int {
	if s := stage.Of(sched.Enter(sched.OpCheckpoint, nil)); s != nil {
		return liveActors(s)
	}
	stats := scheduler().Stats()
	n := int(stats.Spawned - stats.Completed)
	if !mainStarted.Load() || mainLocked.Load() {
		n++
	}
	return n
}

// Loop is the checkpoint in a loop. It inlines to a load and a branch.
func Loop() {
	if sched.Overdue.Load() {
		sched.Heed()
	}
}
