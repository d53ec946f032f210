package stage

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Bubble is one of testing/synctest. Its actors have a clock of their own, which moves
// only when none of them is busy: each is blocked in a way that only another of them can end.
type Bubble struct {
	began, now    int64
	timers        sched.TimerSet
	members, busy int
	root          *Actor // which is outside, and waits for it to end
	main          *Actor
	waiter        *Actor // in WaitForBubble
	over          bool
	edge          byte // see follow
}

// These are why a bubble can end with actors left.
const (
	allBlocked = "deadlock: all goroutines in bubble are blocked"
	mainEnded  = "deadlock: main bubble goroutine has exited but blocked goroutines remain"
)

// RunBubble calls f in a new bubble, and waits until nothing in that can go on. If
// actors are left in it, it says why. The caller is an actor, and in no bubble.
func (s *Stage) RunBubble(f func()) (deadlock string) {
	t := sched.Enter(sched.OpSpawn, nil)
	b := &Bubble{began: s.Now(), now: s.Now(), root: s.current}
	s.lineage.Bubble = b
	t.Spawn(func() {
		b.main = s.current
		f()
	})
	s.lineage.Bubble = nil
	s.bubbles = append(s.bubbles, b)
	s.Await(sched.OpJoin, nil, timers.Never)
	s.follow(b)
	switch {
	case b.members == 0:
		return ""
	case b.main.State == Ended:
		return mainEnded
	}
	return allBlocked
}

// WaitForBubble parks the calling actor until the others in its bubble are not busy. It
// fails if another is doing so.
func (s *Stage) WaitForBubble() (ok bool) {
	sched.Enter(sched.OpJoin, nil)
	b := s.current.Bubble
	if b.waiter != nil {
		return false
	}
	b.waiter = s.current
	s.Await(sched.OpJoin, nil, timers.Never)
	b.waiter = nil
	s.follow(b)
	return true
}

// Stranded reports whether a was left in a bubble that is over, or in a program that has been killed.
func (a *Actor) Stranded() bool {
	return a.Bubble != nil && a.Bubble.over || a.Program != nil && a.Program.killed
}

func (a *Actor) blockedDurably() bool {
	switch a.Op {
	case sched.OpSend, sched.OpRecv, sched.OpSelect, sched.OpSleep, sched.OpCondWait, sched.OpWaitGroupWait, sched.OpJoin:
		return !a.fragile && !a.Aside
	}
	return false
}

// These three do nothing if b is nil.

func (b *Bubble) add(n int) {
	if b != nil {
		b.members += n
	}
}

func (b *Bubble) end(a *Actor) {
	b.add(-1)
	b.noteBusy(a, false)
}

func (b *Bubble) noteBusy(a *Actor, busy bool) {
	if b == nil || a.busy == busy {
		return
	}
	if a.busy = busy; busy {
		b.busy++
	} else {
		b.busy--
	}
}

func (s *Stage) settleBubbles() {
	if len(s.bubbles) == 0 {
		return
	}
	for _, b := range s.bubbles {
		s.settleBubble(b)
	}
	s.bubbles = slices.DeleteFunc(s.bubbles, func(b *Bubble) bool { return b.over })
}

func (s *Stage) settleBubble(b *Bubble) {
	for {
		s.fireTimers(&b.timers, lineage{b.root.Cohort, b, b.root.Program, b.root.Test}, b.now)
		switch next := s.stepper.NextTimer(&b.timers); {
		case b.busy > 0:
			return
		case b.waiter != nil:
			s.Wake(b.waiter)
			return
		case next == timers.Never || b.main.State == Ended:
			b.over = true
			s.Wake(b.root)
			return
		default:
			b.now = next
		}
	}
}
