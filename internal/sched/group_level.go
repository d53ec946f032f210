package sched

import "slices"

// A level is where a group's children, and its own tasks, compete for what the group
// gets. Each has a virtual time, its CPU time divided by its weight, and the one with the
// least goes next. The fair queue's lock guards every level and share.
type level struct {
	own     share    // always a candidate, and so in neither list
	served  []*share // others may join one, if it shows work
	waiting waitingShares
	floor   float64 // the greatest virtual time at which a turn has begun
	aging   aging
}

// A share is the standing, in a level, of one child or of the group's own tasks.
type share struct {
	vtime    float64
	rounding float64 // what vtime has grown too large to count yet
	weight   int
	lent     int // a greater weight, while it holds a lock; see inherit.go
	servers  int // processors and loose tasks, in its whole subtree
	loose    int
	state    shareState
	heap     *shareHeap // that it is waiting in
	place    int        // its index there

	group *Group
	level *level
	up    *share // that of the level's group, or nil at the top
	grievance
}

// A shareState is which of a level's lists a share is in.
type shareState uint8

const (
	dormant shareState = iota // it has no work, and costs nothing; or it is paused
	served                    // it has servers
	waiting                   // it has work, and none
)

func (s *share) isOwn() bool { return s == &s.level.own }

func (s *share) effectiveWeight() int { return max(s.weight, s.lent) }

// path yields the shares that g's own tasks are charged to, from the bottom up.
func (g *Group) path(yield func(*share) bool) {
	s := &g.share
	if g.inner != nil {
		s = &g.inner.own
	}
	for ; s != nil && yield(s); s = s.up {
	}
}

func (s *share) moveTo(to shareState) {
	lv := s.level
	switch s.state {
	case dormant:
		s.arrive()
		s.clamp()
	case served:
		i := slices.Index(lv.served, s)
		lv.served = slices.Delete(lv.served, i, i+1)
	case waiting:
		s.heap.remove(s.place)
	}
	switch s.state = to; to {
	case served:
		lv.served = append(lv.served, s)
	case waiting:
		if s.heap = &lv.waiting.brief; s.group.lengthy && s.group.inner == nil {
			s.heap = &lv.waiting.lengthy
		}
		s.heap.push(s)
	}
}

// clamp keeps a share that was idle from taking over. It must not be waiting.
func (s *share) clamp() {
	s.vtime = max(s.vtime, s.level.floor-float64(maxCredit)/float64(s.effectiveWeight()))
}

func (s *share) setVirtualTime(v float64) {
	if s.vtime = v; s.state == waiting {
		s.heap.settle(s.place, rankedShare{v, s})
	}
}

// beginTurn is for a share that has just been given a processor, or let keep one.
func (s *share) beginTurn() {
	lv := s.level
	s.clamp()
	if s.vtime <= min(lv.waiting.brief.least(), lv.waiting.lengthy.least()) {
		lv.floor = max(lv.floor, s.vtime)
	}
	s.since = lv.aging.clock
}

func (s *share) charge(cpu int64) {
	if s.loose > 0 { // it begins no turn
		s.clamp()
	}
	due := s.rounding + float64(cpu)/float64(s.effectiveWeight())
	before := s.vtime
	s.setVirtualTime(before + due)
	s.rounding = due - (s.vtime - before)
	if cpu > 0 && (!s.forgiven || s.loose > 0) {
		s.level.age(cpu)
	}
}
