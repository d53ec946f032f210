package gmphttp

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"strconv"
	"time"

	"github.com/gmp/gmp"
)

// Config says which group serves each request, and how a refusal is answered.
type Config struct {
	// Pick returns the group for a request, or nil to serve it in place. It is
	// required. It runs outside any limit, so it should be cheap.
	Pick func(*http.Request) *gmp.Group

	// Refuse writes the response to a request whose handler will not be called. The
	// error wraps [gmp.ErrFull] for overload, or [gmp.ErrClosed], or else is that of
	// the request's context. It may name the group, so is for logs and not for
	// clients. The default answers 503 Service Unavailable.
	Refuse func(http.ResponseWriter, *http.Request, error)

	// RetryAfter is sent with a refusal for overload, as the header Retry-After, in
	// whole seconds rounded up. The default is one second, and a negative value sends
	// none. The header is set before Refuse is called, which may change it.
	RetryAfter time.Duration
}

// Middleware is [Config.Wrap] with only Pick set: a refusal is a 503, with
// "Retry-After: 1" if it is for overload.
func Middleware(pick func(*http.Request) *gmp.Group) func(http.Handler) http.Handler {
	if pick == nil {
		panic("gmphttp: Middleware of a nil function")
	}
	return Config{Pick: pick}.Wrap
}

// Wrap returns a handler that runs next as a job of the group that Pick returns
// for each request. The method value c.Wrap is what routers take as middleware.
//
// A request is refused, and next is not called, if the group is overloaded, if the
// group or its runtime is closed, or if the request's context ends while it is
// queued. (Over HTTP/1, net/http notices that a client has gone only once the
// request's body has been read.)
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
func (c Config) Wrap(next http.Handler) http.Handler {
	if c.Pick == nil {
		panic("gmphttp: Config.Pick is nil")
	}
	if next == nil {
		panic("gmphttp: Middleware around a nil handler")
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		g := c.Pick(r)
		if g == nil {
			next.ServeHTTP(w, r)
			return
		}
		// Even if the context ended: that may be a deadline, with the client still
		// there, and silence would be a 200.
		if err := serveIn(g, next, w, r); err != nil {
			c.refuse(w, r, err)
		}
	})
}

// serveIn returns an error only if next was not called.
func serveIn(g *gmp.Group, next http.Handler, w http.ResponseWriter, r *http.Request) error {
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
	if errors.Is(err, context.Canceled) {
		return cmp.Or(r.Context().Err(), err) // ctx is cancelled even for the request's deadline
	}
	return err
}

func (c Config) refuse(w http.ResponseWriter, r *http.Request, err error) {
	if errors.Is(err, gmp.ErrFull) && c.RetryAfter >= 0 {
		seconds := (cmp.Or(c.RetryAfter, time.Second)-1)/time.Second + 1
		w.Header().Set("Retry-After", strconv.FormatInt(int64(seconds), 10))
	}
	if c.Refuse != nil {
		c.Refuse(w, r, err)
		return
	}
	http.Error(w, http.StatusText(http.StatusServiceUnavailable), http.StatusServiceUnavailable)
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
