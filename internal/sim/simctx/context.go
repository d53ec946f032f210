// Package simctx is a cancelable context whose deadline may be on a virtual clock, and
// whose cancellation needs no goroutine, so that a schedule decides when it happens.
// The contexts of gmptest and of translated code are built on it.
//
// Nothing here is a scheduling point, so a tree of contexts ends in one step. Each user
// adds the points that it wants, and sets the timer that cancels at the deadline.
package simctx

import (
	"container/list"
	"context"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/race"
)

// A Host supplies what depends on how a program waits and starts tasks. Its methods have
// no scheduling point. Here and below, t is the caller, and may be nil.
type Host interface {
	// Close closes a context's channel, and wakes whoever waits on it.
	Close(t *sched.Task, done chan struct{})
	// WhenDone has f called once ctx, which is not a Context, is done.
	WhenDone(t *sched.Task, ctx context.Context, f func()) (stop func() bool)
	// Go calls f on a new task.
	Go(f func())
}

// A Context is a context.Context. Init, perhaps SetDeadline, and then Attach prepare it,
// before it is shared.
type Context struct {
	host   Host
	parent context.Context
	// values is one of package context's, detached from the parent. It also holds the
	// cause, where context.Cause can find it.
	values   context.Context
	setCause context.CancelCauseFunc
	foreign  context.Context // the nearest ancestor that is cancelable but not a Context, if any
	deadline time.Time
	timed    bool
	done     chan struct{}

	mu        lock // guards the rest until err is set; then they are the canceller's
	err       atomic.Pointer[error]
	followers list.List // of Follower, in a repeatable order
	releases  []func() bool
}

// Init makes c a child of parent, with done as its channel.
func (c *Context) Init(host Host, parent context.Context, done chan struct{}) {
	c.host, c.parent, c.done = host, parent, done
	c.values, c.setCause = context.WithCancelCause(context.WithoutCancel(parent))
}

// SetDeadline gives c a deadline of its own, unless its parent's is earlier.
func (c *Context) SetDeadline(deadline time.Time) {
	if earlier, ok := c.parent.Deadline(); !ok || !earlier.Before(deadline) {
		c.deadline, c.timed = deadline, true
	}
}

// Timed reports whether c has a deadline of its own, and so needs a timer.
func (c *Context) Timed() bool { return c.timed }

// Parent returns what c was derived from.
func (c *Context) Parent() context.Context { return c.parent }

// Channel is Done, without first looking at c's ancestors.
func (c *Context) Channel() chan struct{} { return c.done }

// Cancel ends c and its descendants, unless it has ended. A nil cause means err.
func (c *Context) Cancel(t *sched.Task, err, cause error) {
	if cause == nil {
		cause = err
	}
	c.mu.Lock()
	if c.err.Load() != nil {
		c.mu.Unlock()
		c.awaitClose()
		return
	}
	c.setCause(cause)
	c.err.Store(&err)
	c.mu.Unlock()
	c.host.Close(t, c.done)
	for c.followers.Len() > 0 {
		c.followers.Remove(c.followers.Front()).(Follower)(t, err, cause)
	}
	for _, release := range c.releases {
		release()
	}
	c.releases = nil
}

// awaitClose is for whoever finds err set. The canceller may not yet have closed the
// channel, and nobody may learn of the cancellation before it has.
func (c *Context) awaitClose() { <-c.done }

// OnCancel has release called once c is cancelled.
func (c *Context) OnCancel(release func() bool) {
	c.mu.Lock()
	pending := c.err.Load() == nil
	if pending {
		c.releases = append(c.releases, release)
	}
	c.mu.Unlock()
	if !pending {
		release()
	}
}

func (c *Context) Done() <-chan struct{} {
	c.CatchUp()
	return c.done
}

func (c *Context) Err() error {
	c.CatchUp()
	if err := c.err.Load(); err != nil {
		c.awaitClose()
		return *err
	}
	return nil
}

func (c *Context) Deadline() (time.Time, bool) {
	if c.timed {
		return c.deadline, true
	}
	return c.parent.Deadline()
}

type contextKey struct{}

func (c *Context) Value(key any) any {
	if key == (contextKey{}) {
		return c
	}
	return c.values.Value(key)
}

// A lock has the edges that the mutex of one of Go's contexts gives the race detector, even with no instrumentation.
type lock struct{ spin atomics.SpinLock }

func (l *lock) Lock() {
	l.spin.Lock()
	race.Acquire(l)
}

func (l *lock) Unlock() {
	race.Release(l)
	l.spin.Unlock()
}
