// Package gmphttp runs net/http handlers in gmp groups, so that tenants or routes
// have their own shares, limits and accounts.
package gmphttp

import (
	"context"
	"net/http"
	"time"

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
// An HTTP/1 client that closes its writing side, and still expects an answer, looks to
// net/http like one that has gone, so the context ends for it too. Such a client closes
// as soon as it has sent its request. So a request whose connection closes within 20 ms,
// or that is the group's only job, keeps its place in the queue for another second.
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
	ctx, stop := queueContext(g, r)
	defer stop()
	err := g.TryRun(ctx, func() error {
		if err := r.Context().Err(); err != nil && !mayBeHalfClosed(r.Context()) {
			return err // ctx hears of it through a goroutine, which may not have run yet
		}
		next.ServeHTTP(w, r)
		return nil
	})
	// Even if the context ended: that may be a deadline, with the client still
	// there, and silence would be a 200. The error names the group, so is not sent.
	if err != nil {
		http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
	}
}

// These are variables only for tests.
var (
	halfCloseWithin = 20 * time.Millisecond
	halfCloseGrace  = time.Second
)

// queueContext returns a context that is done when r should leave g's queue.
func queueContext(g *gmp.Group, r *http.Request) (_ context.Context, stop func()) {
	parent, arrived := r.Context(), time.Now()
	overHTTP1 := r.ProtoMajor == 1 && parent.Value(http.ServerContextKey) != nil
	if !overHTTP1 || parent.Err() != nil && !mayBeHalfClosed(parent) {
		return parent, func() {}
	}
	within, grace := halfCloseWithin, halfCloseGrace
	ctx, cancel := context.WithCancel(context.Background())
	unwatch := context.AfterFunc(parent, func() {
		defer cancel()
		if !mayBeHalfClosed(parent) || time.Since(arrived) > within && hasOtherJobs(g) {
			return
		}
		if deadline, ok := parent.Deadline(); ok {
			grace = min(grace, time.Until(deadline))
		}
		select {
		case <-time.After(grace):
		case <-ctx.Done():
		}
	})
	return ctx, func() {
		unwatch()
		cancel()
	}
}

// mayBeHalfClosed reports whether ctx has ended as net/http ends it on reading an EOF.
func mayBeHalfClosed(ctx context.Context) bool { return context.Cause(ctx) == context.Canceled }

func hasOtherJobs(g *gmp.Group) bool {
	s := g.Stats()
	return s.ActiveJobs+s.QueuedJobs > 1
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
