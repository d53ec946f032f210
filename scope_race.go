package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/race"
	"github.com/gmp/gmp/internal/sched"
)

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
		go o.ending.watch(func() { o.err = f(ctx) }, func() {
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
		o.ending.resume()
		return o.err
	}
}
