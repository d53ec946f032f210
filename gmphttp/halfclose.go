package gmphttp

import (
	"context"
	"net/http"
	"time"

	"github.com/gmp/gmp"
)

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
