package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/histogram"
)

// Stats describes a runtime. It is gathered one processor at a time, so its parts
// agree exactly only when nothing is running. Until then, Parked may include tasks
// that are on their way from a queue to a processor.
type Stats struct {
	// Now:
	Procs, IdleProcs int
	Machines         int
	SpinningMachines int // looking for work
	IdleMachines     int // asleep
	BlockedMachines  int // still in a task, whose processor was handed off
	Stacks           int // in use or kept for reuse
	Running          int // tasks that hold a processor
	Queued           int // tasks that are waiting for one
	Parked           int // tasks that are waiting for anything else of gmp's

	// Since New:
	Spawned, Completed uint64
	Switches           uint64 // times that a task was started or resumed
	Steals, Stolen     uint64 // thefts, and the tasks taken in them
	Spills             uint64 // times that a local queue overflowed
	Handoffs           uint64
	Migrations         uint64 // times that a task ran on another processor than it came from
	Stalls             uint64
	GlobalLocks        uint64        // acquisitions of locks that all processors share
	GlobalLockWait     time.Duration // time spent waiting for those
	RunDelay           Histogram     // from runnable to running; sampled when tasks are brief
}

// Stats returns the runtime's current state and its totals.
func (rt *Runtime) Stats() Stats {
	rt.sched.Interleave(sched.Current(), sched.OpInspect)
	s := rt.sched.Stats()
	return Stats{
		Procs:            s.Procs,
		IdleProcs:        s.IdleProcs,
		Machines:         s.Machines,
		SpinningMachines: s.Spinning,
		IdleMachines:     s.Sleeping,
		BlockedMachines:  s.Blocked,
		Stacks:           s.Stacks,
		Running:          s.Running,
		Queued:           s.Queued,
		Parked:           s.Parked(s.Blocked),
		Spawned:          s.Spawned,
		Completed:        s.Completed,
		Switches:         s.Switches,
		Steals:           s.Steals,
		Stolen:           s.Stolen,
		Spills:           s.Spills,
		Handoffs:         s.Handoffs,
		Migrations:       s.Migrations,
		Stalls:           s.Stalls,
		GlobalLocks:      s.Locks,
		GlobalLockWait:   time.Duration(s.LockWait),
		RunDelay:         Histogram{s.Delays},
	}
}

// A Histogram is a distribution of durations, in buckets that double in width.
type Histogram struct{ h histogram.Histogram }

// Count returns the number of durations.
func (h Histogram) Count() uint64 { return h.h.Count() }

// Mean returns their mean, or zero if there are none.
func (h Histogram) Mean() time.Duration { return time.Duration(h.h.Sum / float64(max(h.Count(), 1))) }

// SumSeconds returns their sum, which can be more than a Duration holds.
func (h Histogram) SumSeconds() float64 { return h.h.Sum / float64(time.Second) }

// Quantile estimates the duration that a fraction q of them do not exceed.
func (h Histogram) Quantile(q float64) time.Duration { return time.Duration(h.h.Quantile(q)) }

// Sub returns the durations that were added after earlier was taken.
func (h Histogram) Sub(earlier Histogram) Histogram {
	h.h.Remove(&earlier.h)
	return h
}

// Buckets yields the upper bound of each bucket, in order, and the number of
// durations in it. The last bucket also holds all that are longer.
func (h Histogram) Buckets(yield func(bound time.Duration, count uint64) bool) {
	for i, count := range h.h.Counts {
		if !yield(time.Duration(histogram.Bound(i)), count) {
			return
		}
	}
}
