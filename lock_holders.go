package gmp

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// What the locks tell the scheduler, so that it can lend a waiter's weight to a holder.

// A lockWatch is started while its lock has waiters. Its methods need the lock's object.
type lockWatch struct{ watch *sched.LockWatch }

// start follows the queueing of a waiter.
func (w *lockWatch) start(l sched.Lock, waiter, holder *sched.Task) {
	t := waiter
	if holder.HasGroups() {
		t = holder
	}
	if t.HasGroups() && !w.watch.Started() {
		if w.watch == nil {
			w.watch = new(sched.LockWatch)
		}
		w.watch.Start(t, l)
	}
}

// stopIf follows the removal of waiters.
func (w *lockWatch) stopIf(none bool) {
	if none && w.watch.Started() {
		w.watch.Stop()
	}
}

// A taskHint is written with no lock and no fence, so that locking stays one atomic operation.
// A reader may find a task that has since unlocked. It is empty while the lock is free, since
// programs compare values that hold locks.
type taskHint struct{ task *sched.Task }

//go:norace
func (h *taskHint) set(t *sched.Task) {
	if t.HasGroups() {
		h.task = t
	}
}

//go:norace
func (h *taskHint) clear() {
	if h.task != nil {
		h.task = nil
	}
}

//go:norace
func (h *taskHint) get() *sched.Task { return h.task }

// holderHints are the tasks that hold permits, oldest first, or some of them.
type holderHints []*sched.Task

// maxHolderHints bounds the search in a release.
const maxHolderHints = 128

func (h *holderHints) add(t *sched.Task) {
	if t.HasGroups() && len(*h) < maxHolderHints {
		*h = append(*h, t)
	}
}

// remove allows for permits that t releases in another's name, or several at a time.
func (h *holderHints) remove(t *sched.Task, taken int64) {
	if len(*h) == 0 {
		return
	}
	if i := slices.Index(*h, t); i >= 0 {
		*h = slices.Delete(*h, i, i+1)
	}
	if excess := int64(len(*h)) - taken; excess > 0 {
		*h = slices.Delete(*h, 0, int(excess))
	}
}

func (h holderHints) any() *sched.Task {
	if len(h) == 0 {
		return nil
	}
	return h[0]
}

// These types keep Standoff out of the locks' own methods.
type (
	watchedMutex   Mutex
	watchedPermits permits
)

func (m *watchedMutex) Standoff(s *sched.Standoff) bool {
	return standoff(s, &m.object, &m.waiters, func() {
		if s.Holders = append(s.Holders, m.woken); m.state.Load() != unlocked {
			s.Holders = append(s.Holders, m.holder.get())
		}
	})
}

func (p *watchedPermits) Standoff(s *sched.Standoff) bool {
	return standoff(s, &p.object, &p.waiters, func() { s.Holders = append(s.Holders, p.holders...) })
}

func standoff[T any](s *sched.Standoff, object *sched.Object, waiters *wait.Queue[T], addHolders func()) (ok bool) {
	if !object.TryLock() {
		return false
	}
	defer object.Unlock()
	for w := waiters.First(); w != nil; w = w.Next() {
		s.Waiters = append(s.Waiters, w.Task)
	}
	addHolders()
	return true
}
