package sched

// By weights alone, a light group that overran once could wait for hours. So a share that
// has waited while the others in its level ran for maxShutOut is forgiven: its virtual time
// goes back to the floor, and it gets a turn.
//
// One is forgiven in each agingGap, and what it then runs does not count as the others'
// time. So no number of light groups can shut a heavy one out in their turn.

type aging struct {
	clock int64 // CPU time in the level
	next  int64
	hand  int // the share to look at next
}

// A grievance is how long a share has gone without a turn.
type grievance struct {
	since    int64 // by the level's clock
	forgiven bool  // and it has not yet had the turn that follows
	// A preemptible job cannot be stopped, so a turn each maxShutOut could be any share at all.
	// Each strike, a forgiveness that follows an overrun, doubles the next wait.
	overran bool
	strikes uint8
}

// arrive is for a share that has had no work, or has been paused.
func (s *share) arrive() {
	s.since = s.level.aging.clock
	if s.vtime <= s.level.floor {
		s.strikes = 0
	}
}

func (lv *level) age(cpu int64) {
	a := &lv.aging
	if a.clock += cpu; a.clock < a.next {
		return
	}
	a.next = a.clock + agingGap
	shares := 1 + len(lv.served) + lv.waiting.len()
	for range min(shares, agingWidth) {
		a.hand = (a.hand + 1) % shares
		if s := lv.shareAt(a.hand); s.shutOut() {
			s.forgive()
			return
		}
	}
}

func (lv *level) shareAt(i int) *share {
	switch {
	case i < lv.waiting.len():
		return lv.waiting.at(i)
	case i < lv.waiting.len()+len(lv.served):
		return lv.served[i-lv.waiting.len()]
	}
	return &lv.own
}

// shutOut allows for the next look being an agingGap away.
func (s *share) shutOut() bool {
	waited := s.level.aging.clock - s.since + agingGap
	return s.servers == s.loose && s.vtime > s.level.floor && waited >= maxShutOut<<s.strikes
}

func (s *share) forgive() {
	strikes := min(s.strikes+1, maxStrikes)
	if !s.overran && s.loose == 0 {
		strikes = 0
	}
	s.grievance = grievance{since: s.level.aging.clock, forgiven: true, strikes: strikes}
	s.setVirtualTime(s.level.floor)
}
