package sched

import (
	"slices"

	"github.com/gmp/gmp/internal/sched/histogram"
)

// Counts are kept in each lane, under its processor's lock, so that counting
// costs an increment and shares nothing.
type Counts struct {
	Spawned, Completed, Switches                 uint64
	Steals, Stolen, Spills, Handoffs, Migrations uint64
	Ran, CPU                                     int64
}

func (c *Counts) add(d Counts) {
	c.Spawned += d.Spawned
	c.Completed += d.Completed
	c.Switches += d.Switches
	c.Steals += d.Steals
	c.Stolen += d.Stolen
	c.Spills += d.Spills
	c.Handoffs += d.Handoffs
	c.Migrations += d.Migrations
	c.Ran += d.Ran
	c.CPU += d.CPU
}

// Usage is the sum over one group, or over all of them. It is gathered a queue
// at a time, so it is exact only when nothing is moving.
type Usage struct {
	Counts
	Queued, Running int
	Locks           uint64
	LockWait        int64
	Delays          histogram.Histogram
}

func (u *Usage) add(v Usage) {
	u.Counts.add(v.Counts)
	u.Queued += v.Queued
	u.Running += v.Running
	u.Locks += v.Locks
	u.LockWait += v.LockWait
	u.Delays.Merge(&v.Delays)
}

// subtract undoes add, for a group that has no tasks.
func (u *Usage) subtract(v Usage) {
	u.Counts.add(Counts{-v.Spawned, -v.Completed, -v.Switches, -v.Steals, -v.Stolen, -v.Spills, -v.Handoffs, -v.Migrations, -v.Ran, -v.CPU})
	u.Locks -= v.Locks
	u.LockWait -= v.LockWait
	u.Delays.Remove(&v.Delays)
}

// addLane needs the lane's lock.
func (u *Usage) addLane(l *lane) {
	u.Counts.add(l.counts)
	u.Queued += l.len()
	if l.next != nil {
		u.Queued++
	}
	if l.p.lane == l && l.p.running != nil {
		u.Running++
	}
	if l.delays != nil {
		u.Delays.Merge(l.delays)
	}
}

// addLock needs l held, and does not count that.
func (u *Usage) addLock(l *sharedLock) {
	l.use.taken--
	u.Locks += l.use.taken
	u.LockWait += l.use.waited
}

// Parked returns how many tasks are unaccounted for, given those blocked.
func (u *Usage) Parked(blocked int) int {
	return max(int(u.Spawned-u.Completed)-u.Queued-u.Running-blocked, 0)
}

func (q *globalQueue) usage() (u Usage) {
	q.mu.Lock()
	defer q.mu.Unlock()
	u.Spawned, u.Queued = q.spawned, q.entries.Len()
	u.addLock(&q.mu)
	return u
}

// Usage returns the totals of g's own tasks.
func (g *Group) Usage() (u Usage) {
	for _, l := range g.allLanes() {
		l.p.mu.Lock()
		u.addLane(l)
		l.p.mu.Unlock()
	}
	u.add(g.global.usage())
	u.CPU += g.cpu.Load()
	return u
}

func (s *groupSet) usage() Usage {
	s.mu.Lock()
	u, all := s.removed, slices.Clone(s.all)
	s.mu.Unlock()
	for _, g := range all {
		u.add(g.Usage())
	}
	return u
}

// Stats describes a whole runtime.
type Stats struct {
	Usage
	Procs, IdleProcs                              int
	Machines, Spinning, Sleeping, Blocked, Stacks int
	Stalls                                        uint64
}

// Stats returns the runtime's totals.
func (rt *Runtime) Stats() Stats {
	rt.followGOMAXPROCS() // the monitor of an idle runtime is asleep
	s := Stats{Usage: rt.groups.usage(), Stalls: rt.stalls.Load(), Stacks: int(rt.stacks.live.Load())}
	for _, l := range []*sharedLock{&rt.fair.mu, &rt.stacks.mu} {
		l.Lock()
		s.addLock(l)
		l.Unlock()
	}
	rt.mu.Lock()
	defer rt.mu.Unlock()
	s.addLock(&rt.mu)
	s.Procs, s.IdleProcs = int(rt.procs.Load()), len(rt.idleProcs)
	s.Machines, s.Sleeping, s.Blocked = rt.machines, len(rt.idleMachines), len(rt.detached.machines)
	s.Spinning = min(int(rt.spinning.Load()), rt.heldProcs) // wake counts one before it has a processor
	if rt.watcher.available() {
		s.Sleeping++
	}
	return s
}
