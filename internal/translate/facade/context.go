package facade

import (
	"context"
	"fmt"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/simctx"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A cancelable is a context whose operations are scheduling points, and whose deadline
// is on the task's clock.
type cancelable struct{ simctx.Context }

func newCancelable(parent context.Context) *cancelable {
	c := new(cancelable)
	c.Init(contextHost{}, parent, Made(make(chan struct{}, 1))) // see mayCloseOutside
	return c
}

// enterContext is the scheduling point before op, on the context whose channel is done.
func enterContext(op sched.Op, done <-chan struct{}) *sched.Task {
	return sched.Enter(op, objectOf(addressOf(From(done).c)))
}

func (c *cancelable) attach() *cancelable {
	if done := c.Parent().Done(); done != nil {
		c.OnCancel(c.Attach(enterContext(sched.OpLen, done)))
	}
	return c
}

func (c *cancelable) cancel(cause error) {
	c.Cancel(enterContext(sched.OpClose, c.Channel()), context.Canceled, cause)
}

func (c *cancelable) Err() error {
	sched.Enter(sched.OpLen, objectOf(addressOf(c.Channel()))) // enterContext, less a call that loops would feel
	return c.Context.Err()
}

func (c *cancelable) String() string {
	parent := fmt.Sprintf("%T", c.Parent())
	if s, ok := c.Parent().(fmt.Stringer); ok {
		parent = s.String()
	}
	if !c.Timed() {
		return parent + ".WithCancel"
	}
	deadline, _ := c.Deadline()
	return fmt.Sprintf("%s.WithDeadline(%v [%v])", parent, deadline, TimeUntil(deadline))
}

// contextHost is the simctx.Host of translated code.
type contextHost struct{}

func (contextHost) Go(f func()) { spawn(sched.Current(), f) }

func (contextHost) Close(t *sched.Task, done chan struct{}) {
	b := bucketOf(addressOf(done))
	b.object.Lock()
	close(done)
	b.wakeAll(t, addressOf(done))
}

func (h contextHost) WhenDone(t *sched.Task, ctx context.Context, f func()) (stop func() bool) {
	if stage.Of(t) != nil { // ctx may be the user's, and wait for a lock, which the director cannot
		race.Release(&f)
		return t.WhenDone(ctx, func() {
			h.Go(func() {
				race.Acquire(&f)
				f()
			})
		})
	}
	return context.AfterFunc(ctx, f)
}

// ContextWithCancel is context.WithCancel.
func ContextWithCancel(parent context.Context) (context.Context, context.CancelFunc) {
	c := newCancelable(parent).attach()
	return c, func() { c.cancel(nil) }
}

// ContextWithCancelCause is context.WithCancelCause.
func ContextWithCancelCause(parent context.Context) (context.Context, context.CancelCauseFunc) {
	c := newCancelable(parent).attach()
	return c, c.cancel
}

// ContextWithDeadlineCause is context.WithDeadlineCause.
func ContextWithDeadlineCause(parent context.Context, deadline time.Time, cause error) (context.Context, context.CancelFunc) {
	c := newCancelable(parent)
	c.SetDeadline(deadline)
	c.attach()
	if c.Timed() {
		c.expireIn(TimeUntil(deadline), cause)
	}
	return c, func() { c.cancel(nil) }
}

func (c *cancelable) expireIn(d time.Duration, cause error) {
	race.Release(c)
	expire := func() {
		race.Acquire(c)
		c.Cancel(sched.Current(), context.DeadlineExceeded, cause)
	}
	if d <= 0 {
		expire()
		return
	}
	t := enterContext(sched.OpTimer, c.Channel())
	callback := &sched.Callback{Fn: expire}
	if t != nil {
		callback.Group = t.Group()
	}
	callback.Arm(t, timers.After(t.Now(), int64(d)))
	c.OnCancel(callback.Disarm)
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
	t := enterContext(sched.OpLen, ctx.Done())
	if race.Enabled {
		call := f
		race.Release(&call)
		f = func() {
			race.Acquire(&call)
			call()
		}
	}
	unfollow := simctx.Follow(contextHost{}, t, ctx, func(t *sched.Task, _, _ error) { spawn(t, f) })
	return func() bool {
		enterContext(sched.OpLen, ctx.Done())
		return unfollow()
	}
}
