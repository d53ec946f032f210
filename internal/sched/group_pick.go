package sched

// A choice is one descent of the fair queue, under its lock.
type choice struct {
	rt      *Runtime
	avoided *lane // whose tasks do not count as work
	certain bool  // it must not miss a task; see idle.go
	crowded bool  // loose tasks have the core that the caller would use; see group_loose.go
}

// newChoice is for a caller that holds a processor.
func (rt *Runtime) newChoice(avoided *lane) choice {
	return choice{rt: rt, avoided: avoided, crowded: rt.crowded(1)}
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
	c := rt.newChoice(avoided)
	_, g := c.best(&f.top, nil)
	if g != nil {
		f.join(g)
	}
	return g
}

// hasWork reports whether an idle processor could take a task. A next slot does not count:
// see nextslot.go. It always locks when there are groups, so that it is ordered with list.
func (rt *Runtime) hasWork() bool {
	f := &rt.fair
	if f.mu.spin.Await(); f.active.Load() == 0 {
		return rt.root.hasWork()
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	c := choice{rt: rt, certain: true, crowded: rt.crowded(0)}
	_, g := c.best(&f.top, nil)
	return g != nil
}

// best returns the share, other than except, with the least virtual time among those in lv
// that could use another processor, and the group within it that would have that.
func (c *choice) best(lv *level, except *share) (best *share, found *Group) {
	var l leader
	c.considerHeap(&l, lv.waiting.brief, 0)
	if h := lv.waiting.lengthy; len(h) > 0 {
		c.consider(&l, h[0].share)
	}
	if lv.own.clamp(); &lv.own != except {
		c.consider(&l, &lv.own)
	}
	for _, s := range lv.served {
		if s != except {
			c.consider(&l, s)
		}
	}
	return l.share, l.group
}

// A leader is the best so far.
type leader struct {
	share *share
	group *Group
}

// consider reports whether s would have led, but has nothing that may run.
func (c *choice) consider(l *leader, s *share) (empty bool) {
	if l.share != nil && s.vtime >= l.share.vtime || !c.entitled(s) {
		return false
	}
	g := c.within(s)
	if g != nil {
		*l = leader{s, g}
	}
	return g == nil
}

// considerHeap goes past the top only if all that waits within that is being held back.
func (c *choice) considerHeap(l *leader, h shareHeap, i int) {
	if i < len(h) && c.consider(l, h[i].share) {
		for child := range heapArity {
			c.considerHeap(l, h, heapArity*i+1+child)
		}
	}
}

func (c *choice) within(s *share) *Group {
	g := s.group
	if !s.isOwn() {
		if g.atLimit.Load() {
			return nil
		}
		if g.inner != nil {
			_, found := c.best(g.inner, nil)
			return found
		}
	}
	if c.tooSoon(g) || !c.seesWork(g) {
		return nil
	}
	return g
}

func (c *choice) seesWork(g *Group) bool {
	switch {
	case g.share.state == waiting: // so nobody has taken any since it was listed
		return g.listed.Load()
	case c.certain:
		return g.hasWork()
	}
	return g.showsWork(c.avoided)
}
