package sched

// A turn is a processor's spell of serving one group. It belongs to the
// processor's owner, or to whoever has just taken the processor from it.
type turn struct {
	renewed int64
	cpu     int64 // not yet charged to the group's share
	idle    int64 // likewise: time for which a task kept the processor while it waited
	over    bool
}

// beginTurn starts to serve g, which the fair queue has admitted.
func (p *processor) beginTurn(g *Group, now int64) {
	p.mu.Lock()
	l := p.laneOf(g)
	p.lane, p.now, p.slice = l, now, now
	l.served.Publish(1)
	p.mu.Unlock()
	p.serving.Store(l)
	p.turn = turn{renewed: now}
}

// renewTurn settles up, and marks the turn over if another group is due.
func (p *processor) renewTurn(now int64) {
	p.rt.fair.chargeIdle(p.lane.group, p.turn.idle)
	over := !p.rt.fair.renew(p.lane.group, p.turn.cpu, now)
	p.turn = turn{renewed: now, over: over}
}

// endTurn leaves the lane to others. If it is not empty, the caller owes a wake.
func (p *processor) endTurn(now int64) {
	p.mu.Lock()
	l := p.lane
	p.charge(now, nil)
	l.endSlice()
	l.served.Publish(0)
	p.lane = nil
	p.mu.Unlock()
	p.serving.Store(nil)
	p.rt.fair.chargeIdle(l.group, p.turn.idle)
	p.rt.fair.leave(l.group, p.turn.cpu, now)
}
