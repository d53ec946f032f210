package parallel

import (
	"cmp"
	"context"
	"slices"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// A batch makes calls from index lo onwards, for as long as it has made fewer than quota
// says, and folds them into acc. It returns how many succeeded.
type batch[R any] func(acc R, lo int, quota *sched.Quota) (R, int32, error)

// A loop is a range, shared by its workers. Each has a span, and makes its calls from the front, a
// batch at a time: one call at first, and then as many as take a beat. A worker whose span is empty
// steals the back of the longest, which needs no help from the victim. While there are fewer workers
// than processors, one more is on offer.
type loop[R any] struct {
	ctx      context.Context
	batch    batch[R]
	identity R
	folds    bool // the spans' results are wanted
	searches bool // the lowest index that fails is wanted, so workers keep close to the front
	width    int32
	offered  atomics.Bool

	mu      atomics.SpinLock // comes before a span's, and guards changes to the rest
	workers atomics.Int32    // that have not left, with the one on offer
	spans   []*span
	parts   []part[R]
	err     error
	failure int // the index that returned err
}

// A span is calls that have not begun.
type span struct {
	mu     atomics.SpinLock
	quota  sched.Quota
	lo, hi int
	size   int  // of its latest batch
	cut    bool // the loop has failed before lo, so nothing may be given back
	_      [24]byte
}

// A part is the result of consecutive calls.
type part[R any] struct {
	lo  int
	acc R
}

func (s *span) len() uint { return uint(s.hi - s.lo) }

func (l *loop[R]) run(lo, hi int) error {
	t := sched.Enter(sched.OpJoin, nil)
	if err := l.ctx.Err(); err != nil || lo >= hi {
		return err
	}
	if t != nil {
		l.begin(t, lo, hi)
	} else {
		inTask(func(t *sched.Task) { l.begin(t, lo, hi) })
	}
	return l.err
}

func (l *loop[R]) begin(t *sched.Task, lo, hi int) {
	own := &span{lo: lo, hi: hi}
	l.spans, l.width = append(l.spans, own), int32(width(t))
	l.workers.Store(1)
	wrapPanic(func() { l.work(t, own, part[R]{lo, l.identity}) })
}

// work makes the calls in own, of which those before its front are in p, and then all that it can steal.
func (l *loop[R]) work(t *sched.Task, own *span, p part[R]) {
	returned := false
	defer func() {
		if !returned {
			l.abandon()
		}
	}()
	if t != nil {
		defer t.SwapQuota(t.SwapQuota(&own.quota))
	}
	for size, began := 1, t.Now(); ; {
		if l.shortHanded() && own.left() > 1 && l.offer() {
			p := p // or the closure would move the loop's to the heap
			gmp.Join(func() { l.work(t, own, p) }, l.help)
			break
		}
		lo, n := own.take(size)
		if n == 0 {
			if l.finish(p); !l.steal(own, &p.lo) {
				break
			}
			p.acc, size = l.identity, max(size/4, 1)
			continue
		}
		acc, done, err := l.batch(p.acc, lo, &own.quota)
		if p.acc = acc; err == nil && (int(done) < n || !own.empty()) {
			err = l.ctx.Err()
		}
		if err != nil {
			l.fail(lo+int(done), err)
		} else if int(done) < n {
			own.giveBack(lo + int(done))
		}
		size, began = l.nextSize(t, own, int(done), began)
	}
	returned = true
}

// nextSize passes a scheduling point, and returns the size and start of the next batch.
func (l *loop[R]) nextSize(t *sched.Task, own *span, done int, began int64) (size int, now int64) {
	const exploredBatches = 16
	now = t.Now()
	if size = resize(done, now-began); t != nil {
		t.Point(sched.OpCheckpoint)
	}
	if t.Director() != nil {
		size = resize(int(min(own.left()/exploredBatches, 1<<20)), beat)
	}
	return size, now
}

func (l *loop[R]) shortHanded() bool { return l.workers.Load() < l.width && !l.offered.Load() }

// offer reports whether the caller is the one to offer a worker.
func (l *loop[R]) offer() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	won := l.shortHanded()
	if won {
		l.offered.Store(true)
		l.workers.Add(1)
	}
	return won
}

// help is the worker on offer. If it finds calls, there may be more for another.
func (l *loop[R]) help() {
	l.offered.Store(false)
	own, p := new(span), part[R]{acc: l.identity}
	if !l.steal(own, &p.lo) {
		return
	}
	work := func() { l.work(sched.Current(), own, p) }
	if l.shortHanded() && l.offer() {
		gmp.Join(work, l.help)
	} else {
		work()
	}
}

func (s *span) left() uint {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.len()
}

func (s *span) empty() bool { return s.left() == 0 }

// take removes up to size calls from the front of s, and sets the quota for them.
func (s *span) take(size int) (lo, n int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	lo, n = s.lo, int(min(uint(size), s.len()))
	s.lo, s.size = lo+n, size
	s.quota.Publish(int32(n))
	return lo, n
}

// giveBack is for a batch that was cut short, because its calls had become slow.
func (s *span) giveBack(from int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.cut {
		s.lo = from
	}
}

// steal fills own, which is empty, and sets *from to its front. If there is nothing to steal, its
// worker leaves. It may go on to wait for those that it offered, but another can now take its place.
func (l *loop[R]) steal(own *span, from *int) (stolen bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spans = slices.DeleteFunc(l.spans, func(s *span) bool { return s == own })
	for len(l.spans) > 0 {
		victim := slices.MaxFunc(l.spans, func(a, b *span) int { return cmp.Compare(a.left(), b.left()) })
		if victim.empty() {
			break
		}
		victim.mu.Lock()
		kept := victim.len() / 2
		if l.searches {
			kept = min(kept, uint(victim.size))
		}
		lo, hi := victim.lo+int(kept), victim.hi
		victim.hi = lo
		victim.mu.Unlock()
		if lo < hi {
			own.lo, own.hi, own.cut, *from = lo, hi, false, lo
			l.spans = append(l.spans, own)
			return true
		}
	}
	l.workers.Add(-1)
	return false
}

func (l *loop[R]) finish(p part[R]) {
	if l.folds {
		l.mu.Lock()
		defer l.mu.Unlock()
		l.parts = append(l.parts, p)
	}
}

// fail drops the calls that no longer matter: all that have not begun or, in a search, those after index.
func (l *loop[R]) fail(index int, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.err == nil || l.searches && index < l.failure {
		l.err, l.failure = err, index
	}
	for _, s := range l.spans {
		s.mu.Lock()
		if !l.searches || s.hi > l.failure {
			s.hi, s.cut = s.lo, true
		}
		s.mu.Unlock()
	}
}

func (l *loop[R]) abandon() {
	l.mu.Lock()
	l.searches = false
	l.mu.Unlock()
	l.fail(0, context.Canceled) // nobody sees it: the panic or Goexit goes on
}
