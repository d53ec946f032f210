package gmptest

import (
	"context"
	"sync"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/sched"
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
	if sooner, ok := parent.Deadline(); ok && sooner.Before(deadline) {
		return context.WithCancel(parent)
	}
	task := sched.Current()
	f := &fuse{Context: parent, deadline: deadline, done: make(chan struct{})}
	inner, cancel := context.WithCancel(f)
	ctx := &timedContext{inner, f}
	left := deadline.Sub(task.Time(task.Now()))
	if f.follow(); left <= 0 {
		f.blow(context.DeadlineExceeded)
		return ctx, cancel
	}
	unfollow := task.WhenDone(parent, f.follow)
	timer := gmp.AfterFunc(left, func() {
		if s := stage.Current(); s != nil {
			s.Current().Name = "deadline"
		}
		f.blow(context.DeadlineExceeded)
	})
	return ctx, func() {
		f.follow()
		cancel()
		unfollow()
		timer.Stop()
	}
}

// A fuse is the parent of a context with a virtual deadline. Only a parent can give
// one of package context's an error other than Canceled, and having an AfterFunc
// method keeps it from being watched by a goroutine.
type fuse struct {
	context.Context
	deadline time.Time
	done     chan struct{}

	mu     sync.Mutex
	err    error
	notify func()
}

func (f *fuse) Deadline() (time.Time, bool) { return f.deadline, true }
func (f *fuse) Done() <-chan struct{}       { return f.done }

func (f *fuse) Err() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}

// AfterFunc is called once, by its only child.
func (f *fuse) AfterFunc(notify func()) (stop func() bool) {
	f.notify = notify
	return func() bool { return true }
}

func (f *fuse) follow() {
	if err := f.Context.Err(); err != nil {
		f.blow(err)
	}
}

func (f *fuse) blow(err error) {
	f.mu.Lock()
	first := f.err == nil
	if first {
		f.err = err
		close(f.done)
	}
	if f.mu.Unlock(); first {
		f.notify()
	}
}

// A timedContext sees its parent's cancellation at once, and not after the step.
type timedContext struct {
	context.Context
	fuse *fuse
}

func (c *timedContext) Done() <-chan struct{} { c.fuse.follow(); return c.Context.Done() }
func (c *timedContext) Err() error            { c.fuse.follow(); return c.Context.Err() }
