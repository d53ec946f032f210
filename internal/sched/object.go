package sched

import (
	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/race"
)

// An Object is the identity and the lock of something that tasks operate on: a
// channel, a mutex. A task must not park, or pass a scheduling point, with one locked.
type Object struct {
	atomics.SpinLock
	rank atomics.Uint64
}

var ranks atomics.Uint64

// Rank orders objects that are locked together. It is given out on first use,
// so that making a channel touches nothing shared.
func (o *Object) Rank() uint64 {
	if o.rank.Load() == 0 {
		race.Hide()
		o.rank.CompareAndSwap(0, ranks.Add(1))
		race.Show()
	}
	return o.rank.Load()
}
