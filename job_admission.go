package gmp

import (
	"context"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/histogram"
	"github.com/gmp/gmp/internal/wait"
)

// admission is a group's jobs, under the group's lock. A job moves through
//
//	applicants  not accepted yet; its submitter waits for room, in a group that has none
//	queue       accepted, and waiting for a place under MaxActive, here and in each ancestor
//	ready       placed, and waiting for a processor
//	running     until it returns
//
// Each list is empty unless the next one is full. So an accepted job that has no task
// is always behind one that has, and Shutdown need only wait for tasks.
//
// A ready job's task is a starter, which takes whichever job is first. So a job that is
// withdrawn leaves at once, and its starter serves the next.
type admission struct {
	applicants, queue, ready wait.Queue[jobState]
	applying                 int // its own jobs, wherever they are applicants
	spareStarters            int
	starter                  func()
	places
	startRate

	// These count the descendants' jobs too.
	queued, placed, unstarted int
	refused, shed             uint64
	delays                    histogram.Histogram
	drained                   *Chan[struct{}] // if set, closed when there are none
}

type job = wait.Waiter[jobState]

type jobState struct {
	fn        func()
	then      func() // if set, follows fn once its place is free, however it ends
	droppable bool   // by MaxQueueDelay
	inside    *Group // the submitter's group, if that should be let past the limits that it shares
	borrows   bool   // the submitter's place, since it is waiting

	group      *Group
	list       *wait.Queue[jobState] // that it is in, if any
	accepted   bool
	withdrawn  bool
	late       bool // it is to be dropped
	offeredAt  int64
	acceptedAt int64
	patience   time.Duration   // the MaxQueueDelay that it may be dropped by
	answered   *Chan[struct{}] // closed when an applicant is accepted or refused
}

func newJob(f, then func()) *job { return &job{Value: jobState{fn: f, then: then}} }

// runUncounted is runJob for what takes no place: a child, or a job of the root group.
func (j *jobState) runUncounted() {
	if j.then != nil {
		defer sched.Current().Conclude(j.then)
	}
	j.fn()
}

// moveJob takes j out of its list, if any, and adds it to another, unless that is nil.
func moveJob(j *job, to *wait.Queue[jobState]) {
	if from := j.Value.list; from != nil {
		from.Remove(j)
	}
	if j.Value.list = to; to != nil {
		to.Push(j)
	}
}

type whenFull uint8

const (
	refuseIfFull whenFull = iota
	waitIfFull
	acceptIfFull
)

// count changes the numbers of jobs in g, and so in its ancestors.
func (g *Group) count(queued, placed, unstarted int) {
	for a := range g.lineage {
		a.jobs.queued += queued
		a.jobs.placed += placed
		a.jobs.unstarted += unstarted
	}
	g.jobs.backlog += queued + unstarted
	g.contend()
}

func (a *admission) idle() bool { return a.queued+a.placed+a.applying == 0 }

// whenDrained returns nil if there are no jobs.
func (a *admission) whenDrained() *Chan[struct{}] {
	if a.drained == nil && a.queued+a.placed > 0 {
		a.drained = NewChan[struct{}](0)
	}
	return a.drained
}

func (g *Group) queuedJobs() int {
	if g.config.MaxActive == 0 {
		return g.jobs.queued + g.jobs.unstarted
	}
	return g.jobs.queued
}

// whereFull returns the group, j's or an ancestor, that has no room for j, or nil.
func whereFull(j *job, now int64) *Group {
	g := j.Value.group
	for a := range g.lineage {
		if a.encloses(j.Value.inside) {
			break
		}
		if a.config.MaxQueued > 0 && a.queuedJobs() >= a.config.MaxQueued || a == g && g.backedUp(now) {
			return a
		}
	}
	return nil
}

func (g *Group) admit(ctx context.Context, t *sched.Task, j *job, ifFull whenFull) error {
	now := g.sched.Now()
	g.object.Lock()
	g = g.revived(t)
	j.Value.group, j.Value.offeredAt = g, now
	if j.Value.droppable {
		j.Value.patience = g.maxQueueDelay()
	}
	var err error
	switch full := whereFull(j, now); {
	case j.Value.withdrawn:
		err = context.Canceled
	case g.closed || g.key.dropped:
		err = ErrClosed
	case g.rt.sched.Closing() && !g.rt.owns(t):
		err = errShutDown
	case full == nil || ifFull == acceptIfFull || ifFull == waitIfFull && g.holdsUp(j.Value.inside):
		err = g.accept(t, j, now, false)
	case ifFull == refuseIfFull:
		for a := range g.lineage {
			a.jobs.refused++
		}
		err = ErrFull
	default:
		j.Value.answered = NewChan[struct{}](0)
		g.jobs.applying++
		moveJob(j, &full.jobs.applicants)
		g.object.Unlock()
		return g.awaitAnswer(ctx, t, j)
	}
	if g.object.Unlock(); err == ErrClosed || err == ErrFull {
		return g.refusal(err)
	}
	return err
}

// accept fails only if Shutdown has just begun and no job is holding it up.
func (g *Group) accept(t *sched.Task, j *job, now int64, behindOthers bool) error {
	j.Value.accepted, j.Value.acceptedAt = true, now
	full := whereNoPlace(j)
	if full == nil {
		return g.place(t, j, behindOthers)
	}
	moveJob(j, queueFor(j, full))
	g.count(1, 0, 0)
	return nil
}

