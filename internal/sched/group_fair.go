package sched

import (
	"container/heap"
	"slices"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/timers"
)

// The fairQueue decides whose turn it is. Each group has a virtual time, its
// running time divided by its weight, and a processor serves the group with the
// least that has work. There is one queue for the runtime, so shares hold across
// processors; it is consulted once a turn, and not at all while only the root
// group has work.
//
// A listed group is in exactly one of three places:
//
//	served   a processor is serving it; others may join, if it shows work
//	waiting  it has work and no processor
//	paused   it is over its cap, and a timer will bring it back
//
// An unlisted group has no queued task, and costs nothing. The root group has
// no limits, and is always a candidate without being in any of the three.
type fairQueue struct {
	mu      sharedLock
	served  []*Group
	waiting waitingGroups
	floor   float64 // the greatest virtual time at which a turn has begun

	active  atomics.Int32 // len(served) + len(waiting)
	backlog atomics.Word  // len(waiting)
}

// A share is a group's standing in the fairQueue, whose lock guards it.
type share struct {
	limits   Limits
	vtime    float64
	rounding float64 // what vtime has grown too large to count yet
	servers  int
	place    int // 1 + its index in waiting, or 0

	allowance float64 // running time left under its cap
	earnedAt  int64
	pausedAt  int64 // 0 unless paused
	pausedFor int64 // in all
	repaid    int64 // running time that was counted as the root group's
	pause     timers.Timer[expirer]
}

func (f *fairQueue) unlock() {
	f.backlog.Publish(int32(len(f.waiting)))
	if n := int32(len(f.served) + len(f.waiting)); f.active.Load() != n {
		f.active.Store(n)
	}
	f.mu.Unlock()
}

// contested reports whether some group is waiting for a processor.
func (f *fairQueue) contested() bool { return f.backlog.Load() > 0 }

// list notes that g has work.
func (g *Group) list() {
	if !g.listed.Load() {
		g.rt.fair.list(g)
	}
}

func (f *fairQueue) list(g *Group) {
	f.mu.Lock()
	defer f.unlock()
	if !g.listed.Load() {
		f.relist(g)
	}
}

// relist finds the place for a group that is neither served nor paused. As in
// idle.go, clearing listed is Withdraw and hasWork is Recheck.
func (f *fairQueue) relist(g *Group) {
	g.listed.Store(false)
	if g.hasWork() {
		g.listed.Store(true)
		f.clamp(g)
		heap.Push(&f.waiting, g)
	}
}

// clamp keeps a group that was idle from taking over, and one that overran from
// being shut out.
func (f *fairQueue) clamp(g *Group) {
	s := &g.share
	weight := float64(s.limits.Weight)
	s.vtime = min(max(s.vtime, f.floor-float64(maxCredit)/weight), f.floor+float64(maxDebt)/weight)
}

