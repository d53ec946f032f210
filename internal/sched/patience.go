package sched

// Tasks that exchange a message every few dozen nanoseconds run faster on one
// core than on two, where each message is a cache miss. Stealing from such a
// huddle slows it down, and the thief soon runs dry and steals again.
//
// So a thief judges each haul when it runs out. After one that was both brief and
// fine-grained, it leaves that victim alone for a while, twice as long each time,
// provided that the victim stays fine-grained: nothing is left to wait behind
// a long task. Meanwhile it goes on spinning, so nobody pays to wake it.
type patience struct {
	victim *lane
	since  int64 // when the haul was taken, or 0 once it has been judged
	ops    int64 // scheduling points since then

	wait, until int64
	waiting     bool
	checkedAt   int64
	pulse       int32 // the victim's, at checkedAt
}

func (p *patience) took(victim *lane, now int64) {
	p.victim, p.since, p.ops, p.waiting = victim, now, 0, false
}

// judge is called when the thief has run dry.
func (p *patience) judge(now int64) {
	if p.since == 0 {
		return
	}
	lasted := now - p.since
	if p.since, p.waiting = 0, false; lasted >= goodHaul || lasted >= stealCost+p.ops*fineOp {
		p.wait /= 2 // not to zero: an interrupt can make any one haul look good
		return
	}
	p.wait = min(max(2*p.wait, patienceStep), maxPatience)
	p.waiting, p.until = true, now+p.wait
	p.checkedAt, p.pulse = now, p.victim.p.pulse.Load()
}

// update ends the wait when it is over, or the victim has slowed down.
func (p *patience) update(now int64) {
	if p.waiting = p.waiting && now < p.until; p.waiting && now-p.checkedAt >= pulseInterval {
		pulse := p.victim.p.pulse.Load()
		p.waiting = pulse != p.pulse
		p.checkedAt, p.pulse = now, pulse
	}
}

// spared returns the lane to keep away from, even to look, or nil.
func (p *patience) spared() *lane {
	if p.waiting {
		return p.victim
	}
	return nil
}
