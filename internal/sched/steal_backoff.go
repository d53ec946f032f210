package sched

// Tasks that exchange a message every few dozen nanoseconds run faster on one
// core than on two, where each message is a cache miss. Stealing some of them
// slows them all down, and the thief soon runs dry and steals again.
//
// So when a thief runs dry, it asks whether its last steal paid. If the work was both
// brief and fine-grained, it leaves that victim alone for a while, twice as long each
// time. It stops as soon as the victim's own work turns coarse, so nothing is left to wait
// behind a long task. Meanwhile it goes on spinning, so nobody pays to wake it.
type stealBackoff struct {
	victim *lane
	since  int64 // when it stole, or 0 once it has run dry
	ops    int64 // scheduling points since then

	wait, until int64
	waiting     bool
	checkedAt   int64
	fineReads   int32 // the victim's, at checkedAt
}

func (b *stealBackoff) took(victim *lane, now int64) {
	b.victim, b.since, b.ops, b.waiting = victim, now, 0, false
}

// ranDry starts a wait if the last steal did not pay.
func (b *stealBackoff) ranDry(now int64) {
	if b.since == 0 {
		return
	}
	lasted := now - b.since
	b.since, b.waiting = 0, false
	if lasted >= worthwhileSteal || lasted >= stealCost+b.ops*fineOp {
		b.wait /= 2 // not to zero: losing its core for a moment can make any one steal seem to have lasted
		return
	}
	b.wait = min(max(2*b.wait, minStealBackoff), maxStealBackoff)
	b.waiting, b.until = true, now+b.wait
	b.checkedAt, b.fineReads = now, b.victim.p.fineReads.Load()
}

// update ends the wait when it is over, or the victim has slowed down.
func (b *stealBackoff) update(now int64) {
	b.waiting = b.waiting && now < b.until
	if b.waiting && now-b.checkedAt >= backoffCheck {
		fineReads := b.victim.p.fineReads.Load()
		b.waiting = fineReads != b.fineReads
		b.checkedAt, b.fineReads = now, fineReads
	}
}

// avoided returns the lane to keep away from, even to look, or nil.
func (b *stealBackoff) avoided() *lane {
	if b.waiting {
		return b.victim
	}
	return nil
}
