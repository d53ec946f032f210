package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/wait"
)

// members is a scope's functions, under the scope's lock. One moves through
//
//	queue     waiting for a place under Limit
//	launched  has a place, and is a task or a job that has not started
//	running   until it returns
//
// Whoever takes a member out of launched, or out of queue for good, owns it, and
// must settle it and then make it leave. So it runs or is dropped, never both.
type members struct {
	queue, launched    wait.Queue[memberState]
	running            map[*sched.Task]struct{} // kept only if there is a Limit
	placed, unfinished int
	borrower           *member // has the one place that whoever waits for the scope can lend; see Group.lendPlace
}

type member = wait.Waiter[memberState]

type memberState struct {
	fn       func(context.Context) error
	job      job  // what runs it, whether as a job or as a child
	child    bool // it was added from within the scope's group
	meters   *sched.Metering
	placed   bool
	started  bool
	outcome  outcome
	dequeued *Chan[error]    // if set, told when it gets a place or is dropped
	settled  *Chan[struct{}] // if set, closed once it has an outcome
}

func (s *Scope) newMember(f func(context.Context) error, settled *Chan[struct{}]) *member {
	if race.Enabled && settled == nil && s.config.Limit == 0 { // a future or a limit promises an order
		f = s.apart(f)
	}
	m := &member{Value: memberState{fn: f, settled: settled}}
	m.Value.job.Value = jobState{
		fn: func() { s.runMember(m) },
		then: func() {
			if m.Value.started {
				s.leave(m)
			}
		},
	}
	return m
}

// add returns an error if it knows that m will not run.
func (s *Scope) add(ctx context.Context, m *member, ifFull whenFull) error {
	t := sched.Enter(sched.OpSubmit, &s.object)
	m.Value.child = s.config.Group == nil || s.config.Group.holds(t)
	m.Value.job.Value.inside, m.Value.meters = groupOf(t), t.Metering()
	all, err := &s.members, ctx.Err()
	s.object.Lock()
	if s.awaited && all.unfinished == 0 {
		s.object.Unlock()
		panic("gmp: a function was added to a Scope after Wait")
	}
	all.unfinished++
	if err == nil {
		err = s.ctx.Err() // under the lock, or dropUnstarted could miss m
	}
	if err != nil {
		s.object.Unlock()
		s.drop(m, err)
		return err
	}
	if s.hasPlace() {
		all.place(m)
		s.object.Unlock()
		gaveUp, err := s.launch(ctx, m, ifFull)
		if gaveUp {
			s.leave(m)
		}
		return err
	}
	if ifFull == waitIfFull {
		m.Value.dequeued = NewChan[error](1)
	}
	all.queue.Push(m)
	if s.object.Unlock(); ifFull == waitIfFull {
		return s.awaitPlace(ctx, m)
	}
	return nil
}

func (s *Scope) hasPlace() bool { return s.config.Limit == 0 || s.members.placed < s.config.Limit }

func (all *members) place(m *member) {
	m.Value.placed = true
	all.placed++
	all.launched.Push(m)
	if j := &m.Value.job.Value; all.borrower == nil && j.inside != nil && !m.Value.child {
		all.borrower, j.borrows = m, true
	}
}

func (s *Scope) awaitPlace(ctx context.Context, m *member) error {
	verdict, _, err := m.Value.dequeued.RecvContext(ctx)
	if err == nil {
		return verdict
	}
	s.object.Lock()
	queued := m.Queued() && !m.Value.placed
	if queued {
		s.members.queue.Remove(m)
	}
	if s.object.Unlock(); queued {
		s.drop(m, err)
	}
	verdict, _ = m.Value.dequeued.Recv()
	return verdict
}

// launch makes a task or a job of m, which has a place. If it gave up, it has
// settled m, and the caller must make it leave.
func (s *Scope) launch(ctx context.Context, m *member, ifFull whenFull) (gaveUp bool, err error) {
	g, j := s.config.Group, &m.Value.job
	if g == nil || m.Value.child && g.holds(sched.Current()) {
		Go(j.Value.runUncounted)
		return false, nil
	}
	if err = g.submit(ctx, j, ifFull); err == nil {
		return false, nil
	}
	if !s.take(m, nil) {
		return false, s.ctx.Err()
	}
	s.settle(m, outcome{err: err, dropped: err == ctx.Err()})
	return true, err
}

