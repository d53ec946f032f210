package gmp

import (
	"context"
	"math"
	"sync"

	"github.com/gmp/gmp/internal/sched"
)

// An RWMutex is a [sync.RWMutex] whose waits park the task and not its machine.
// As there, a waiting writer keeps new readers out, so a reader must not lock it
// again. The zero value is unlocked.
type RWMutex struct {
	permits permits // a reader takes one, and a writer all
}

const allPermits = math.MaxInt64

// Lock locks rw for writing.
func (rw *RWMutex) Lock() { rw.LockContext(context.Background()) }

// LockContext is Lock, unless ctx is done first.
func (rw *RWMutex) LockContext(ctx context.Context) error {
	return rw.permits.acquire(ctx, sched.OpLock, allPermits, allPermits)
}

// TryLock locks rw for writing if that needs no wait, and reports whether it did.
func (rw *RWMutex) TryLock() bool { return rw.permits.tryAcquire(sched.OpLock, allPermits, allPermits) }

// Unlock undoes Lock. It panics if rw is not locked for writing.
func (rw *RWMutex) Unlock() {
	if !rw.permits.release(sched.OpUnlock, allPermits, allPermits, allPermits) {
		panic("gmp: Unlock of unlocked RWMutex")
	}
}

// RLock locks rw for reading.
func (rw *RWMutex) RLock() { rw.RLockContext(context.Background()) }

// RLockContext is RLock, unless ctx is done first.
func (rw *RWMutex) RLockContext(ctx context.Context) error {
	return rw.permits.acquire(ctx, sched.OpRLock, 1, allPermits)
}

// TryRLock locks rw for reading if that needs no wait, and reports whether it did.
func (rw *RWMutex) TryRLock() bool { return rw.permits.tryAcquire(sched.OpRLock, 1, allPermits) }

// RUnlock undoes one RLock. It panics if rw is not locked for reading.
func (rw *RWMutex) RUnlock() {
	if !rw.permits.release(sched.OpRUnlock, 1, allPermits-1, allPermits) {
		panic("gmp: RUnlock of unlocked RWMutex")
	}
}

// RLocker returns a Locker that calls RLock and RUnlock.
func (rw *RWMutex) RLocker() sync.Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }
