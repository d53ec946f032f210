package gmp

import "context"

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
	o.ending.resume()
	return f.value, o.err
}

// DoneCase returns a case for [Select] that is ready once Wait would not wait.
// Unlike Wait, it lends no place.
func (f *Future[T]) DoneCase() Case { return f.settled.RecvCase(nil, nil) }
