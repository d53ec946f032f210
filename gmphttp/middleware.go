// Package gmphttp runs net/http handlers in gmp groups, so that tenants or routes
// have their own shares, limits and accounts.
package gmphttp

import (
	"net/http"

	"github.com/gmp/gmp"
)

// Middleware runs each request as a job of the group that pick returns for it. If
// that is nil, the request is served in place.
//
// The answer is 503 Service Unavailable, and the handler is not called, if the
// group's queue is full, if the group or its runtime is closed, or if the
// request's context ends while it is queued. (Over HTTP/1, net/http notices that a
// client has gone only once the request's body has been read.)
//
// The handler gets the original request and ResponseWriter, so flushing, hijacking
// and [http.ResponseController] work. It counts towards MaxActive until it
// returns, however long it streams. Its panic or Goexit continues in the server's
// goroutine: [http.ErrAbortHandler] as itself, and any other panic as a
// [*gmp.PanicError], which puts the handler's stack in the server's log.
func Middleware(pick func(*http.Request) *gmp.Group) func(http.Handler) http.Handler {
	if pick == nil {
		panic("gmphttp: Middleware of a nil function")
	}
	return func(next http.Handler) http.Handler {
		if next == nil {
			panic("gmphttp: Middleware around a nil handler")
		}
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if g := pick(r); g != nil {
				serveIn(g, next, w, r)
			} else {
				next.ServeHTTP(w, r)
			}
		})
	}
}

func serveIn(g *gmp.Group, next http.Handler, w http.ResponseWriter, r *http.Request) {
	defer unwrapAbort()
	err := g.TryRun(r.Context(), func() error {
		next.ServeHTTP(w, r)
		return nil
	})
	// Even if the context ended: that may be a deadline, with the client still
	// there, and silence would be a 200. The error names the group, so is not sent.
	if err != nil {
		http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
	}
}

// unwrapAbort is needed because net/http tests for ErrAbortHandler with ==.
func unwrapAbort() {
	v := recover()
	if p, ok := v.(*gmp.PanicError); ok && p.Value == http.ErrAbortHandler {
		v = p.Value
	}
	if v != nil {
		panic(v)
	}
}
