package facade

import (
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched/race"
)

// Mutex is sync.Mutex.
type Mutex struct{ mutex gmp.Mutex }

// Lock is sync.Mutex.Lock.
func (m *Mutex) Lock() {
	jitter()
	m.mutex.Lock()
	race.Acquire(m)
}

// TryLock is sync.Mutex.TryLock.
func (m *Mutex) TryLock() bool { return acquired(m.mutex.TryLock(), m) }

// Unlock is sync.Mutex.Unlock.
func (m *Mutex) Unlock() {
	race.Release(m)
	m.mutex.Unlock()
}

// acquired follows an attempt on a lock.
func acquired[T any](ok bool, lock *T) bool {
	if ok {
		race.Acquire(lock)
	}
	return ok
}

// RWMutex is sync.RWMutex. It has no more methods than that, since a type that embeds
// it may get them elsewhere.
type RWMutex struct{ mutex gmp.RWMutex }

// readersOf is where they release, for the race detector: only a writer follows them.
func readersOf(rw *RWMutex) *byte { return (*byte)(unsafe.Add(unsafe.Pointer(rw), 8)) }

// Lock is sync.RWMutex.Lock.
func (rw *RWMutex) Lock() {
	jitter()
	rw.mutex.Lock()
	race.Acquire(rw)
	race.Acquire(readersOf(rw))
}

// RLock is sync.RWMutex.RLock.
func (rw *RWMutex) RLock() {
	jitter()
	rw.mutex.RLock()
	race.Acquire(rw)
}

// TryLock is sync.RWMutex.TryLock.
func (rw *RWMutex) TryLock() bool { return acquired(acquired(rw.mutex.TryLock(), rw), readersOf(rw)) }

// TryRLock is sync.RWMutex.TryRLock.
func (rw *RWMutex) TryRLock() bool { return acquired(rw.mutex.TryRLock(), rw) }

// Unlock is sync.RWMutex.Unlock.
func (rw *RWMutex) Unlock() {
	race.Release(rw)
	rw.mutex.Unlock()
}

// RUnlock is sync.RWMutex.RUnlock.
func (rw *RWMutex) RUnlock() {
	race.Release(readersOf(rw))
	rw.mutex.RUnlock()
}

// RLocker is sync.RWMutex.RLocker.
func (rw *RWMutex) RLocker() sync.Locker { return (*readLocker)(rw) }

type readLocker RWMutex

func (r *readLocker) Lock()   { (*RWMutex)(r).RLock() }
func (r *readLocker) Unlock() { (*RWMutex)(r).RUnlock() }

// Cond is sync.Cond.
type Cond = gmp.Cond

// SyncNewCond is sync.NewCond.
func SyncNewCond(l sync.Locker) *Cond { return gmp.NewCond(l) }

// Once is sync.Once.
type Once struct{ once gmp.Once }

// Do is sync.Once.Do, which looks at f only if it calls it.
func (o *Once) Do(f func()) {
	if race.Enabled {
		defer race.Acquire(o)
	}
	o.once.Do(func() {
		if staged {
			defer orderMapWrites()
			defer race.Release(o)
		}
		f()
	})
}

// WaitGroup is sync.WaitGroup.
type WaitGroup struct {
	group gmp.WaitGroup
	// These are kept only in a test, to notice the misuse that Go does if it is lucky.
	counter, waiters int32
}

// Add is sync.WaitGroup.Add.
func (wg *WaitGroup) Add(delta int) {
	if delta < 0 {
		race.Release(wg)
	}
	if wg.group.Add(delta); Worker != nil && atomic.AddInt32(&wg.counter, int32(delta)) == int32(delta) && delta > 0 {
		race.Read(&wg.waiters) // the first Add must come before Wait
	}
}

// Done is sync.WaitGroup.Done.
func (wg *WaitGroup) Done() { wg.Add(-1) }

// Wait is sync.WaitGroup.Wait.
func (wg *WaitGroup) Wait() {
	if Worker != nil && Worker.OnStage() {
		wg.waitOnStage()
	} else {
		wg.group.Wait()
	}
	race.Acquire(wg)
}

func (wg *WaitGroup) waitOnStage() {
	self := stageState.stage.Current()
	before, first := self.Steps, wg.waiters == 0
	wg.waiters++
	wg.group.Wait()
	if wg.waiters--; self.Steps == before+1 { // it did not have to wait
		return
	}
	if first {
		race.Write(&wg.waiters)
	}
	if atomic.LoadInt32(&wg.counter) != 0 {
		panic("sync: WaitGroup is reused before previous Wait has returned")
	}
}

// Go is sync.WaitGroup.Go.
func (wg *WaitGroup) Go(f func()) { wg.goIn(nil, f) }

// GmpGoFrom is wg.Go in the package with this import path.
func (wg *WaitGroup) GmpGoFrom(pkg string) func(func()) {
	return func(f func()) { wg.goIn(groupFor(pkg), f) }
}

func (wg *WaitGroup) goIn(g *gmp.Group, f func()) {
	wg.Add(1)
	goIn(g, func() {
		defer func() {
			if v := recover(); v != nil {
				panic(v) // and Wait does not return, so the program cannot end as if all were well
			}
			wg.Done()
		}()
		f()
	})
}

// SyncOnceFunc is sync.OnceFunc. Ours only keeps callers from waiting in the native one.
func SyncOnceFunc(f func()) func() {
	var first Once
	native := sync.OnceFunc(f)
	return func() {
		first.Do(native)
		native()
	}
}

// SyncOnceValue is sync.OnceValue.
func SyncOnceValue[T any](f func() T) func() T {
	var v T
	once := SyncOnceFunc(func() { v = f() })
	return func() T {
		once()
		return v
	}
}

// SyncOnceValues is sync.OnceValues.
func SyncOnceValues[T1, T2 any](f func() (T1, T2)) func() (T1, T2) {
	var v1 T1
	var v2 T2
	once := SyncOnceFunc(func() { v1, v2 = f() })
	return func() (T1, T2) {
		once()
		return v1, v2
	}
}
