package facade

import (
	"container/list"
	"context"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A cancelable is a context that closes its channel as translated code would, and
// whose deadline is on the task's clock.
type cancelable struct {
	// Context is one of package context's, detached from the parent. It holds the
	// values, and the cause where context.Cause can find it.
	context.Context
	setCause context.CancelCauseFunc
	parent   context.Context
	foreign  context.Context // the nearest ancestor that is cancelable but not ours, if any
	deadline time.Time
	timed    bool
	done     chan struct{}
	err      atomic.Pointer[error]

	// These are guarded by the lock of done.
	followers list.List // of follower, in a repeatable order
	releases  []func() bool
}

// A follower is told of a cancellation, by the task that made it. It must not wait.
type follower func(t *sched.Task, err, cause error)

type cancelableKey struct{}

func newCancelable(parent context.Context) *cancelable {
	c := &cancelable{parent: parent, done: make(chan struct{}, 1)} // see mayCloseOutside
	c.Context, c.setCause = context.WithCancelCause(context.WithoutCancel(parent))
	return c
}

// ours returns the context that ctx is cancelled with, if that is a cancelable.
func ours(ctx context.Context, done <-chan struct{}) *cancelable {
	if c, ok := ctx.Value(cancelableKey{}).(*cancelable); ok && c.done == done {
		return c
	}
	return nil
}

func (c *cancelable) attach() *cancelable {
	if done := c.parent.Done(); done != nil {
		if p := ours(c.parent, done); p != nil {
			c.foreign = p.foreign
		} else {
			c.foreign = c.parent
		}
		c.onCancel(follow(c.parent, c.cancelAs))
	}
	return c
}

// follow tells f when ctx is done, unless stop is called first.
func follow(ctx context.Context, f follower) (stop func() bool) {
	done := ctx.Done()
	t := sched.Enter(sched.OpLen, objectOf(addressOf(From(done).c)))
	if p := ours(ctx, done); p != nil {
		return p.follow(t, f)
	}
	tell := func() { f(sched.Current(), ctx.Err(), context.Cause(ctx)) }
	if ctx.Err() != nil {
		tell()
		return func() bool { return false }
	}
	if stage.Of(t) != nil { // ctx may be the user's, and wait for a lock, which the director cannot
		return t.WhenDone(ctx, func() { spawn(sched.Current(), tell) })
	}
	return context.AfterFunc(ctx, tell)
}

func (c *cancelable) lock() *sched.Object {
	o := objectOf(addressOf(c.done))
	o.Lock()
	return o
}

func (c *cancelable) follow(t *sched.Task, f follower) (stop func() bool) {
	o := c.lock()
	if err := c.err.Load(); err != nil {
		o.Unlock()
		f(t, *err, context.Cause(c.Context))
		return func() bool { return false }
	}
	place := c.followers.PushBack(f)
	o.Unlock()
	return func() bool {
		defer c.lock().Unlock()
		pending := place != nil && c.err.Load() == nil
		if pending {
			c.followers.Remove(place)
			place = nil
		}
		return pending
	}
}

// onCancel has release called once c is cancelled.
func (c *cancelable) onCancel(release func() bool) {
	o := c.lock()
	pending := c.err.Load() == nil
	if pending {
		c.releases = append(c.releases, release)
	}
	if o.Unlock(); !pending {
		release()
	}
}

func (c *cancelable) cancel(err, cause error) {
	c.cancelAs(sched.Enter(sched.OpClose, objectOf(addressOf(c.done))), err, cause)
}

// cancelAs has no scheduling point, so that a tree of contexts ends in one step.
func (c *cancelable) cancelAs(t *sched.Task, err, cause error) {
	if cause == nil {
		cause = err
	}
	b := bucketOf(addressOf(c.done))
	b.object.Lock()
	if c.err.Load() != nil {
		b.object.Unlock()
		return
	}
	c.setCause(cause)
	c.err.Store(&err) // from here on, followers and releases are ours
	close(c.done)
	b.wakeAll(t, addressOf(c.done))
	for c.followers.Len() > 0 {
		c.followers.Remove(c.followers.Front()).(follower)(t, err, cause)
	}
	for _, release := range c.releases {
		release()
	}
	c.releases = nil
}

// catchUp does now what a foreign ancestor will soon have done by a goroutine.
func (c *cancelable) catchUp() {
	if c.foreign != nil && c.err.Load() == nil && c.foreign.Err() != nil {
		c.cancelAs(sched.Current(), c.parent.Err(), context.Cause(c.parent))
	}
}

func (c *cancelable) Done() <-chan struct{} {
	c.catchUp()
	return c.done
}

func (c *cancelable) Err() error {
	sched.Enter(sched.OpLen, objectOf(addressOf(c.done)))
	c.catchUp()
	if err := c.err.Load(); err != nil {
		<-c.done // it is about to be closed, if it is not
		return *err
	}
	return nil
}

func (c *cancelable) Deadline() (time.Time, bool) {
	if c.timed {
		return c.deadline, true
	}
	return c.parent.Deadline()
}

func (c *cancelable) Value(key any) any {
	if key == (cancelableKey{}) {
		return c
	}
	return c.Context.Value(key)
}

// AfterFunc lets package context derive from c without a goroutine.
func (c *cancelable) AfterFunc(f func()) (stop func() bool) {
	var registered atomic.Bool
	defer registered.Store(true)
	return c.follow(sched.Current(), func(*sched.Task, error, error) {
		if registered.Load() {
			f()
		} else {
			spawn(sched.Current(), f) // the caller holds a lock that f takes
		}
	})
}

func (c *cancelable) String() string {
	parent := fmt.Sprintf("%T", c.parent)
	if s, ok := c.parent.(fmt.Stringer); ok {
		parent = s.String()
	}
	if c.timed {
		return fmt.Sprintf("%s.WithDeadline(%v [%v])", parent, c.deadline, TimeUntil(c.deadline))
	}
	return parent + ".WithCancel"
}

// ContextWithCancel is context.WithCancel.
func ContextWithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	c := newCancelable(parent).attach()
	return c, func() { c.cancel(context.Canceled, nil) }
}

