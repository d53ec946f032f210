package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// Go starts f as a job. It never waits: it returns [ErrFull] if the queue is full,
// by MaxQueued or MaxQueueDelay, and [ErrClosed] if the group is closed or, for callers outside the
// runtime, once Shutdown has begun. A job that is accepted always runs.
func (g *Group) Go(f func()) error {
	mustHave(f != nil, "Go")
	t := g.sched.Enter(sched.OpSubmit)
	if g.isRoot() {
		return g.startInRoot(t, f)
	}
	return g.admit(context.Background(), t, newJob(f, nil), refuseIfFull)
}

// Submit is Go, but waits for room unless ctx is done first. From one of the
// group's own tasks it does not wait, and goes over MaxQueued if it must, so that
// jobs that submit jobs cannot deadlock. The same goes for a task that is within an
// ancestor with MaxActive.
func (g *Group) Submit(ctx context.Context, f func()) error {
	mustHave(f != nil, "Submit")
	j := newJob(f, nil)
	j.Value.inside = CurrentGroup()
	return g.submit(ctx, j, waitIfFull)
}

// Run submits f and waits for it to end. If ctx is done before f has started, f
// is dropped and Run returns ctx.Err, or [ErrFull] once MaxQueueDelay has passed.
// If f has started, Run waits for it. A panic or
// Goexit in f continues in the caller, a panic as a [*PanicError]. From one of the
// group's own tasks, or a descendant's, Run calls f in place. Two groups whose jobs wait for each
// other's can deadlock at MaxActive, as two locks can.
func (g *Group) Run(ctx context.Context, f func() error) error {
	mustHave(f != nil, "Run")
	return g.run(ctx, f, waitIfFull)
}

// TryRun is Run, but returns [ErrFull] instead of waiting for room in the queue.
func (g *Group) TryRun(ctx context.Context, f func() error) error {
	mustHave(f != nil, "TryRun")
	return g.run(ctx, f, refuseIfFull)
}

func (g *Group) startInRoot(t *sched.Task, f func()) error {
	if g.sched.Start(t, f, false) != nil {
		return errShutDown
	}
	return nil
}

func (g *Group) submit(ctx context.Context, j *job, ifFull whenFull) error {
	t := g.sched.Enter(sched.OpSubmit)
	if err := ctx.Err(); err != nil {
		return err
	}
	g.sched.Awaited(t)
	if g.isRoot() {
		return g.startInRoot(t, j.Value.runUncounted)
	}
	return g.admit(ctx, t, j, ifFull)
}

// groupOf returns nil for a nil task.
func groupOf(t *sched.Task) *Group {
	if t == nil {
		return nil
	}
	g, _ := t.Group().Owner.(*Group)
	return g
}

// holds reports whether t is one of the tasks of g or its descendants.
func (g *Group) holds(t *sched.Task) bool { return g.encloses(groupOf(t)) }

// encloses reports whether inner, which may be nil, is g or within it.
func (g *Group) encloses(inner *Group) bool {
	for a := range inner.lineage {
		if g.standsFor(a) {
			return true
		}
	}
	return false
}

// standsFor reports whether other is g, or the group for the same key at another time.
func (g *Group) standsFor(other *Group) bool {
	return g == other || g.isKeyed && other.isKeyed && g.name == other.name && g.parent.standsFor(other.parent)
}

// A call is a function that someone is waiting for.
type call struct {
	taken  atomics.Bool // by its task, to run it, or by the caller, to drop it
	ended  Chan[struct{}]
	err    error
	ending ending
}

func (g *Group) run(ctx context.Context, f func() error, ifFull whenFull) error {
	if err := ctx.Err(); err != nil {
		Checkpoint()
		return err
	}
	c, j := new(call), newJob(nil, nil)
	j.Value.droppable, j.Value.then = true, c.ended.Close
	j.Value.fn = func() {
		if c.taken.CompareAndSwap(false, true) {
			c.ending.Watch(func() {
				if c.err = ctx.Err(); c.err == nil && j.Value.late {
					c.err = g.shed(j)
				} else if c.err == nil {
					c.err = f()
				}
			}, sched.Current().Settle)
		}
	}
	j.Value.inside, j.Value.borrows = CurrentGroup(), true
	if g.encloses(j.Value.inside) {
		defer func() { // f may panic in the middle of a Goexit, which then goes on
			if c.ending.Panicked != nil {
				panic(c.ending.Panicked)
			}
		}()
		j.Value.runUncounted()
		return c.err
	}
	if err := g.submit(ctx, j, ifFull); err != nil {
		return err
	}
	if err := c.await(ctx, j); err != nil {
		if c.taken.CompareAndSwap(false, true) {
			if g.withdraw(j); err == ErrFull {
				return g.shed(j)
			}
			return err
		}
		c.ended.Recv()
	}
	c.ending.Resume()
	return c.err
}

// await returns an error if there is first a reason to drop j: ErrFull, if that is MaxQueueDelay.
func (c *call) await(ctx context.Context, j *job) error {
	if j.Value.patience == 0 {
		_, _, err := c.ended.RecvContext(ctx)
		return err
	}
	switch Select(c.ended.RecvCase(nil, nil), DoneCase(ctx), j.Value.lateCase()) {
	case 0:
		return nil
	case 1:
		return ctx.Err()
	}
	return ErrFull
}
