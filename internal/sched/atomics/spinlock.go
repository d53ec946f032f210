package atomics

// A SpinLock guards a few instructions at the price of one atomic operation.
// Its holder must not wait for anything but another SpinLock, or a goroutine that needs none.
type SpinLock struct{ held Word }

// Lock acquires l. It is a full fence.
func (l *SpinLock) Lock() {
	if !l.held.CompareAndSwap(0, 1) {
		l.contend()
	}
}

// TryLock acquires l if it is free.
func (l *SpinLock) TryLock() bool { return l.held.CompareAndSwap(0, 1) }

// Unlock releases l.
func (l *SpinLock) Unlock() { l.held.Publish(0) }

// Held reports whether l is locked.
func (l *SpinLock) Held() bool { return l.held.Load() != 0 }

// Await returns once the critical section in progress, if any, has ended.
func (l *SpinLock) Await() {
	var b Backoff
	for l.held.Load() != 0 {
		b.Wait()
	}
}

func (l *SpinLock) contend() {
	var b Backoff
	for b.Wait(); l.held.Load() != 0 || !l.TryLock(); {
		b.Wait()
	}
}
