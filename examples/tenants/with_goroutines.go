package main

import (
	"context"
	"net/http"
	"runtime"
)

// withGoroutines is the same service without gmp. It makes one thumbnail at a time on
// each core, so that the backlog waits where it can be put in order, and shed. Go keeps
// no CPU time for a goroutine, so the bill is the time for which it had a slot.
func withGoroutines() (http.Handler, func(context.Context) error, error) {
	procs := runtime.GOMAXPROCS(0)
	cores := newGate(procs)
	// With a spare thread, reading a request need not wait for Go to preempt a thumbnail.
	runtime.GOMAXPROCS(procs + 1)
	stop := func(context.Context) error {
		runtime.GOMAXPROCS(procs)
		return nil
	}
	fill := func(w http.ResponseWriter, r *http.Request) {
		o := orderOf(r)
		waiting, cancel := context.WithTimeout(r.Context(), maxWait)
		defer cancel()
		var thumb []byte
		var err error
		held, ran := cores.run(waiting, o.tenant, func() { thumb, err = thumbnail(o.upload, o.size) })
		if !ran {
			w.Header().Set("Retry-After", "1")
			http.Error(w, "too busy: try again later", http.StatusTooManyRequests)
			return
		}
		answer(w, thumb, err, held)
	}
	return http.HandlerFunc(fill), stop, nil
}