// ContextWithCancelCause is context.WithCancelCause.
func ContextWithCancelCause(parent context.Context) (context.Context, context.CancelCauseFunc) {
	c := newCancelable(parent).attach()
	return c, func(cause error) { c.cancel(context.Canceled, cause) }
}

// ContextWithDeadlineCause is context.WithDeadlineCause.
func ContextWithDeadlineCause(parent context.Context, deadline time.Time, cause error) (context.Context, context.CancelFunc) {
	c := newCancelable(parent)
	if earlier, ok := parent.Deadline(); !ok || !earlier.Before(deadline) {
		c.deadline, c.timed = deadline, true
	}
	if c.attach(); c.timed {
		c.expireIn(TimeUntil(deadline), cause)
	}
	return c, func() { c.cancel(context.Canceled, nil) }
}

func (c *cancelable) expireIn(d time.Duration, cause error) {
	expire := func() { c.cancelAs(sched.Current(), context.DeadlineExceeded, cause) }
	if d <= 0 {
		expire()
		return
	}
	t := sched.Enter(sched.OpTimer, objectOf(addressOf(c.done)))
	callback := &sched.Callback{Fn: expire}
	if t != nil {
		callback.Group = t.Group()
	}
	callback.Arm(t, timers.After(t.Now(), int64(d)))
	c.onCancel(callback.Disarm)
}

// ContextWithDeadline is context.WithDeadline.
func ContextWithDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	return ContextWithDeadlineCause(parent, deadline, nil)
}

// ContextWithTimeout is context.WithTimeout.
func ContextWithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	return ContextWithDeadlineCause(parent, TimeNow().Add(d), nil)
}

// ContextWithTimeoutCause is context.WithTimeoutCause.
func ContextWithTimeoutCause(parent context.Context, d time.Duration, cause error) (context.Context, context.CancelFunc) {
	return ContextWithDeadlineCause(parent, TimeNow().Add(d), cause)
}

// ContextAfterFunc is context.AfterFunc.
func ContextAfterFunc(ctx context.Context, f func()) (stop func() bool) {
	unfollow := follow(ctx, func(t *sched.Task, _, _ error) { spawn(t, f) })
	return func() bool {
		sched.Enter(sched.OpLen, objectOf(addressOf(From(ctx.Done()).c)))
		return unfollow()
	}
}
