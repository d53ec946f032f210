package gmp

import (
	"context"
	"errors"
	"fmt"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/race"
)

// ScopeConfig configures a [Scope] or a [Map]. The zero value runs every function
// at once, as a child, and stops at the first error.
type ScopeConfig struct {
	// Limit is how many functions may have started and not returned. The rest
	// wait in order, and take no stack. Zero means no limit.
	Limit int

	// Group, if set, is where the functions run, each as a job. If the group
	// refuses one, that is the function's error. Those that the group's own tasks
	// add are children, so that nesting cannot deadlock.
	Group *Group

	// KeepGoing stops an error from cancelling the scope. A panic still does.
	KeepGoing bool

	// AllErrors makes Wait return every error, joined, and not only the first.
	AllErrors bool
}

// A Scope runs functions as tasks, and waits for them. It is cancelled when its
// parent context is, or when a function fails or panics. Functions that have not
// started by then are dropped: they never run, and Wait reports it.
//
// Unless [ScopeConfig.Group] is set, a function is a child, as from [Go], of the
// task that adds it or of the one whose place it has waited for. The methods may
// be called from any goroutine or task, including the scope's own.
type Scope struct {
	config       ScopeConfig
	ctx          context.Context
	inner        context.Context // ctx, marked so that the scope knows its own callers
	cancel       context.CancelCauseFunc
	stopWatching func() bool
	ended        Chan[struct{}]

	object  sched.Object // guards the rest
	members members
	awaited bool
	errs    []error
	dropped int
	dropErr error // why the first was dropped
	ending  ending
}

// NewScope returns an empty scope. Wait must follow, or a function's panic would
// go unseen. It panics if the limit is negative.
func NewScope(ctx context.Context, config ScopeConfig) *Scope {
	if config.Limit < 0 {
		panic(fmt.Sprintf("gmp: ScopeConfig.Limit is %d: want a positive number, or 0 for no limit", config.Limit))
	}
	s := &Scope{config: config, stopWatching: func() bool { return false }}
	s.ctx, s.cancel = context.WithCancelCause(ctx)
	s.inner = context.WithValue(s.ctx, s, s)
	if config.Limit > 0 {
		s.members.running = make(map[*sched.Task]struct{})
	}
	// Otherwise every function is already a task, and will drop itself.
	if config.Limit > 0 || config.Group != nil {
		s.stopWatching = sched.Current().WhenDone(s.ctx, s.dropUnstarted)
	}
	return s
}

// Context returns a context that is done once the scope is cancelled or Wait has
// returned. If a function's error or panic cancelled it, that is its cause.
func (s *Scope) Context() context.Context { return s.ctx }

// Go adds f, which is given a context that is done when the scope's is. Go never
// waits: at the limit f is queued, and in a full group it fails with [ErrFull].
// It panics if Wait has returned.
func (s *Scope) Go(f func(context.Context) error) {
	mustHave(f != nil, "Scope.Go")
	s.add(context.Background(), s.newMember(f, nil), refuseIfFull)
}

// Submit is Go, but slows a producer down: it waits for a place under the limit,
// and for room in the group. If it returns an error f will not run, and Wait
// reports that too. It does not wait if it is called by one of the scope's
// functions, or with a context that comes from one; see [Scope.SubmitOrRun].
func (s *Scope) Submit(ctx context.Context, f func(context.Context) error) error {
	mustHave(f != nil, "Scope.Submit")
	ifFull := waitIfFull
	if s.encloses(ctx) {
		ifFull = acceptIfFull
	}
	return s.add(ctx, s.newMember(f, nil), ifFull)
}

// SubmitOrRun is Submit for a producer that may be one of the scope's functions.
// Where Submit would queue f beyond the limit, f runs at once in the caller's place,
// and SubmitOrRun waits for it to end, or for ctx. So no functions pile up, and
// producers that hold every place still get on. The caller must hold nothing that f
// waits for. f's own error goes to Wait.
func (s *Scope) SubmitOrRun(ctx context.Context, f func(context.Context) error) error {
	mustHave(f != nil, "Scope.SubmitOrRun")
	if !s.encloses(ctx) {
		return s.add(ctx, s.newMember(f, nil), waitIfFull)
	}
	m := s.newMember(f, NewChan[struct{}](0))
	err := s.add(ctx, m, acceptIfFull)
	if err == nil && s.lendPlace(m) {
		m.Value.settled.RecvContext(ctx)
	}
	return err
}

