package trial

import (
	"cmp"
	"fmt"
	"runtime"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Explore calls body, as a task, once for each schedule, until one goes wrong. It
// always returns, if need be by leaving a task behind.
func Explore(o Options, body func(*Run)) Report {
	if o.Schedules == 0 && o.For == 0 {
		o.Schedules = DefaultSchedules
	}
	o.MaxSteps, o.Watchdog = cmp.Or(o.MaxSteps, defaultMaxSteps), cmp.Or(o.Watchdog, defaultWatchdog)
	if _, err := engine.Choose(); err != nil {
		return Report{Verdict: Uncontrolled, Detail: err.Error()}
	}
	samples := time.NewTicker(max(o.Watchdog/samplesPerWatchdog, time.Microsecond))
	defer samples.Stop()
	r, jammed := supervise(o, body, o.Once, samples.C)
	if jammed { // a task has ended locked to its thread, which a coroutine cannot survive
		r, _ = supervise(o, body, true, samples.C)
	}
	return r
}

const (
	samplesPerWatchdog = 50
	computeAllowance   = 10
)

func supervise(o Options, body func(*Run), ownGoroutines bool, samples <-chan time.Time) (r Report, jammed bool) {
	d := &director{Options: o, body: body}
	opened, done := make(chan struct{}), make(chan Report, 1)
	go func() {
		d.open(ownGoroutines)
		close(opened)
		r := d.search()
		if !o.Once {
			d.stage.Close()
		}
		done <- r
	}()
	<-opened
	var dog watchdog
	for {
		select {
		case r := <-done:
			return r, false
		case <-d.stage.Jammed():
			return r, true
		case <-samples:
			pulse := d.stage.Pulse()
			if problem := dog.sample(pulse); problem != "" {
				d.abandoned.Store(true)
				r.Verdict, r.Schedules = Uncontrolled, int(d.tried.Load())+1
				r.Detail = fmt.Sprintf("task %d %s\n\n%s", pulse.Actor, problem, stackOf(pulse.Goroutine()))
				_, _, _, r.Logs = d.latest.Load().end()
				return r, false
			}
		}
	}
}

// A watchdog counts samples and not seconds, so a process that is starved or
// stopped in a debugger is not taken for stuck.
type watchdog struct {
	steps   uint64
	still   int // samples in a row that have found the same step
	blocked int // those of them that found it blocked
	waiting int // samples that found a task in an ordinary Go wait, less those that did not
}

func (w *watchdog) sample(p sched.Pulse) (problem string) {
	if p.Steps != w.steps || p.Actor == 0 {
		w.steps, w.still, w.blocked = p.Steps, 0, 0
	}
	w.still++
	w.waiting = max(w.waiting-1, 0)
	switch {
	case p.Actor == 0:
	case p.Status == engine.Waiting:
		w.waiting += 2
	case p.Status == engine.Syscall:
		w.blocked++
	case p.Status == engine.Unknown && w.still > 1 && isWaiting(stackOf(p.Goroutine())):
		w.waiting += 2
	}
	switch {
	case w.waiting > samplesPerWatchdog:
		return "is blocked in something that is not gmp's, such as a native channel or lock, time.Sleep or the network"
	case w.blocked > samplesPerWatchdog:
		return "is blocked in a system call"
	case w.still > computeAllowance*samplesPerWatchdog:
		return "runs on and on without a scheduling point; a loop that waits for another task must call Yield"
	}
	return ""
}

// stackOf returns a goroutine's part of a stack dump.
func stackOf(goroutine uint64) string {
	dump := make([]byte, 8<<20)
	dump = dump[:runtime.Stack(dump, true)]
	for stack := range strings.SplitSeq(string(dump), "\n\n") {
		if strings.HasPrefix(stack, fmt.Sprint("goroutine ", goroutine, " ")) {
			return userStack(stack)
		}
	}
	return ""
}

func isWaiting(stack string) bool {
	header, _, _ := strings.Cut(stack, "\n")
	for _, reason := range []string{"[chan ", "[select", "[sleep", "[sync.", "[semacquire", "[IO wait"} {
		if strings.Contains(header, reason) {
			return true
		}
	}
	return false
}

func isInSystemCall(stack string) bool {
	header, _, _ := strings.Cut(stack, "\n")
	return strings.Contains(header, "[syscall")
}

// userStack leaves gmp's own frames out of a stack trace.
func userStack(stack string) string {
	lines := strings.Split(strings.TrimSpace(stack), "\n")
	kept := lines[:1]
	for i := 1; i+1 < len(lines); i += 2 {
		function := strings.TrimPrefix(lines[i], "created by ")
		if !trace.IsLibrary(function) && !strings.HasPrefix(function, "runtime/debug.") {
			kept = append(kept, lines[i], lines[i+1])
		}
	}
	return strings.Join(kept, "\n")
}