// hasWork is its part of Runtime.hasWork. It always locks when there are groups,
// so that it is ordered with list.
func (f *fairQueue) hasWork() bool {
	if f.mu.spin.Await(); f.active.Load() == 0 {
		return false
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return len(f.waiting) > 0 ||
		slices.ContainsFunc(f.served, func(g *Group) bool { return !g.atLimit.Load() && g.hasWork() })
}

// pickGroup admits the caller to the group that it should serve, or returns nil.
func (rt *Runtime) pickGroup(avoided *lane) *Group {
	f := &rt.fair
	if f.active.Load() == 0 {
		if rt.root.showsWork(avoided) {
			return rt.root
		}
		return nil
	}
	f.mu.Lock()
	defer f.unlock()
	g := f.leastServed(rt.root, nil, avoided)
	if g != nil {
		f.join(g)
	}
	return g
}

// leastServed returns the group, other than except, with the least virtual time
// among those that could use another processor.
func (f *fairQueue) leastServed(root, except *Group, avoided *lane) (best *Group) {
	if len(f.waiting) > 0 {
		best = f.waiting[0]
	}
	consider := func(g *Group) {
		if g != except && (best == nil || g.share.vtime < best.share.vtime) && !g.atLimit.Load() && g.showsWork(avoided) {
			best = g
		}
	}
	f.clamp(root)
	consider(root)
	for _, g := range f.served {
		consider(g)
	}
	return best
}

// admit lets the caller serve g out of turn, if g's limits allow.
func (f *fairQueue) admit(g *Group) bool {
	if g == g.rt.root {
		return true
	}
	f.mu.Lock()
	defer f.unlock()
	if g.atLimit.Load() {
		return false
	}
	f.join(g)
	return true
}

func (f *fairQueue) join(g *Group) {
	s := &g.share
	if s.place != 0 {
		heap.Remove(&f.waiting, s.place-1)
	}
	f.clamp(g)
	if len(f.waiting) == 0 || s.vtime <= f.waiting[0].share.vtime {
		f.floor = max(f.floor, s.vtime)
	}
	if g == g.rt.root {
		return
	}
	s.servers++
	if s.servers == 1 {
		f.served = append(f.served, g)
		g.listed.Store(true)
	}
	g.updateAtLimit()
}

func (g *Group) updateAtLimit() {
	s := &g.share
	full := s.limits.MaxProcs > 0 && s.servers >= s.limits.MaxProcs
	indebted := s.limits.MaxCPU > 0 && s.allowance < 0 && s.servers > 0 // its pause was cut short
	if atLimit := s.pausedAt != 0 || full || indebted; g.atLimit.Load() != atLimit {
		g.atLimit.Store(atLimit)
	}
}

// renew charges g and reports whether the caller should go on serving it.
func (f *fairQueue) renew(g *Group, ran, now int64) bool {
	if f.active.Load() == 0 {
		return true
	}
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, ran, now)
	s := &g.share
	if s.pausedAt != 0 || s.limits.MaxProcs > 0 && s.servers > s.limits.MaxProcs {
		return false
	}
	if rival := f.leastServed(g.rt.root, g, nil); rival != nil && rival.share.vtime < s.vtime {
		return false
	}
	f.floor = max(f.floor, s.vtime)
	return true
}

// leave charges g for a turn that has ended.
func (f *fairQueue) leave(g *Group, ran, now int64) {
	if f.active.Load() == 0 {
		return
	}
	f.mu.Lock()
	defer f.unlock()
	f.charge(g, ran, now)
	if g == g.rt.root {
		return
	}
	s := &g.share
	s.servers--
	g.updateAtLimit()
	if s.servers == 0 {
		f.served = slices.DeleteFunc(f.served, func(served *Group) bool { return served == g })
		if s.pausedAt == 0 {
			f.relist(g)
		}
	}
}

func (f *fairQueue) charge(g *Group, ran, now int64) {
	s := &g.share
	due := s.rounding + float64(ran)/float64(s.limits.Weight)
	before := s.vtime
	s.vtime += due
	s.rounding = due - (s.vtime - before)
	f.clamp(g)
	if s.limits.MaxCPU > 0 {
		g.spend(ran, now)
	}
}

// waitingGroups is a heap by virtual time.
type waitingGroups []*Group

func (w waitingGroups) Len() int           { return len(w) }
func (w waitingGroups) Less(i, j int) bool { return w[i].share.vtime < w[j].share.vtime }

func (w waitingGroups) Swap(i, j int) {
	w[i], w[j] = w[j], w[i]
	w[i].share.place, w[j].share.place = i+1, j+1
}

func (w *waitingGroups) Push(x any) {
	g := x.(*Group)
	*w = append(*w, g)
	g.share.place = len(*w)
}

func (w *waitingGroups) Pop() any {
	last := len(*w) - 1
	g := (*w)[last]
	(*w)[last], *w = nil, (*w)[:last]
	g.share.place = 0
	return g
}
