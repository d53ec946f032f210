package sched

import (
	"math/bits"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// Every runtime counts from one epoch, so a deadline means the same in all.
var epoch = time.Now()

func realNow() int64 { return int64(time.Since(epoch)) }

func (rt *Runtime) now() int64 {
	if c := rt.heldClock.Load(); c != nil {
		return c.Load()
	}
	return realNow()
}

// HoldClock makes clock, which must be above zero, the time of a runtime that has
// had no work yet. Only the caller moves it, so no slice or spin ends by itself, and
// no blocking lasts long enough to be noticed. Its tasks must set no timers.
func (rt *Runtime) HoldClock(clock *atomic.Int64) { rt.heldClock.Store(clock) }

// Now reads the clock of t's runtime, in nanoseconds. t may be nil.
func (t *Task) Now() int64 {
	if t == nil || t.rt == nil {
		return realNow()
	}
	return t.rt.now()
}

// Time converts a reading of t's clock. t may be nil.
func (t *Task) Time(reading int64) time.Time {
	if d := t.Director(); d != nil {
		return d.Time(reading)
	}
	now := time.Now() // not the epoch: the wall clock may have been set since
	return now.Add(time.Duration(reading) - now.Sub(epoch))
}

// Choose returns a number from 0 to n-1, drawn by t's runtime.
func (t *Task) Choose(n int) int {
	if t.m == nil {
		return atomics.Choose(n)
	}
	if d := t.rt.director; d != nil {
		return d.Choose(n)
	}
	return t.m.choose(n)
}

func (m *machine) choose(n int) int {
	scaled, _ := bits.Mul64(m.random.Uint64(), uint64(n))
	return int(scaled)
}
