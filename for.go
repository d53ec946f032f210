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
	case t != nil:
		l, own := &loop{f: f}, &span{lo: lo, hi: hi}
		l.spans = append(l.spans, own)
		l.workers.Store(1)
		l.work(t, own)
	case lo+1 == hi:
		f(lo)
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
	workers atomics.Int32 // started, or offered to other processors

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

func (l *loop) work(t *sched.Task, own *span) {
	returned := false
	defer func() {
		if !returned {
			l.abandon()
		}
	}()
	for brief := 0; own != nil; {
		lo, hi, more := own.take(1 + brief/batchAfter)
		if lo == hi {
			own = l.steal()
			continue
		}
		// One worker for each processor keeps them all busy, unless calls park. So there
		// is also one for any processor that has nothing else to turn to.
		if more && (t.Alone() || int(l.workers.Load()) < t.Procs()) {
			l.workers.Add(1)
			Join(func() {
				l.call(t, lo, hi)
				l.work(t, own)
			}, l.help)
			break
		}
		l.call(t, lo, hi)
		if t.FineGrained() {
			brief = min(brief+1, (maxBatch-1)*batchAfter)
		} else {
			brief = 0
		}
	}
	returned = true
}

func (l *loop) call(t *sched.Task, lo, hi int) {
	for i := lo; i < hi; i++ {
		l.f(i)
		t.Point(sched.OpCheckpoint)
	}
}

func (l *loop) help() { l.work(sched.Current(), l.steal()) }

// take removes up to n calls from the front of s, and reports whether any are left.
func (s *span) take(n int) (lo, hi int, more bool) {
	s.mu.Lock()
	lo = s.lo
	s.lo += int(min(uint(n), uint(s.hi-s.lo)))
	hi, more = s.lo, s.lo < s.hi
	s.mu.Unlock()
	return lo, hi, more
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
