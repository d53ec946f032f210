package gmp

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/unwind"
)

// Join calls a and b and returns when both have ended. They run in parallel if a
// processor is free or one of them blocks; otherwise Join costs little more than
// two calls. If either panics or calls Goexit, that continues in the caller once
// both have ended, a panic as a [*PanicError]. A panic beats a Goexit, and a's
// panic beats b's.
func Join(a, b func()) {
	mustHave(a != nil && b != nil, "Join")
	t := sched.Enter(sched.OpJoin, nil).OrGuest()
	pool := spare.Of[forkPool](&t.Spares)
	f := pool.get(t)
	f.fn, f.pending = b, true
	var ticket sched.Ticket
	if t.Group() != nil {
		ticket = t.Spawn(f.run)
	} else {
		goFromOutside(f.run)
	}
	// A panic that is raised again from the deferred call that recovered it leaves the old
	// frames on the stack, and unwinding past those at each of n Joins would take n² steps.
	// By the next deferred call, they are gone.
	var left ending
	returned := false
	defer func() {
		if left.Panicked != nil {
			panic(left.Panicked)
		}
	}()
	defer func() {
		if returned {
			return
		}
		v := recover()
		left = f.finish(pool)
		if v != nil {
			left.Panicked = unwind.Capture[PanicError](v)
		}
	}()
	a()
	if ticket != 0 && t.TakeBack(ticket) {
		f.pending = false
		b()
		returned = true
		pool.put(f)
		return
	}
	returned = true
	f.finish(pool).Resume()
}

// A fork is the second function of a Join, offered to other processors.
type fork struct {
	fn      func()
	run     func() // bound once, so that offering it allocates nothing
	parent  *sched.Task
	pending bool // fn is not the parent's to call
	state   atomics.Int32
	ending  ending
	next    *fork
}

const (
	forkRunning = iota
	forkAwaited
	forkEnded
)

// A forkPool is a task's unused forks.
type forkPool struct{ first *fork }

func (p *forkPool) get(parent *sched.Task) *fork {
	f := p.first
	if f == nil {
		return newFork(parent)
	}
	p.first = f.next
	return f
}

func (p *forkPool) put(f *fork) { f.fn, f.next, p.first = nil, p.first, f }

func newFork(parent *sched.Task) *fork {
	f := &fork{parent: parent}
	f.run = func() { f.ending.Watch(f.fn, f.end) }
	return f
}

func (f *fork) end() {
	if f.state.Swap(forkEnded) == forkAwaited {
		sched.Current().Ready(f.parent)
	}
}

// finish ends a Join the slow way, and returns how fn ended if another task called it.
func (f *fork) finish(pool *forkPool) (other ending) {
	if f.pending {
		other = f.wait()
	}
	parent := f.parent
	pool.put(f)
	parent.Release()
	return other
}

func (f *fork) wait() (e ending) {
	if t := f.parent; f.state.CompareAndSwap(forkRunning, forkAwaited) {
		t.WillPark()
		t.Park(sched.OpJoin)()
		t.Resume()
	}
	f.state.Store(forkRunning)
	e, f.ending = f.ending, e
	return e
}