func (g *Group) place(t *sched.Task, j *job, accepted bool) error {
	a := &g.jobs
	if a.starter == nil {
		a.starter = g.startJob
	}
	if a.spareStarters > 0 {
		a.spareStarters--
	} else if g.sched.Start(t, a.starter, accepted) != nil {
		return errShutDown
	}
	moveJob(j, &a.ready)
	g.count(0, 1, 1)
	return nil
}

func (g *Group) awaitAnswer(ctx context.Context, t *sched.Task, j *job) error {
	var shutdown Case
	if !g.rt.owns(t) {
		shutdown = DoneCase(g.rt.ctx)
	}
	chosen := Select(j.Value.answered.RecvCase(nil, nil), DoneCase(ctx), shutdown, j.Value.lateCase())
	g.object.Lock()
	accepted, withdrawn := j.Value.accepted, j.Value.withdrawn
	if !accepted {
		endApplication(j)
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
	case chosen == 2:
		return errShutDown
	}
	return g.shed(j)
}

// endApplication reports whether j, which has not been accepted, was an applicant.
func endApplication(j *job) (was bool) {
	if was = j.Queued(); was {
		moveJob(j, nil)
		j.Value.group.jobs.applying--
	}
	return was
}

// recallApplicants sends those for closed groups back there, to be refused.
func (g *Group) recallApplicants() {
	for next := g.jobs.applicants.First(); next != nil; {
		j := next
		if next = j.Next(); j.Value.group.closed && j.Value.group != g {
			moveJob(j, &j.Value.group.jobs.applicants)
		}
	}
}

// withdraw frees the room of a job whose function will now do nothing.
func (g *Group) withdraw(j *job) {
	t := sched.Current()
	g.sched.Interleave(t, sched.OpWithdraw)
	g.object.Lock()
	j.Value.withdrawn = true
	if !j.Queued() {
		g.object.Unlock()
		return
	}
	g, applying := j.Value.group, !j.Value.accepted
	switch {
	case applying:
		endApplication(j)
	case j.Value.list == &g.jobs.ready:
		moveJob(j, nil)
		g.jobs.spareStarters++
		g.count(0, -1, -1)
	default:
		moveJob(j, nil)
		g.count(-1, 0, 0)
	}
	if g.advanceAndUnlock(t, g); applying {
		j.Value.answered.Close()
	}
}

// startJob is the body of a starter.
func (g *Group) startJob() {
	t := sched.Current()
	now := t.Now()
	g.object.Lock()
	j := g.jobs.ready.First()
	if j == nil {
		g.jobs.spareStarters--
		g.object.Unlock()
		return
	}
	moveJob(j, nil)
	g.count(0, 0, -1)
	g.noteStart(&j.Value, now)
	g.advanceAndUnlock(t, g)
	defer t.Conclude(func() {
		g.sched.Interleave(t, sched.OpEndJob)
		g.object.Lock()
		g.count(0, -1, 0)
		if g.advanceAndUnlock(t, g); j.Value.then != nil {
			j.Value.then()
		}
	})
	g.sched.Interleave(t, sched.OpBeginJob) // jobs are taken in order, but need not begin in it
	j.Value.fn()
}

// advanceAndUnlock moves jobs on as far as the limits allow, after something has changed in the
// given groups, which share g's lock.
func (g *Group) advanceAndUnlock(t *sched.Task, changed ...*Group) {
	place := func(j *job) {
		home := j.Value.group
		moveJob(j, nil)
		home.count(-1, 0, 0)
		home.place(t, j, true)
		if len(changed) == 0 || changed[len(changed)-1] != home {
			changed = append(changed, home)
		}
	}
	for _, freed := range changed {
		for j := freed.nextBorrower(); j != nil; j = freed.nextBorrower() {
			place(j)
		}
	}
	for j := g.nextToPlace(); j != nil; j = g.nextToPlace() {
		place(j)
	}
	var due []*Chan[struct{}]
	for _, home := range changed {
		due = home.review(t, due)
	}
	g.object.Unlock()
	for _, c := range due {
		c.Close()
	}
}

// review answers the applicants in g and its ancestors that it can, and adds to due what must
// be closed to tell them, and those who Wait.
func (g *Group) review(t *sched.Task, due []*Chan[struct{}]) []*Chan[struct{}] {
	for at := range g.lineage {
		a := &at.jobs
		for j := a.applicants.First(); j != nil; j = a.applicants.First() {
			home, now := j.Value.group, g.sched.Now()
			if full := whereFull(j, now); full == at && !home.closed {
				break
			} else if full != nil && !home.closed {
				moveJob(j, &full.jobs.applicants)
				continue
			}
			endApplication(j)
			if due = append(due, j.Value.answered); !home.closed {
				home.accept(t, j, now, true)
			}
		}
		if a.drained != nil && a.queued+a.placed == 0 {
			due, a.drained = append(due, a.drained), nil
		}
		if at.closed && a.queued == 0 && !at.sched.Closed() { // it would be forgotten while it had no task
			at.sched.Close()
		}
	}
	return due
}
