package simctx

import (
	"context"
	"sync/atomic"

	"github.com/gmp/gmp/internal/sched"
)

// A Follower is told of a cancellation, by the task that made it. It must not wait.
type Follower func(t *sched.Task, err, cause error)

// cancelledWith returns the Context whose channel is ctx's, or nil if there is none.
func cancelledWith(ctx context.Context) *Context {
	if c, ok := ctx.Value(contextKey{}).(*Context); ok && c.done == ctx.Done() {
		return c
	}
	return nil
}

// Attach has c cancelled with its parent, until detach is called.
func (c *Context) Attach(t *sched.Task) (detach func() bool) {
	if p := cancelledWith(c.parent); p != nil {
		c.foreign = p.foreign
		return p.follow(t, c.Cancel)
	}
	c.foreign = c.parent
	return followForeign(c.host, t, c.parent, c.Cancel)
}

// CatchUp cancels c now if a foreign ancestor is done. Otherwise c would learn of that
// only when its host does, which may be after the caller's step.
func (c *Context) CatchUp() {
	if c.foreign != nil { // apart from the rest, so that it is inlined
		c.catchUpWithForeign()
	}
}

func (c *Context) catchUpWithForeign() {
	if c.err.Load() == nil && c.foreign.Err() != nil {
		c.Cancel(sched.Current(), c.parent.Err(), context.Cause(c.parent))
	}
}

// Follow tells f when ctx, which may be any context, is done, unless stop is called first.
func Follow(host Host, t *sched.Task, ctx context.Context, f Follower) (stop func() bool) {
	if c := cancelledWith(ctx); c != nil {
		return c.follow(t, f)
	}
	return followForeign(host, t, ctx, f)
}

func followForeign(host Host, t *sched.Task, ctx context.Context, f Follower) (stop func() bool) {
	tell := func() { f(sched.Current(), ctx.Err(), context.Cause(ctx)) }
	if ctx.Err() != nil {
		tell()
		return tooLate
	}
	return host.WhenDone(t, ctx, tell)
}

func (c *Context) follow(t *sched.Task, f Follower) (stop func() bool) {
	c.mu.Lock()
	if err := c.err.Load(); err != nil {
		c.mu.Unlock()
		c.awaitClose()
		f(t, *err, context.Cause(c.values))
		return tooLate
	}
	place := c.followers.PushBack(f)
	c.mu.Unlock()
	return func() bool {
		c.mu.Lock()
		defer c.mu.Unlock()
		pending := place != nil && c.err.Load() == nil
		if pending {
			c.followers.Remove(place)
			place = nil
		}
		return pending
	}
}

// tooLate is the stop of a Follower that has been told.
func tooLate() bool { return false }

// AfterFunc lets package context derive from c without a goroutine.
func (c *Context) AfterFunc(f func()) (stop func() bool) {
	var registered atomic.Bool
	defer registered.Store(true)
	return c.follow(sched.Current(), func(*sched.Task, error, error) {
		if registered.Load() {
			f()
		} else {
			c.host.Go(f) // the caller holds a lock that f takes
		}
	})
}
