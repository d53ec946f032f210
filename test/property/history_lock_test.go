package property_test

import (
	"context"
	"math/rand/v2"
	"testing"

	"github.com/gmp/gmp"
)

// A lock is any of the locks, seen as permits: a writer takes them all.
type lock struct {
	permits int
	ways    []way
}

// A way is one means of taking n permits and giving them back.
type way struct {
	n       int
	take    func()
	try     func() bool
	until   func(context.Context) error // may be nil
	release func()
}

// permitsModel lets a try fail only if some permit is taken. It cannot ask for
// more, because waiters come first, and they have yet to return.
func permitsModel(permits int) model[int] {
	return func(taken int, c call) (bool, int) {
		switch {
		case c.method == "release":
			return taken >= c.n, taken - c.n
		case c.ok:
			return taken+c.n <= permits, taken + c.n
		}
		return c.method == "until" || taken > 0, taken
	}
}

func (w way) acquire(r *rand.Rand) call {
	switch n := r.IntN(3); {
	case n == 0:
		return call{"try", w.n, w.try()}
	case n == 1 && w.until != nil:
		var err error
		withEarlyCancel(r, func(ctx context.Context) { err = w.until(ctx) })
		return call{"until", w.n, err == nil}
	}
	w.take()
	return call{"take", w.n, true}
}

func lockSubject(newLock func() lock) subject {
	return func(r *rand.Rand) error {
		l, h := newLock(), new(history)
		clients(r, func(_ int, r *rand.Rand) {
			for range 4 {
				w := l.ways[r.IntN(len(l.ways))]
				if h.record(func() call { return w.acquire(r) }) {
					maybeYield(r)
					h.record(func() call { w.release(); return call{"release", w.n, true} })
				}
				maybeYield(r)
			}
		})
		// If a permit has leaked, this fails when the model has none taken.
		h.record(func() call { return call{"try", l.permits, l.ways[0].try()} })
		return permitsModel(l.permits).check(h)
	}
}

// In each of these, the first way takes every permit.

func newMutex() lock {
	var mu gmp.Mutex
	return lock{1, []way{{1, mu.Lock, mu.TryLock, nil, mu.Unlock}}}
}

func newRWMutex() lock {
	const readers = 100
	var rw gmp.RWMutex
	return lock{readers, []way{
		{readers, rw.Lock, rw.TryLock, rw.LockContext, rw.Unlock},
		{1, rw.RLock, rw.TryRLock, rw.RLockContext, rw.RUnlock},
	}}
}

func newSemaphore() lock { return semaphoreOf(3) }

// semaphoreOf claims to have three permits.
func semaphoreOf(actual int64) lock {
	s, l := gmp.NewSemaphore(actual), lock{permits: 3}
	for n := int64(l.permits); n > 0; n-- {
		until := func(ctx context.Context) error { return s.Acquire(ctx, n) }
		l.ways = append(l.ways, way{
			n:       int(n),
			take:    func() { until(context.Background()) },
			try:     func() bool { return s.TryAcquire(n) },
			until:   until,
			release: func() { s.Release(n) },
		})
	}
	return l
}

func TestMutexIsLinearizable(t *testing.T)     { checkLinearizable(t, lockSubject(newMutex)) }
func TestRWMutexIsLinearizable(t *testing.T)   { checkLinearizable(t, lockSubject(newRWMutex)) }
func TestSemaphoreIsLinearizable(t *testing.T) { checkLinearizable(t, lockSubject(newSemaphore)) }

func TestBrokenLocksAreCaught(t *testing.T) {
	for name, broken := range map[string]func() lock{
		"a mutex that tests and then sets": func() lock {
			held := false
			try := func() bool {
				if held {
					return false
				}
				gmp.Checkpoint()
				held = true
				return true
			}
			take := func() {
				for !try() {
					gmp.Yield()
				}
			}
			return lock{1, []way{{1, take, try, nil, func() { held = false }}}}
		},
		"a writer that ignores readers": func() lock {
			l := newRWMutex()
			l.ways[1] = newRWMutex().ways[1]
			return l
		},
		"a semaphore with a permit too many": func() lock { return semaphoreOf(4) },
	} {
		t.Run(name, func(t *testing.T) { checkCaught(t, lockSubject(broken)) })
	}
}
