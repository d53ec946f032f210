package gmptest

import (
	"context"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/simctx"
	"github.com/gmp/gmp/internal/sim/stage"
)

// Now returns the virtual time. Every schedule begins at midnight UTC on
// 1 January 2000. Reading it is a step, so a loop that watches it moves it on.
func (t *T) Now() time.Time {
	t.needTask("Now")
	task := sched.Enter(sched.OpNow, nil)
	return task.Time(task.Now())
}

// WithTimeout is [context.WithTimeout] on the virtual clock.
func (t *T) WithTimeout(parent context.Context, d time.Duration) (context.Context, context.CancelFunc) {
	task := sched.Current()
	return t.WithDeadline(parent, task.Time(task.Now()).Add(d))
}

// WithDeadline is [context.WithDeadline] on the virtual clock.
func (t *T) WithDeadline(parent context.Context, deadline time.Time) (context.Context, context.CancelFunc) {
	t.needTask("WithDeadline")
	source := new(simctx.Context)
	source.Init(contextHost{}, parent, make(chan struct{}))
	source.SetDeadline(deadline)
	if !source.Timed() {
		return context.WithCancel(parent)
	}
	task := sched.Current()
	native, cancel := context.WithCancel(source)
	ctx, detach := &timedContext{native, source}, source.Attach(task)
	left := deadline.Sub(task.Time(task.Now()))
	if left <= 0 {
		source.Cancel(task, context.DeadlineExceeded, nil)
		detach()
		return ctx, cancel
	}
	timer := gmp.AfterFunc(left, func() {
		if s := stage.Current(); s != nil {
			s.Current().Name = "deadline"
		}
		source.Cancel(sched.Current(), context.DeadlineExceeded, nil)
	})
	return ctx, func() {
		source.CatchUp()
		cancel()
		detach()
		timer.Stop()
	}
}

// A timedContext is one of package context's, so that all that package derives from it is
// cancelled without a goroutine. Only a parent can give such a context an error other
// than Canceled, so its deadline is in source. It sees the cancellation of source's parent
// at once, and not after the step.
type timedContext struct {
	context.Context
	source *simctx.Context
}

func (c *timedContext) Done() <-chan struct{} { c.source.CatchUp(); return c.Context.Done() }
func (c *timedContext) Err() error            { c.source.CatchUp(); return c.Context.Err() }

// contextHost is the simctx.Host of tasks that use package gmp, which watches contexts itself.
type contextHost struct{}

func (contextHost) Close(_ *sched.Task, done chan struct{}) { close(done) }

// Go is never reached: a source gets its only child before anything can cancel it.
func (contextHost) Go(f func()) { sched.Current().Spawn(f) }

func (contextHost) WhenDone(t *sched.Task, ctx context.Context, f func()) (stop func() bool) {
	return t.WhenDone(ctx, f)
}
