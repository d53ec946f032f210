package soak

import (
	"errors"
	"fmt"
	"sync/atomic"
)

// A unit is a kind of thing that is counted in and out.
type unit int

const (
	tasks    unit = iota // in when accepted, out when run
	calls                // by Join and For: in when asked for, out when made
	messages             // in when sent, out when received
	locks                // in when acquired, out as counted under the lock
	timers               // in when set, out when fired or stopped
	units
)

var unitNames = [units]string{"tasks", "calls", "messages", "locks", "timers"}

// A batch is a set of numbered things, as one task counts them. The sum of their
// hashes keeps a loss and a double from cancelling out.
type batch struct{ count, sum uint64 }

func (b *batch) add(id uint64) {
	id *= 0x9e3779b97f4a7c15
	b.count++
	b.sum += (id ^ id>>29) * 0xbf58476d1ce4e5b9
}

// A column is the sum of many tasks' batches.
type column struct{ count, sum atomic.Uint64 }

func (c *column) post(b *batch) {
	c.count.Add(b.count)
	c.sum.Add(b.sum)
}

func (c *column) add(id uint64) {
	var b batch
	b.add(id)
	c.post(&b)
}

// A ledger is one activity's accounts for one round.
type ledger [units]struct{ in, out column }

func (l *ledger) balance(name string) (err error) {
	for u := range units {
		in, out := &l[u].in, &l[u].out
		if n, m := in.count.Load(), out.count.Load(); n > m {
			err = errors.Join(err, fmt.Errorf("%s: %d of %d %s lost", name, n-m, n, unitNames[u]))
		} else if n < m {
			err = errors.Join(err, fmt.Errorf("%s: %d of %d %s doubled", name, m-n, n, unitNames[u]))
		} else if in.sum.Load() != out.sum.Load() {
			err = errors.Join(err, fmt.Errorf("%s: %d %s went in, and as many came out, but not the same ones", name, n, unitNames[u]))
		}
	}
	return err
}
