package gmp

import (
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
type loop struct {
	f       func(int)
	workers atomics.Int32 // that have started
	offered atomics.Int32 // queued for any processor to start

	mu    atomics.SpinLock // comes before a span's
	spans []*span          // all that are not empty, least recently split first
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
		} else if l.needsWorker(t) {
			l.offered.Add(1)
			own, lo, hi := own, lo, hi // or the closure would move the loop's to the heap
			Join(func() { l.work(t, own, lo, hi) }, l.help)
			break
		}
	}
	returned = true
}

// needsWorker is asked before calls that may be slow. One worker is on offer until each
// processor has its own. Calls may park, so one is after that too, if t's processor would have
// nothing else to turn to.
func (l *loop) needsWorker(t *sched.Task) bool {
	return l.offered.Load() == 0 && (int(l.workers.Load()) < t.Procs() || t.Alone())
}

func (l *loop) help() {
	l.workers.Add(1)
	l.offered.Add(-1)
	l.work(sched.Current(), l.steal(), 0, 0)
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
	stolen := new(span)
	l.mu.Lock()
	defer l.mu.Unlock()
	for len(l.spans) > 0 {
		victim := l.spans[0]
		l.spans = l.spans[1:]
		victim.mu.Lock()
		stolen.lo, stolen.hi = victim.lo+int(uint(victim.hi-victim.lo)/2), victim.hi
		victim.hi = stolen.lo
		victim.mu.Unlock()
		if stolen.lo < stolen.hi {
			l.spans = append(l.spans, victim, stolen)
			return stolen
		}
	}
	return nil
}

// abandon drops the calls that have not begun.
func (l *loop) abandon() {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, s := range l.spans {
		s.mu.Lock()
		s.hi = s.lo
		s.mu.Unlock()
	}
	l.spans = nil
}