// take makes the caller the owner of a launched member, unless it has been
// dropped. runner, if not nil, is the task that will run it.
func (s *Scope) take(m *member, runner *sched.Task) bool {
	all := &s.members
	s.object.Lock()
	defer s.object.Unlock()
	if !m.Queued() {
		return false
	}
	all.launched.Remove(m)
	if runner != nil && all.running != nil {
		m.Task, all.running[runner] = runner, struct{}{}
	}
	return true
}

func (s *Scope) runMember(m *member) {
	if m.Value.started = s.take(m, sched.Current()); !m.Value.started {
		return
	}
	var o outcome
	o.ending.Watch(func() {
		o.err = s.ctx.Err()
		if o.dropped = o.err != nil; !o.dropped {
			sched.Current().RunMetered(m.Value.meters, func() { o.err = m.Value.fn(s.inner) })
		}
	}, func() { sched.Current().Conclude(func() { s.settle(m, o) }) })
}

// leave counts a settled member out, and passes its place on.
func (s *Scope) leave(m *member) {
	for all := &s.members; m != nil; {
		var next *member
		m.Value.fn = nil // a future keeps m
		s.object.Lock()
		delete(all.running, m.Task)
		if m.Value.placed {
			all.placed--
		}
		heir := all.passLoan(m)
		if s.hasPlace() && s.ctx.Err() == nil {
			if next = all.queue.Pop(); next != nil {
				all.place(next)
			}
		}
		all.unfinished--
		last := s.awaited && all.unfinished == 0
		if s.object.Unlock(); last {
			s.ended.Close()
		}
		if heir != nil {
			s.config.Group.lendPlace(&heir.Value.job)
		}
		if m = nil; next != nil && s.launchQueued(next) {
			m = next
		}
	}
}

// passLoan returns the member that is to borrow in place of one that is leaving, if any.
func (all *members) passLoan(leaving *member) (heir *member) {
	if all.borrower == leaving {
		for heir = all.launched.First(); heir != nil && (heir.Value.child || heir.Value.job.Value.inside == nil); {
			heir = heir.Next()
		}
		all.borrower = heir
	}
	return heir
}

// launchQueued is launch for a member that has waited. It may go over the group's
// MaxQueued, since the caller must not wait and Limit bounds the excess.
func (s *Scope) launchQueued(m *member) (gaveUp bool) {
	gaveUp, err := s.launch(context.Background(), m, acceptIfFull)
	if m.Value.dequeued != nil {
		m.Value.dequeued.Send(err)
	}
	return gaveUp
}

// lendPlace launches m, if it is still queued, over the limit: the caller has a
// place, and is about to do nothing with it but wait for m.
func (s *Scope) lendPlace(m *member) (queued bool) {
	s.object.Lock()
	queued = m.Queued() && !m.Value.placed
	if queued {
		s.members.queue.Remove(m)
		s.members.place(m)
		m.Value.child = true
	}
	if s.object.Unlock(); queued && s.launchQueued(m) {
		s.leave(m)
	}
	return queued
}

// drop ends a member that the caller owns, without running it.
func (s *Scope) drop(m *member, why error) {
	s.settle(m, outcome{err: why, dropped: true})
	if !m.Value.placed && m.Value.dequeued != nil {
		m.Value.dequeued.Send(why)
	}
	s.leave(m)
}

// dropUnstarted follows cancellation, so that Wait need not outlast other work
// that is ahead in the group.
func (s *Scope) dropUnstarted() {
	for {
		s.object.Lock()
		m := s.members.queue.Pop()
		if m == nil {
			m = s.members.launched.Pop()
		}
		if s.object.Unlock(); m == nil {
			return
		}
		if g := s.config.Group; g != nil {
			g.withdraw(&m.Value.job)
		}
		s.drop(m, s.ctx.Err())
	}
}

// apart keeps the scope's lock from ordering f before the functions that start
// after it, which would hide their races from the detector. f gets a goroutine
// that never takes the lock, and if it succeeds only Wait is ordered after it.
// It is no use to a task, which the scheduler's locks order anyway.
func (s *Scope) apart(f func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if sched.Current() != nil {
			return f(ctx)
		}
		var o outcome
		succeeded := make(chan bool)
		go o.ending.Watch(func() { o.err = f(ctx) }, func() {
			ok := o.err == nil && o.ending == ending{}
			race.Release(s)
			race.Hide()
			succeeded <- ok
			race.Show()
		})
		race.Hide()
		ok := <-succeeded
		if race.Show(); ok {
			return nil
		}
		race.Acquire(s)
		o.ending.Resume()
		return o.err
	}
}
