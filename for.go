package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// For calls f(i) for each i from lo up to but not including hi, in parallel and
// in no set order, and returns when all have ended. A processor that has run out of
// work takes over calls that another has not begun, even in the middle of a slow one,
// so there is no grain size to choose. (While calls are very brief, a processor
// reserves up to eight at a time.) The calls must not wait for each other. A panic or
// Goexit continues in the caller as from [Join], and some calls are then not made.
func For(lo, hi int, f func(i int)) {
	mustHave(f != nil, "For")
	sched.Enter(sched.OpJoin, nil)
	if lo < hi {
		forRange(lo, hi, f)
	}
}

func forRange(lo, hi int, f func(int)) {
	t := sched.Current()
	switch {
	case lo+1 == hi:
		f(lo)
	case t != nil:
		l, own := &loop{f: f}, &span{lo: lo, hi: hi}
		l.spans = append(l.spans, own)
		l.workers.Store(1)
		l.work(t, own, 0, 0)
	default: // an ordinary goroutine gives all but one call away
		mid := lo + int(uint(hi-lo)/2)
		Join(func() { forRange(lo, mid, f) }, func() { forRange(mid, hi, f) })
	}
}

// A loop is a call of For, shared by its workers. Each worker is a task that makes the
// calls of its own span from the front. When that is empty, it steals the back half of
// another's, which needs no help from the victim. It ends when all are empty.
//
// Any call may be slow or may park, so one more worker is always on offer.
type loop struct {
	f       func(int)
	workers atomics.Int32
	offered atomics.Bool

	mu       atomics.SpinLock // comes before a span's
	spans    []*span          // all that are not empty, least recently split first
	allBegun Chan[struct{}]   // closed as spans becomes nil
}

// A span is calls that have not begun.
type span struct {
	mu     atomics.SpinLock
	lo, hi int
	_      [40]byte // so that no other span shares its cache line
}

const (
	// Reserving calls costs an atomic operation, so a worker reserves up to maxBatch at
	// once. It earns each by making batchAfter brief calls.
	maxBatch   = 8
	batchAfter = 64
	// offerAgain is how often a worker that is not needed asks whether it is now.
	offerAgain = time.Millisecond
)

// work makes the calls from lo to hi, which it has reserved, and then all others that it can get.
func (l *loop) work(t *sched.Task, own *span, lo, hi int) {
	returned := false
	defer func() {
		if !returned {
			l.abandon()
		}
	}()
	for brief := 0; own != nil; {
		for i := lo; i < hi; i++ {
			l.f(i)
			t.Point(sched.OpCheckpoint)
		}
		if t.FineGrained() {
			brief = min(brief+1, (maxBatch-1)*batchAfter)
		} else {
			brief = 0
		}
		lo, hi = own.take(1 + brief/batchAfter)
		if lo == hi {
			own = l.steal()
			continue
		}
		offers := !l.offered.Load() && l.offered.CompareAndSwap(false, true)
		if offers {
			own, lo, hi := own, lo, hi // or the closure would move the loop's to the heap
			Join(func() { l.work(t, own, lo, hi) }, l.help)
			break
		}
	}
	returned = true
}

// help is the worker on offer. If each processor has one already, and this one has other
// tasks to run, then it was started by a preemption, and another call in progress would only
// take memory.
func (l *loop) help() {
	t := sched.Current()
	for int(l.workers.Load()) >= t.Procs() && !t.Alone() {
		if l.allBeginWithin(offerAgain) {
			return
		}
	}
	l.workers.Add(1)
	l.offered.Store(false)
	l.work(t, l.steal(), 0, 0)
}

func (l *loop) allBeginWithin(d time.Duration) bool {
	_, _, already := l.allBegun.TryRecv()
	return already || Select(l.allBegun.RecvCase(nil, nil), After(d).RecvCase(nil, nil)) == 0
}

// take removes up to n calls from the front of s.
func (s *span) take(n int) (lo, hi int) {
	s.mu.Lock()
	lo = s.lo
	hi = lo + int(min(uint(n), uint(s.hi-lo)))
	s.lo = hi
	s.mu.Unlock()
	return lo, hi
}

// steal returns a new span, or nil if every call has begun.
func (l *loop) steal() *span {
	l.mu.Lock()
	for len(l.spans) > 0 {
		victim := l.spans[0]
		l.spans = l.spans[1:]
		victim.mu.Lock()
		lo, hi := victim.lo+int(uint(victim.hi-victim.lo)/2), victim.hi
		victim.hi = lo
		victim.mu.Unlock()
		if lo < hi {
			stolen := &span{lo: lo, hi: hi}
			l.spans = append(l.spans, victim, stolen)
			l.mu.Unlock()
			return stolen
		}
	}
	l.endAndUnlock()
	return nil
}

// abandon drops the calls that have not begun.
func (l *loop) abandon() {
	l.mu.Lock()
	for _, s := range l.spans {
		s.mu.Lock()
		s.hi = s.lo
		s.mu.Unlock()
	}
	l.endAndUnlock()
}

func (l *loop) endAndUnlock() {
	first := l.spans != nil
	l.spans = nil
	l.mu.Unlock()
	if first {
		l.allBegun.Close()
	}
}
