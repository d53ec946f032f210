package sched

import (
	"maps"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
)

// A task that holds a lock must not keep another group's tasks waiting while it waits for a
// turn itself. So once a tick the monitor looks at the contended locks, and for each holder
// that could run:
//
//   - lends its group the weight of the heaviest waiter's, until the next look;
//   - favours it, so that it runs before the other tasks of its group, for a slice at a time.
//
// All that a lock does is remember who holds it. That is only a hint, since any task may
// unlock, and a wrong one costs some fairness for a tick.

// A Lock is something that tasks hold while others wait.
type Lock interface {
	// Standoff adds the tasks concerned to s, unless the lock's Object is busy.
	Standoff(s *Standoff) (ok bool)
}

// A Standoff is who waits for whom. A waiter that has been woken to take the lock is a holder.
type Standoff struct{ Holders, Waiters []*Task }

type watchedLocks struct {
	mu    atomics.SpinLock
	added []*LockWatch
}

// HasGroups reports whether t is a task in a runtime where locks are worth watching. t may be
// nil or a guest.
func (t *Task) HasGroups() bool { return t != nil && t.rt != nil && t.rt.grouped.Load() }

// A LockWatch is the monitor's way to a lock that has waiters. It is apart from the lock, because
// once that has none the program may overwrite it. Its methods need the lock's Object.
type LockWatch struct {
	mu     atomics.SpinLock
	lock   Lock
	listed bool // with some monitor
}

// Started reports whether w, which may be nil, has been started and not stopped.
func (w *LockWatch) Started() bool { return w != nil && w.lock != nil }

// Start has a monitor ask l. t HasGroups.
func (w *LockWatch) Start(t *Task, l Lock) {
	w.mu.Lock()
	listed := w.listed
	w.lock, w.listed = l, true
	if w.mu.Unlock(); !listed {
		all := &t.rt.locks
		all.mu.Lock()
		all.added = append(all.added, w)
		all.mu.Unlock()
	}
}

// Stop returns when the monitor has done with the lock.
func (w *LockWatch) Stop() {
	w.mu.Lock()
	w.lock = nil
	w.mu.Unlock()
}

// ask reports whether w is still started.
func (w *LockWatch) ask(s *Standoff) (started bool) {
	for backoff := (atomics.Backoff{}); ; backoff.Wait() {
		w.mu.Lock()
		started = w.lock != nil
		w.listed = started
		answered := !started || w.lock.Standoff(s)
		if w.mu.Unlock(); answered {
			return started
		}
	}
}

// inheritance is the monitor's part.
type inheritance struct {
	locks   []*LockWatch
	lent    []*share
	favours map[*Group][]*Task
	patrons map[*Task][]*Group // for each holder at the last look, the groups that waited for it
	next    int64
}

func (in *inheritance) review(rt *Runtime, now int64) {
	if !rt.grouped.Load() || now < in.next {
		return
	}
	rt.locks.mu.Lock()
	in.locks = append(in.locks, rt.locks.added...)
	rt.locks.added = nil
	rt.locks.mu.Unlock()
	if len(in.locks) == 0 && in.patrons == nil {
		return
	}
	in.patrons = in.findPatrons(rt)
	favours := map[*Group][]*Task{}
	for holder, patrons := range in.patrons {
		g := holder.groupHint()
		if slices.ContainsFunc(patrons, func(patron *Group) bool { return patron != g }) {
			favours[g] = append(favours[g], holder)
		}
	}
	maps.DeleteFunc(favours, func(g *Group, holders []*Task) bool { return !g.canRunAny(holders) })
	in.lend(&rt.fair, favours)
	for g := range in.favours {
		g.favoured.Store(nil)
	}
	for g, holders := range favours {
		g.favoured.Store(&holders)
	}
	in.favours = favours
	done := rt.now()
	in.next = done + (done-now)*inheritanceShare
}

