package sched

import (
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/atomics"
)

// Only a goroutine that is blocked in Go can wait on a native channel. So a task that must
// do so keeps its machine, and hands off its processor.
//
// A mixed select waits for gmp's objects as well, and must end in just one way. Go cannot be
// told to take back a native operation, so its select is the arbiter: a partner that finds
// one of the task's waiters claims it by being one more case of that select.
//
//	the task                              a partner, with one of the objects locked
//	HandOff
//	lock the objects, queue the waiters
//	OpenArbitrated, and unlock            send on claims, or else see that it has gone
//	select: a native case, or claims      if it sent: move the value, unlock and Ready
//	CloseArbitrated
//	if it was claimed, Park
//
// A partner that comes before the task has blocked waits for it, with its locks held. That
// cannot deadlock, since from its unlock to CloseArbitrated the task takes no lock of gmp's.
// This is why the hand-off comes first: it needs locks that the partner may hold.

// HandOff is for t, the caller, when it is about to wait on a native channel. Under every
// policy it gives up its processor, and MaxMachines has no say. t may be nil or a guest.
// A Park or a TakeProcessor must follow the wait.
func (t *Task) HandOff(why Op) {
	if t == nil || t.m == nil {
		handOffPuller()
		return
	}
	if d := t.rt.director; d != nil {
		d.WaitsNatively()
		t.Park(why)() // until it is unwound
		t.Resume()
	}
	c := free
	if t.stack.Pinned() {
		c = unavoidable
	}
	t.Settle()
	t.rt.handOff(t.m.p, t, c, trace.Announced)
}

// YieldToWoken is for t, the caller, before a HandOff. If it has just woken a task, it lets that
// run first, and reports that it did: the answer may then be there, and need no wait.
func (t *Task) YieldToWoken() (yielded bool) {
	if t.m == nil || t.lane == nil || t.lane.nextSeq.Load()%2 == 0 || t.stack.Pinned() || !t.Requeue() {
		return false
	}
	t.Park(OpYield)()
	t.Resume()
	return true
}

// TakeProcessor returns when t, the caller, has one. t may be nil or a guest.
func (t *Task) TakeProcessor() {
	if t != nil && t.m != nil {
		t.Point(OpBlock)
	}
}

// An arbiter is the channels by which partners reach a task in a mixed select.
type arbiter struct {
	claims chan Outcome
	gone   chan struct{} // has a token unless a wait is open; whoever else takes it puts it back
}

// arbitrated is the outcome of a mixed select's wait while that is open. It makes Claim fail.
const arbitrated Outcome = -2

// OpenArbitrated follows Open, before any partner can see the waiters. t, the caller, must
// go on to a select that receives from claims, and then to CloseArbitrated.
func (t *Task) OpenArbitrated() (claims <-chan Outcome) {
	if t.arbiter == nil {
		t.arbiter = &arbiter{claims: make(chan Outcome), gone: make(chan struct{}, 1)}
		t.arbiter.gone <- struct{}{}
	}
	atomics.Receive(t.arbiter.gone)
	t.outcome.Publish(int32(arbitrated))
	return t.arbiter.claims
}

// CloseArbitrated turns away every other partner. claim is what the select received from
// claims, or 0 if it ended some other way.
func (t *Task) CloseArbitrated(claim Outcome) {
	if claim == 0 {
		claim = timedOut
	}
	t.outcome.Publish(int32(claim))
	atomics.Send(t.arbiter.gone, struct{}{})
}

// ClaimCase is Claim for a wait that may be arbitrated. The caller holds the lock of the
// waiter's object, which keeps t from opening another wait.
func (t *Task) ClaimCase(o Outcome) bool {
	if t.Claim(o) {
		return true
	}
	return t.Outcome() == arbitrated && t.arbiter.claim(o)
}

func (a *arbiter) claim(o Outcome) bool {
	sent := atomics.SendOrReceive(a.claims, o, a.gone)
	if !sent {
		atomics.Send(a.gone, struct{}{})
	}
	return sent
}
