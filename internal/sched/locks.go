package sched

import (
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/race"
)

// A rank is a place in the lock order: locks are taken from first to last, and
// only stopTheWorld holds two of one rank. A timer heap's lock comes after all
// of these, and an Object's before them. Race builds check the order.
type rank uint8

const (
	rankRuntime rank = iota
	rankFair
	rankProcessor
	rankGlobalQueue
	rankStackPool
	rankTracer
)

// A lock is a spin lock with a rank.
type lock struct {
	spin atomics.SpinLock
	rank rank
}

func (l *lock) Lock() {
	if checked {
		l.rank.checkAcquire()
	}
	l.spin.Lock()
}

func (l *lock) Unlock() {
	l.spin.Unlock()
	if checked {
		l.rank.checkRelease()
	}
}

// A processorLock is a lock that the processor's owner can also hold with no atomic
// operation of its own; see shortcut.go.
type processorLock struct {
	lock
	ownerShortcut *atomics.Word
}

var noShortcut atomics.Word

func (l *processorLock) Lock() {
	if checked {
		l.rank.checkAcquire()
	}
	spun := l.spin.TryLock()
	if !spun || l.ownerShortcut.Load() != 0 {
		l.acquire(spun)
	}
}

func (l *processorLock) acquire(spun bool) {
	if !spun {
		l.spin.Lock()
	}
	for backoff := (atomics.Backoff{}); l.ownerShortcut.Load() != 0; {
		backoff.Wait()
	}
}

// A sharedLock is one that all processors use, so its cost is counted.
type sharedLock struct {
	lock
	use lockUse
}

type lockUse struct {
	taken  uint64
	waited int64
}

func (l *sharedLock) Lock() {
	if checked {
		l.rank.checkAcquire()
	}
	if !l.spin.TryLock() {
		start := realNow()
		l.spin.Lock()
		l.use.waited += realNow() - start
	}
	l.use.taken++
}

// stopTheWorld runs f with every processor locked. Tasks go on running, but
// none is queued, started or switched to.
func (rt *Runtime) stopTheWorld(f func()) {
	rt.mu.Lock() // keeps the list of processors still
	defer rt.mu.Unlock()
	for _, p := range rt.processors() {
		p.mu.acquire(false)
		defer p.mu.spin.Unlock()
	}
	f()
}

// An Object is the identity and the lock of something that tasks operate on: a
// channel, a mutex. A task must not park, or pass a scheduling point, with one locked.
type Object struct {
	atomics.SpinLock
	rank atomics.Uint64
}

var ranks atomics.Uint64

// Rank orders objects that are locked together. It is given out on first use,
// so that making a channel touches nothing shared.
func (o *Object) Rank() uint64 {
	if o.rank.Load() == 0 {
		race.Hide()
		o.rank.CompareAndSwap(0, ranks.Add(1))
		race.Show()
	}
	return o.rank.Load()
}
