package modelcheck

import (
	"fmt"
	"path"
	"runtime"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sim/explore"
)

// A run is one schedule of a scenario. It belongs to the current thread.
type run struct {
	strategy explore.Strategy
	shared   *contention
	schedule explore.Schedule // of the race
	racing   bool
	settling bool // the scenario's thread goes on when no other can

	main, current *thread
	threads       []*thread // by ID
	ready         []*thread // outside the race, first come first served
	blocked       []*thread
	selectors     []*selector
	live          int
	operations    int
	numbered      int // variables; see contention
	buffer        []store
	onPause       func()
	clock         func() int64

	done      chan struct{}
	outcome   string
	failure   string
	narrating bool
	story     []string
}

type thread struct {
	explore.Thread
	resume  chan struct{}
	mustEnd bool
	fresh   bool // it has done nothing since it was picked, so it needs no point yet

	waitsFor string
	canGoOn  func() bool
	spin     *loop
}

// active is nil outside Check.
var active *run

// maxOperations is far more than a scenario can afford, so it means a livelock.
const maxOperations = 100_000

func (r *run) play(scenario func() string) {
	active, r.done = r, make(chan struct{})
	r.main = r.start(func() {
		if r.outcome = scenario(); r.live > 1 {
			Failf("%d threads outlive the scenario", r.live-1)
		}
	})
	r.handOver(r.pick())
	<-r.done
	active = nil
}

func (r *run) start(f func()) *thread {
	t := &thread{Thread: explore.Thread{ID: len(r.threads)}, resume: make(chan struct{}, 1), fresh: true}
	r.threads = append(r.threads, t)
	r.live++
	r.makeReady(t)
	go func() {
		defer func() {
			if v := recover(); v != nil {
				Failf("panic: %v", v)
			}
		}()
		<-t.resume
		f()
		r.end(t)
	}()
	return t
}

func (r *run) end(t *thread) {
	r.beforeDrain()
	r.narrate(t, "ends")
	if r.live--; t == r.main {
		close(r.done)
	} else {
		r.handOver(r.pick())
	}
}

func (r *run) makeReady(t *thread) {
	if r.racing {
		r.schedule.Ready(&t.Thread)
	} else {
		r.ready = append(r.ready, t)
	}
}

func (r *run) unblock() {
	r.blocked = slices.DeleteFunc(r.blocked, func(t *thread) bool {
		if !t.canGoOn() {
			return false
		}
		r.makeReady(t)
		return true
	})
}

// pick returns the thread to take the next step.
func (r *run) pick() (t *thread) {
	switch r.unblock(); {
	case r.racing && r.schedule.Runnable() > 0:
		return r.threads[r.schedule.Next().ID]
	case len(r.ready) > 0:
		t, r.ready = r.ready[0], r.ready[1:]
		return t
	case !r.settling:
		Failf("the scenario waits for ever for %s", r.main.waitsFor)
	}
	r.racing, r.settling = false, false
	return r.main
}

// handOver is the caller's last use of r, until it is resumed.
func (r *run) handOver(to *thread) {
	r.fence()
	r.current = to
	to.resume <- struct{}{}
}

// point comes before an operation that other threads may notice.
func (r *run) point() {
	t := r.current
	if !r.racing || t.fresh {
		t.fresh = false
		return
	}
	r.makeReady(t)
	if next := r.pick(); next != t {
		held := r.holdBack()
		if len(held) == 0 {
			r.narrate(t, "is preempted")
		} else {
			r.narrate(t, "is preempted, with stores still buffered,")
		}
		r.handOver(next)
		<-t.resume
		land(held)
	}
}

func (r *run) await(what string, done func() bool) {
	r.beforeDrain()
	for t := r.current; !done(); {
		t.waitsFor, t.canGoOn = what, done
		r.blocked = append(r.blocked, t)
		r.leave(t, "waits")
	}
}

// leave lets others run until t, which is not ready, is picked.
func (r *run) leave(t *thread, why string) {
	r.narrate(t, why)
	t.fresh = false
	r.handOver(r.pick())
	<-t.resume
}

// narrate notes where t, the caller, has got to.
func (r *run) narrate(t *thread, what string) {
	if !r.narrating || t == r.main || !r.racing {
		return
	}
	const shown = 4
	var calls []string
	pcs := make([]uintptr, 32)
	frames := runtime.CallersFrames(pcs[:runtime.Callers(0, pcs)])
	for more := true; more && len(calls) < shown; {
		var f runtime.Frame
		f, more = frames.Next()
		folder, file := path.Base(path.Dir(f.File)), path.Base(f.File)
		if strings.HasSuffix(file, "_test.go") || folder != "modelcheck" && folder != "atomics" && folder != "runtime" {
			calls = append(calls, fmt.Sprintf("%s:%d", file, f.Line))
		}
	}
	if len(calls) > 0 {
		what += " at " + strings.Join(calls, " < ")
	}
	r.story = append(r.story, fmt.Sprintf("\tthread %d %s", t.ID, what))
}
