package gmp

import (
	"context"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/wait"
)

// A Case is one branch of a [Select], from [Chan.SendCase], [Chan.RecvCase],
// [DoneCase] or [DefaultCase]. It can be used again and again, and a Select of
// reused cases allocates nothing. The zero Case is never ready.
type Case struct {
	op        wait.Case
	ctx       context.Context
	isDefault bool
}

// DoneCase returns a case that is ready once ctx is done.
func DoneCase(ctx context.Context) Case {
	if ctx == nil {
		panic("gmp: DoneCase of a nil context")
	}
	return Case{ctx: ctx}
}

// DefaultCase returns the case that is chosen if no other is ready.
func DefaultCase() Case { return Case{isDefault: true} }

// Select waits until one of the cases can proceed, performs it and returns its
// index. If several can, it chooses uniformly. With no cases it waits forever. It
// panics if it chooses a send on a closed channel, or has two default cases.
func Select(cases ...Case) int {
	t := sched.Enter(sched.OpSelect, nil).OrGuest()
	s, fallback := wait.Begin(t), -1
	for i := range cases {
		c := &cases[i]
		if c.ctx != nil {
			s.AddContext(c.ctx)
			continue
		}
		if s.Add(c.op); c.isDefault {
			if fallback >= 0 {
				panic("gmp: Select with two default cases")
			}
			fallback = i
		}
	}
	chosen, verdict := s.Run(sched.OpSelect, fallback < 0)
	t.Release()
	if mustBeOpen(verdict); verdict == wait.NotYet {
		return fallback
	}
	return chosen
}
