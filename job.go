package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/histogram"
	"github.com/gmp/gmp/internal/wait"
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
		defer func() { // f may panic in the middle of a Goexit, which then goes on
			if c.ending.panicked != nil {
				panic(c.ending.panicked)
			}
		}()
		j.Value.runUncounted()
		return c.err
	}
	if err := g.submit(ctx, j, ifFull); err != nil {
		return err
	}
	if _, _, err := c.ended.RecvContext(ctx); err != nil {
		if c.taken.CompareAndSwap(false, true) {
			g.withdraw(j)
			return err
		}
		c.ended.Recv()
	}
	c.ending.resume()
	return c.err
}

// admission is a group's jobs, under the group's lock. A job moves through
//
//	applicants  not accepted yet; its submitter waits for room under MaxQueued
//	queue       accepted, and waiting for a place under MaxActive
//	placed      a task: unstarted at first, then running until it returns
//
// Each list is empty unless the next one is full. So an accepted job that is not
// yet a task is always behind one that is, and Shutdown need only wait for tasks.
type admission struct {
	applicants, queue         wait.Queue[jobState]
	queued, placed, unstarted int
	refused                   uint64
	delays                    histogram.Histogram
}

type job = wait.Waiter[jobState]

type jobState struct {
	fn         func()
	then       func() // if set, follows fn once its place is free, however it ends
	accepted   bool
	withdrawn  bool
	acceptedAt int64
	answered   *Chan[struct{}] // closed when an applicant is accepted or refused
}

func newJob(f, then func()) *job { return &job{Value: jobState{fn: f, then: then}} }

// runUncounted is runJob for what takes no place: a child, or a job of the root group.
func (j *jobState) runUncounted() {
	if j.then != nil {
		defer j.then()
	}
	j.fn()
}

type whenFull uint8

const (
	refuseIfFull whenFull = iota
	waitIfFull
	acceptIfFull
)

func (g *Group) queuedJobs() int {
	if g.config.MaxActive == 0 {
		return g.jobs.queued + g.jobs.unstarted
	}
	return g.jobs.queued
}

func (g *Group) hasPlace() bool { return g.config.MaxActive == 0 || g.jobs.placed < g.config.MaxActive }
func (g *Group) hasRoom() bool  { return g.config.MaxQueued == 0 || g.queuedJobs() < g.config.MaxQueued }

func (g *Group) admit(ctx context.Context, t *sched.Task, j *job, ifFull whenFull) error {
	g.object.Lock()
	var err error
	switch {
	case j.Value.withdrawn:
		err = context.Canceled
	case g.sched.Closed():
		err = ErrClosed
	case g.rt.sched.Closing() && !g.rt.owns(t):
		err = errShutDown
	case g.hasRoom() || ifFull == acceptIfFull:
		err = g.accept(t, j, false)
	case ifFull == refuseIfFull:
		g.jobs.refused++
		err = ErrFull
	default:
		j.Value.answered = NewChan[struct{}](0)
		g.jobs.applicants.Push(j)
		g.object.Unlock()
		return g.awaitAnswer(ctx, t, j)
	}
	if g.object.Unlock(); err == ErrClosed || err == ErrFull {
		return g.refusal(err)
	}
	return err
}

// accept fails only if Shutdown has just begun and no job of g's is holding it up.
func (g *Group) accept(t *sched.Task, j *job, behindOthers bool) error {
	j.Value.accepted, j.Value.acceptedAt = true, t.Now()
	if g.hasPlace() {
		return g.place(t, j, behindOthers)
	}
	g.jobs.queue.Push(j)
	g.jobs.queued++
	return nil
}

func (g *Group) place(t *sched.Task, j *job, accepted bool) error {
	if g.sched.Start(t, func() { g.runJob(j) }, accepted) != nil {
		return errShutDown
	}
	g.jobs.placed++
	g.jobs.unstarted++
	return nil
}

func (g *Group) awaitAnswer(ctx context.Context, t *sched.Task, j *job) error {
	var shutdown Case
	if !g.rt.owns(t) {
		shutdown = DoneCase(g.rt.ctx)
	}
	chosen := Select(j.Value.answered.RecvCase(nil, nil), DoneCase(ctx), shutdown)
	g.object.Lock()
	accepted, withdrawn := j.Value.accepted, j.Value.withdrawn
	if !accepted {
		g.jobs.applicants.Remove(j)
	}
	g.object.Unlock()
	switch {
	case accepted:
		return nil
	case withdrawn:
		return context.Canceled
	case chosen == 0:
		return g.refusal(ErrClosed)
	case chosen == 1:
		return ctx.Err()
	}
	return errShutDown
}

// withdraw frees the room of a job whose function will now do nothing. One that
// is already a task keeps its room until it has run, so that those stay bounded.
func (g *Group) withdraw(j *job) {
	t := sched.Current()
	g.object.Lock()
	j.Value.withdrawn = true
	applying := j.Queued() && !j.Value.accepted
	if applying {
		g.jobs.applicants.Remove(j)
	} else if j.Queued() {
		g.jobs.queue.Remove(j)
		g.jobs.queued--
	}
	if g.advanceAndUnlock(t); applying {
		j.Value.answered.Close()
	}
}

func (g *Group) runJob(j *job) {
	t := sched.Current()
	now := t.Now()
	g.object.Lock()
	g.jobs.unstarted--
	g.jobs.delays.Add(now-j.Value.acceptedAt, 1)
	g.advanceAndUnlock(t)
	defer func() {
		g.object.Lock()
		g.jobs.placed--
		if g.advanceAndUnlock(t); j.Value.then != nil {
			j.Value.then()
		}
	}()
	j.Value.fn()
}

// advanceAndUnlock moves jobs on as far as the limits allow.
func (g *Group) advanceAndUnlock(t *sched.Task) {
	a := &g.jobs
	for a.queued > 0 && g.hasPlace() {
		a.queued--
		g.place(t, a.queue.Pop(), true)
	}
	var answered []*Chan[struct{}]
	for closed := g.sched.Closed(); a.applicants.First() != nil && (closed || g.hasRoom()); {
		j := a.applicants.Pop()
		if answered = append(answered, j.Value.answered); !closed {
			g.accept(t, j, true)
		}
	}
	g.object.Unlock()
	for _, c := range answered {
		c.Close()
	}
}