// Wait returns when every function has ended or been dropped. It returns the
// first error or, if there is none but functions were dropped, the context's. A
// panic or Goexit in a function continues in the caller, a panic as a
// [*PanicError]. The scope's own functions must not call it.
func (s *Scope) Wait() error {
	s.object.Lock()
	last := !s.awaited && s.members.unfinished == 0
	s.awaited = true
	if s.object.Unlock(); last {
		s.ended.Close()
	}
	s.ended.Recv()
	race.Acquire(s)
	s.stopWatching()
	s.cancel(nil)
	s.ending.Resume()
	switch {
	case len(s.errs) == 0:
		return s.dropErr
	case s.config.AllErrors:
		return errors.Join(append(s.errs[:len(s.errs):len(s.errs)], s.dropErr)...)
	}
	return s.errs[0]
}

// Dropped returns how many functions cancellation has kept from running so far.
func (s *Scope) Dropped() int {
	s.object.Lock()
	defer s.object.Unlock()
	return s.dropped
}

// encloses reports whether the caller is working for one of s's functions, and so
// may be holding the place that it would wait for.
func (s *Scope) encloses(ctx context.Context) bool {
	if ctx.Value(s) != nil {
		return true
	}
	t := sched.Current()
	s.object.Lock()
	defer s.object.Unlock()
	_, own := s.members.running[t]
	return own && t != nil
}

// An outcome is what became of a function.
type outcome struct {
	err     error
	ending  ending
	dropped bool
}

// settle records m's outcome, and cancels the scope if that calls for it.
func (s *Scope) settle(m *member, o outcome) {
	var cause error
	s.object.Lock()
	switch {
	case o.dropped:
		if s.dropped++; s.dropErr == nil {
			s.dropErr = o.err
		}
	case o.ending != ending{}:
		if s.ending.Panicked == nil {
			s.ending = o.ending
		}
		if cause = context.Canceled; o.ending.Panicked != nil {
			cause = o.ending.Panicked
		}
	case o.err != nil:
		if s.config.AllErrors || len(s.errs) == 0 {
			s.errs = append(s.errs, o.err)
		}
		if !s.config.KeepGoing {
			cause = o.err
		}
	}
	s.object.Unlock()
	// First, so that a future's waiter sees this error and not the cancellation.
	if m.Value.outcome = o; m.Value.settled != nil {
		m.Value.settled.Close()
	}
	if cause != nil {
		s.cancel(cause)
	}
}

// A Future is the result of a function that [Async] has added to a scope. Any
// number of goroutines and tasks may wait for it.
type Future[T any] struct {
	scope   *Scope
	member  *member
	settled Chan[struct{}]
	value   T
}

// Async is [Scope.Go] for a function with a result. The function's error or panic
// goes to the scope as well as to the future, so none is lost if nobody asks.
func Async[T any](s *Scope, f func(context.Context) (T, error)) *Future[T] {
	mustHave(f != nil, "Async")
	future := &Future[T]{scope: s}
	future.member = s.newMember(func(ctx context.Context) (err error) {
		future.value, err = f(ctx)
		return err
	}, &future.settled)
	s.add(context.Background(), future.member, refuseIfFull)
	return future
}

// Wait returns what the function returned, or the reason why it never ran. If ctx
// is done first it returns ctx.Err, and the function goes on. A panic or Goexit in
// the function continues in the caller, a panic as a [*PanicError].
//
// If the function is queued at the scope's limit, and Wait is called by another of
// the scope's functions or with a context that comes from one, it starts at once
// in the waiter's place.
func (f *Future[T]) Wait(ctx context.Context) (T, error) {
	if s := f.scope; s.config.Limit > 0 && ctx.Err() == nil && s.encloses(ctx) {
		s.lendPlace(f.member)
	}
	if _, _, err := f.settled.RecvContext(ctx); err != nil {
		if _, _, ready := f.settled.TryRecv(); !ready {
			return *new(T), err
		}
	}
	o := f.member.Value.outcome
	o.ending.Resume()
	return f.value, o.err
}

// DoneCase returns a case for [Select] that is ready once Wait would not wait.
// Unlike Wait, it lends no place.
func (f *Future[T]) DoneCase() Case { return f.settled.RecvCase(nil, nil) }

// Map calls f for each item, in a [Scope] with the given config, and returns the
// results in the items' order. The error is that of [Scope.Wait]. Even then there
// is a result for each item: what f returned, or zero if it was not called.
//
// Each call is a task. For calls that are brief and never wait, [For] is cheaper.
func Map[T, R any](ctx context.Context, config ScopeConfig, items []T, f func(context.Context, T) (R, error)) ([]R, error) {
	mustHave(f != nil, "Map")
	results := make([]R, len(items))
	s := NewScope(ctx, config)
	for i, item := range items {
		call := func(ctx context.Context) (err error) {
			results[i], err = f(ctx, item)
			return err
		}
		// Submit's error comes back from Wait.
		if s.Submit(ctx, call) != nil && s.ctx.Err() != nil {
			break
		}
	}
	return results, s.Wait()
}
