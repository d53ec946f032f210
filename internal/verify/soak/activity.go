package soak

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"runtime"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// An activity is a small concurrent program that posts what it does to a ledger.
// It is called on a task, and must be able to finish whatever else is running.
type activity struct {
	name string
	run  func(*agent)
}

var activities = []activity{
	{"stream", func(a *agent) { a.stream((*pipe).Send) }},
	{"pipeline", (*agent).pipeline},
	{"select", (*agent).crossedSelects},
	{"cancel", (*agent).cancelledTransfers},
	{"mutex", (*agent).mutex},
	{"rwmutex", (*agent).rwMutex},
	{"semaphore", (*agent).semaphore},
	{"cond", (*agent).cond},
	{"timers", (*agent).timers},
	{"tree", (*agent).tree},
	{"fork-join", (*agent).forkJoin},
	{"scope", (*agent).scope},
	{"jobs", (*agent).jobs},
	{"tenants", (*agent).tenants},
	{"dropped key", (*agent).droppedKey},
	{"debt", (*agent).debt},
	{"preemption", (*agent).preemption},
	{"shared locks", (*agent).sharedLocks},
	{"meters", (*agent).meters},
	{"producers", (*agent).producers},
	{"exits", (*agent).exits},
	{"blocking", (*agent).blocking},
	{"sockets", (*agent).echo},
}

// An agent is one task's or goroutine's part in an activity. Others may use it
// too, but for its random numbers: for those they need a fork.
type agent struct {
	*round
	rand   *rand.Rand
	name   string
	ledger *ledger

	// An awkward activity involves locked threads and ordinary goroutines.
	awkward bool
	// homes, if set, are the groups in which it starts tasks.
	homes []*gmp.Group
}

func (a *agent) fork() *agent {
	child := *a
	child.rand = rand.New(rand.NewPCG(a.rand.Uint64(), a.rand.Uint64()))
	return &child
}

// work performs activities until the round is over, and at least one.
func (a *agent) work() {
	for again := true; again; again = !a.over.Load() {
		// A fork, so that what comes next does not depend on how this one interleaves.
		i, next := pick(a.rand, a.menu...), a.fork()
		next.name, next.ledger = a.mix[i].name, &a.ledgers[i]
		gmp.SetName(next.name)
		run := func() { a.mix[i].run(next) }
		next.awkward = a.oneIn(8)
		switch {
		case a.oneIn(40):
			gmp.NoYield(run)
		case next.awkward && a.oneIn(4):
			runtime.LockOSThread()
			run()
			runtime.UnlockOSThread()
		default:
			run()
		}
		a.progress.Add(1)
		gmp.Checkpoint()
	}
}

func (a *agent) failf(format string, args ...any) {
	a.fail(fmt.Errorf(a.name+": "+format, args...))
}

// check fails the round on an error, and reports whether there was none.
func (a *agent) check(err error) bool {
	if err != nil {
		a.failf("%w", err)
	}
	return err == nil
}

// checkUnlessClosed is check for what Shutdown may refuse.
func (a *agent) checkUnlessClosed(err error) bool {
	return !(a.over.Load() && errors.Is(err, gmp.ErrClosed)) && a.check(err)
}

func pick[T any](r *rand.Rand, from ...T) T { return from[r.IntN(len(from))] }

func (a *agent) oneIn(n int) bool { return a.rand.IntN(n) == 0 }

// size returns from 1 to most, or to less where switches are slow.
func (a *agent) size(most int) int {
	if a.awkward || race.Enabled || !a.reusesStacks() {
		most = min(most, 4+most/400)
	}
	return 1 + a.rand.IntN(most)
}

// moment returns a time about as long as the scheduler's own delays.
func (a *agent) moment() time.Duration { return time.Duration(a.rand.Int64N(1 << a.rand.IntN(19))) }

// counted counts a task in, and returns f made to count it out.
func (a *agent) counted(f func()) func() {
	id := a.rand.Uint64()
	a.ledger[tasks].in.add(id)
	return func() {
		a.ledger[tasks].out.add(id)
		f()
	}
}

// submit starts f as a job that must be accepted.
func (a *agent) submit(start func(func()) error, f func()) { a.check(start(a.counted(f))) }

// start runs f in wg: usually as a child, but now and then in another group or,
// if the activity is awkward, on a locked thread or as an ordinary goroutine.
func (a *agent) start(wg *gmp.WaitGroup, f func(*agent)) {
	child := a.fork()
	wg.Add(1)
	run := func() {
		defer wg.Done()
		f(child)
	}
	switch {
	case a.homes != nil:
		a.submit(pick(a.rand, a.homes...).Go, run)
	case a.awkward && a.oneIn(5):
		go run()
	case a.awkward && a.oneIn(5):
		gmp.Go(a.counted(func() {
			runtime.LockOSThread()
			defer runtime.UnlockOSThread()
			run()
		}))
	case a.oneIn(40):
		a.submit(pick(a.rand, a.groups...).Go, run)
	default:
		gmp.Go(a.counted(run))
	}
}

// together starts n of f, and waits for them.
func (a *agent) together(n int, f func(*agent)) {
	var wg gmp.WaitGroup
	for range n {
		a.start(&wg, f)
	}
	wg.Wait()
}

// maybeYield sometimes gives way, so that others find the caller in mid-step.
func (a *agent) maybeYield() {
	if a.oneIn(32) {
		gmp.Yield()
	}
}