// findPatrons passes a holder's own on to whoever it waits for, one link at each look. It
// forgets the locks that have no waiter.
func (in *inheritance) findPatrons(rt *Runtime) (patrons map[*Task][]*Group) {
	var s Standoff
	in.locks = slices.DeleteFunc(in.locks, func(w *LockWatch) bool {
		s.Holders, s.Waiters = s.Holders[:0], s.Waiters[:0]
		started := w.ask(&s)
		waiting := map[*Group]struct{}{}
		for _, waiter := range s.Waiters {
			if waiter.rt == rt {
				waiting[waiter.groupHint()] = struct{}{}
			} else {
				waiting[rt.root] = struct{}{}
			}
			for _, patron := range in.patrons[waiter] {
				waiting[patron] = struct{}{}
			}
		}
		for _, holder := range s.Holders {
			if holder != nil && holder.rt == rt && len(waiting) > 0 {
				if patrons == nil {
					patrons = map[*Task][]*Group{}
				}
				patrons[holder] = slices.AppendSeq(patrons[holder], maps.Keys(waiting))
			}
		}
		return !started
	})
	return patrons
}

// groupHint may be called by anyone. By then the stack may have passed to another task.
//
//go:norace
func (t *Task) groupHint() *Group { return t.group }

// canRunAny reports whether any of these tasks is queued or has a processor. A group gets nothing
// for a holder that sleeps.
func (g *Group) canRunAny(tasks []*Task) bool {
	for _, l := range g.allLanes() {
		l.p.mu.Lock()
		running := l.p.running
		if l.p.mu.Unlock(); slices.Contains(tasks, running) {
			return true
		}
	}
	e, _ := g.findQueued(func(t *Task) bool { return slices.Contains(tasks, t) }, false)
	return e.ticket != 0
}

// lend replaces the last look's loans.
func (in *inheritance) lend(f *fairQueue, favours map[*Group][]*Task) {
	f.mu.Lock()
	defer f.unlock()
	loans := map[*share]int{}
	for g, holders := range favours {
		for _, holder := range holders {
			for _, patron := range in.patrons[holder] {
				g.borrow(patron, loans)
			}
		}
	}
	for s, weight := range loans {
		if s.lent < weight { // what it owes is at its own weight
			s.setVirtualTime(min(s.vtime, s.level.floor))
		}
	}
	for _, s := range in.lent {
		s.lent = 0
	}
	in.lent = slices.Collect(maps.Keys(loans))
	for s, weight := range loans {
		s.lent = weight
	}
}

// borrow finds the level in which g's line and the patron's compete. There g's may have the
// patron's weight, and in the levels below it goes first.
func (g *Group) borrow(patron *Group, loans map[*share]int) {
	for s := range g.path {
		weight, met := MaxWeight, false
		for rival := range patron.path {
			if rival.level == s.level {
				weight, met = rival.weight, true
			}
		}
		if weight > max(s.weight, loans[s]) {
			loans[s] = weight
		}
		if met {
			return
		}
	}
}

// favourites returns the holders that come first in g now, or nil.
func (g *Group) favourites(now int64) *[]*Task {
	if holders := g.favoured.Load(); holders != nil && now >= g.favourFrom.Load() {
		return holders
	}
	return nil
}

// favoursOther reports whether t should give way to a holder in its group.
func (g *Group) favoursOther(t *Task, now int64) bool {
	holders := g.favourites(now)
	return holders != nil && !slices.Contains(*holders, t)
}

// endFavour is for a task that has had a slice. If it is a holder, the rest now get one.
func (g *Group) endFavour(t *Task, now int64) {
	if holders := g.favoured.Load(); holders != nil && slices.Contains(*holders, t) {
		g.favourFrom.Store(now + timeSlice)
	}
}

// takeFavoured returns a holder, if one is queued. Otherwise the favour lapses.
func (m *machine) takeFavoured(g *Group) (e entry) {
	if holders := g.favourites(m.p.now); holders != nil {
		e = m.takeQueued(g, func(t *Task) bool { return slices.Contains(*holders, t) })
		if e.ticket == 0 {
			g.favoured.CompareAndSwap(holders, nil)
		}
	}
	return e
}
