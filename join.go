package gmp

import (
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/spare"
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
	returned := false
	defer func() {
		if !returned {
			f.finish(pool, recover())
		}
	}()
	a()
	if ticket != 0 && t.Reclaim(ticket) {
		f.pending = false
		b()
		returned = true
		pool.put(f)
		return
	}
	returned = true
	f.finish(pool, nil)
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
	f.run = func() { f.ending.watch(f.fn, f.end) }
	return f
}

func (f *fork) end() {
	if f.state.Swap(forkEnded) == forkAwaited {
		sched.Current().Ready(f.parent)
	}
}

// finish ends a Join the slow way. The parent's own panic, if any, comes first.
func (f *fork) finish(pool *forkPool, recovered any) {
	var other ending
	if f.pending {
		other = f.wait()
	}
	parent := f.parent
	pool.put(f)
	if parent.Release(); recovered != nil {
		panic(capture(recovered))
	}
	other.resume()
}

func (f *fork) wait() (e ending) {
	if t := f.parent; f.state.CompareAndSwap(forkRunning, forkAwaited) {
		t.Park(sched.OpJoin)()
		t.Resume()
	}
	f.state.Store(forkRunning)
	e, f.ending = f.ending, e
	return e
}

// For calls f(i) for each i from lo up to but not including hi, in parallel and
// in no set order, and returns when all have ended. It splits the range only when
// other processors have run out of work, so there is no grain size to choose; the
// calls must not wait for each other. A panic or Goexit continues in the caller
// as from [Join], and some calls are then not made.
func For(lo, hi int, f func(i int)) {
	mustHave(f != nil, "For")
	t := sched.Enter(sched.OpJoin, nil)
	if lo < hi {
		splitRange(t, lo, hi, f)
	}
}

func splitRange(t *sched.Task, lo, hi int, f func(int)) {
	mid := lo + int(uint(hi-lo)/2)
	Join(func() { runRange(t, lo, mid, f) }, func() { runRange(sched.Current(), mid, hi, f) })
}

func runRange(t *sched.Task, lo, hi int, f func(int)) {
	for ; lo < hi; lo++ {
		if lo+1 < hi && (t == nil || t.Alone()) {
			splitRange(t, lo, hi, f)
			return
		}
		if f(lo); t != nil {
			t.Point(sched.OpCheckpoint)
		}
	}
}
