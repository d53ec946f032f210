package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/atomics"
	"github.com/gmp/gmp/internal/sched"
)

// Go starts f as a job. It never waits: it returns [ErrFull] if MaxQueued jobs
// are waiting, and [ErrClosed] if the group is closed or, for callers outside the
// runtime, once Shutdown has begun. A job that is accepted always runs.
func (g *Group) Go(f func()) error {
	mustHave(f != nil, "Go")
	t := sched.Enter(sched.OpSubmit, &g.object)
	if g == g.rt.root {
		return g.startInRoot(t, f)
	}
	return g.admit(context.Background(), t, newJob(f, nil), refuseIfFull)
}

// Submit is Go, but waits for room unless ctx is done first. From one of the
// group's own tasks it does not wait, and goes over MaxQueued if it must, so that
// jobs that submit jobs cannot deadlock.
func (g *Group) Submit(ctx context.Context, f func()) error {
	mustHave(f != nil, "Submit")
	return g.submit(ctx, newJob(f, nil), waitIfFull)
}

// Run submits f and waits for it to end. If ctx is done before f has started, f
// is dropped and Run returns ctx.Err; once it has, Run waits for it. A panic or
// Goexit in f continues in the caller, a panic as a [*PanicError]. From one of the
// group's own tasks, Run calls f in place. Two groups whose jobs wait for each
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
	t := sched.Enter(sched.OpSubmit, &g.object)
	if err := ctx.Err(); err != nil {
		return err
	}
	if g == g.rt.root {
		return g.startInRoot(t, j.Value.runUncounted)
	}
	if g.holds(t) {
		ifFull = acceptIfFull
	}
	return g.admit(ctx, t, j, ifFull)
}

func (g *Group) holds(t *sched.Task) bool { return t != nil && t.Group() == g.sched }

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
	c := new(call)
	j := newJob(func() {
		if c.taken.CompareAndSwap(false, true) {
			c.ending.watch(func() {
				if c.err = ctx.Err(); c.err == nil {
					c.err = f()
				}
			}, func() {})
		}
	}, c.ended.Close)
	if g.holds(sched.Current()) {
		j.Value.runUncounted()
	} else if err := g.submit(ctx, j, ifFull); err != nil {
		return err
	} else if _, _, err := c.ended.RecvContext(ctx); err != nil {
		if c.taken.CompareAndSwap(false, true) {
			g.withdraw(j)
			return err
		}
		c.ended.Recv()
	}
	c.ending.resume()
	return c.err
}
