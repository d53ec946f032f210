package facade

import (
	"sync"

	"github.com/gmp/gmp"
)

// Mutex is sync.Mutex.
type Mutex struct{ mutex gmp.Mutex }

// Lock is sync.Mutex.Lock.
func (m *Mutex) Lock() {
	jitter()
	m.mutex.Lock()
}

// TryLock is sync.Mutex.TryLock.
func (m *Mutex) TryLock() bool { return m.mutex.TryLock() }

// Unlock is sync.Mutex.Unlock.
func (m *Mutex) Unlock() { m.mutex.Unlock() }

// RWMutex is sync.RWMutex. It has no more methods than that, since a type that embeds
// it may get them elsewhere.
type RWMutex struct{ mutex gmp.RWMutex }

// Lock is sync.RWMutex.Lock.
func (rw *RWMutex) Lock() {
	jitter()
	rw.mutex.Lock()
}

// RLock is sync.RWMutex.RLock.
func (rw *RWMutex) RLock() {
	jitter()
	rw.mutex.RLock()
}

// TryLock is sync.RWMutex.TryLock.
func (rw *RWMutex) TryLock() bool { return rw.mutex.TryLock() }

// TryRLock is sync.RWMutex.TryRLock.
func (rw *RWMutex) TryRLock() bool { return rw.mutex.TryRLock() }

// Unlock is sync.RWMutex.Unlock.
func (rw *RWMutex) Unlock() { rw.mutex.Unlock() }

// RUnlock is sync.RWMutex.RUnlock.
func (rw *RWMutex) RUnlock() { rw.mutex.RUnlock() }

// RLocker is sync.RWMutex.RLocker.
func (rw *RWMutex) RLocker() sync.Locker { return rw.mutex.RLocker() }

// Cond is sync.Cond.
type Cond = gmp.Cond

// SyncNewCond is sync.NewCond.
func SyncNewCond(l sync.Locker) *Cond { return gmp.NewCond(l) }

// Once is sync.Once.
type Once struct{ once gmp.Once }

// Do is sync.Once.Do, which looks at f only if it calls it.
func (o *Once) Do(f func()) { o.once.Do(func() { f() }) }

// WaitGroup is sync.WaitGroup.
type WaitGroup struct{ group gmp.WaitGroup }

// Add is sync.WaitGroup.Add.
func (wg *WaitGroup) Add(delta int) { wg.group.Add(delta) }

// Done is sync.WaitGroup.Done.
func (wg *WaitGroup) Done() { wg.group.Add(-1) }

// Wait is sync.WaitGroup.Wait.
func (wg *WaitGroup) Wait() { wg.group.Wait() }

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
