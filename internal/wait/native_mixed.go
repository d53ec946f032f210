package wait

import (
	"reflect"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/spare"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A mixed select is one with a native case. It waits in a select of Go's, by the protocol
// in sched/native.go.

// Adopt is set in a translated program, where tasks wait beside native channels and not in
// them. It returns a case for one select, which calls collect if it is chosen.
var Adopt func(c reflect.SelectCase, collect func(v reflect.Value, ok bool)) Case

// AddNative appends a native case. It panics if there are too many.
func (s *Selection) AddNative(n Native) {
	if Adopt != nil {
		s.Add(Adopt(n.reflected(), n.collect))
		return
	}
	if len(s.natives) == 0 {
		s.nativeCount = 0
	}
	if s.nativeCount++; s.nativeCount > mostNatives {
		panic("gmp: Select with too many native cases")
	}
	for len(s.natives) < len(s.slots) {
		s.natives = append(s.natives, nil)
	}
	s.natives = append(s.natives, n)
	s.addSlot()
}

// finishMixed is the rest of Run, given what came of trying each case.
func (s *Selection) finishMixed(why sched.Op, block bool, chosen int, v Verdict) (int, Verdict) {
	waits := v == NotYet && block
	if v == NotYet {
		g := spare.Of[goSelect](&s.task.Spares)
		g.arrange(s.natives)
		if !block {
			chosen, v = s.pollMixed(g)
		}
		for block && v == NotYet {
			chosen, v = s.waitMixed(g, why)
		}
		g.drop()
	}
	clear(s.natives)
	s.end() // before any wait for a processor: others may be following it on an alarm
	if waits {
		s.task.TakeProcessor()
	}
	return chosen, v
}

// pollMixed sees every case at one instant, that of Go's select. The locks keep gmp's
// channels still, and a context or an alarm that is not ready afterwards was not then.
func (s *Selection) pollMixed(g *goSelect) (int, Verdict) {
	s.lockAll()
	if e := g.run(false); e.verdict != NotYet {
		s.unlockAll()
		return e.slot, e.verdict
	}
	chosen, v, woken := s.tryAll()
	if s.unlockAll(); woken != nil {
		s.task.Ready(woken)
	}
	return chosen, v
}

// waitMixed returns NotYet if the select must start over. It may leave the task with no processor.
func (s *Selection) waitMixed(g *goSelect, why sched.Op) (int, Verdict) {
	t := s.task
	t.HandOff(why)
	s.lockAll()
	if chosen, v, woken := s.tryAll(); v != NotYet {
		if s.unlockAll(); woken != nil {
			t.Ready(woken)
		}
		return chosen, v
	}
	deadline := s.enqueueAll()
	g.claims = t.OpenArbitrated()
	s.unlockAll()
	if deadline != timers.Never { // Go's timer, because one of ours could not claim t without waiting
		g.startTimer(time.Duration(deadline - t.Now()))
	}
	e := g.run(true)
	t.CloseArbitrated(e.claim)
	g.stopTimer()
	if e.claim == 0 {
		s.dequeueAll()
		return e.slot, e.verdict
	}
	t.Park(why)() // the waiter is the partner's until it has called Ready
	t.Resume()
	return s.dequeueAll()
}
