package sched

import "github.com/gmp/gmp/internal/sched/atomics"

// Counting a group's live tasks in one place would cost every spawn a shared write. So
// whoever waits for the last to end leaves it to the monitor to look, once a tick.

type idleWatch struct {
	group  *Group
	notify func()
	busy   *Group // the descendant that had tasks last time
}

// idleWatches are under the groupSet's lock.
type idleWatches struct {
	all map[*idleWatch]struct{}
	any atomics.Bool
}

// WhenIdle calls notify, which must not wait, once g and its descendants have all been
// without tasks at one instant. It may do so before it returns, or just after stop does.
func (g *Group) WhenIdle(notify func()) (stop func()) {
	set, w := &g.rt.groups, &idleWatch{g, notify, g}
	set.mu.Lock()
	idle := w.idle()
	if !idle {
		if set.watches.all == nil {
			set.watches.all = map[*idleWatch]struct{}{}
		}
		set.watches.all[w] = struct{}{}
		set.watches.any.Store(true)
	}
	if set.mu.Unlock(); idle {
		notify()
	} else {
		g.rt.wakeMonitor()
	}
	return func() {
		set.mu.Lock()
		defer set.mu.Unlock()
		delete(set.watches.all, w)
	}
}

// idle counts as hasTasks does, over the whole subtree.
func (w *idleWatch) idle() bool {
	if w.busy.hasTasks() {
		return false
	}
	var completed, spawned uint64
	for g := range w.group.subtree {
		ended := g.completed()
		if g.spawned() != ended {
			w.busy = g
			return false
		}
		completed += ended
	}
	for g := range w.group.subtree {
		spawned += g.spawned()
	}
	return spawned == completed
}

func (s *groupSet) notifyIdle() {
	if !s.watches.any.Load() {
		return
	}
	var due []*idleWatch
	s.mu.Lock()
	for w := range s.watches.all {
		if w.idle() {
			delete(s.watches.all, w)
			due = append(due, w)
		}
	}
	s.watches.any.Store(len(s.watches.all) > 0)
	s.mu.Unlock()
	for _, w := range due {
		w.notify()
	}
}
