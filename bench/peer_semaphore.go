package main

// openSemaphore is Effective Go's idiom: a buffered channel, acquired before the
// goroutine is made.
func openSemaphore(limit int) (pool, error) {
	slots := make(chan struct{}, limit)
	start := func(task func()) {
		slots <- struct{}{}
		go func() {
			task()
			<-slots
		}()
	}
	return waitGroupPool{start: start, stop: func() {}}, nil
}
