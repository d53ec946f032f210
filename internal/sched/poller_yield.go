package sched

import (
	"github.com/gmp/gmp/internal/sched/atomics"
)

// When machines keep all of Go's threads busy, ordinary goroutines, such as
// net/http's, would wait tens of milliseconds for one. So each busy processor
// yields its thread through Go's poller now and then.
//
// A yield lasts as long as the goroutines that it lets in, and a CPU-bound one
// takes 10 ms. So that those cannot starve the runtime, a processor then works
// for as long as its yield took before it yields again.
//
// Yields keep out of each other's way. When two overlap, one thread's poll can take
// both, and the other thread sleeps; it may take a millisecond to get a core again.
type pollerYield struct {
	next      int64
	last      int64
	postponed bool // once only, so that each thread gets its turn
}

// busyProcs counts the processors held in every runtime of the process. It and lastYield are
// padded, since the linker would put them beside variables that every processor reads, such as Overdue.
var busyProcs struct {
	_ cacheLine
	atomics.Int32
	_ cacheLine
}

// lastYield is when any of them last began to yield.
var lastYield struct {
	_ cacheLine
	atomics.Int64
	_ cacheLine
}

// yieldThread returns the time at which it is done. The yield is charged to no group. m is
// in the scheduler.
func (m *machine) yieldThread(now int64) int64 {
	p, rt := m.p, m.rt
	y := &p.pollerYield
	if now < y.next {
		return now
	}
	threadIsIdle := busyProcs.Load() < rt.goMaxProcs.Load() // and so polls by itself
	if !rt.cfg.PollerYield || threadIsIdle || rt.overcommitted() || m.yieldCanWait(now) {
		y.next = now + yieldInterval
		return now
	}
	if now-lastYield.Load() < yieldSpacing && !y.postponed {
		y.next, y.postponed = now+yieldSpacing, true
		return now
	}
	y.postponed, y.last = false, now
	lastYield.Store(now)
	rt.yielders.Yield()
	after := rt.now()
	took := after - now
	y.next = after + max(yieldInterval, took)
	p.mu.Lock()
	p.now += took
	p.slice += took
	p.mu.Unlock()
	return after
}

// yieldCanWait is for a translated program. There, few but the monitor wait for a thread, unless a task
// has lately gone to wait in Go's own way, or has woken an ordinary goroutine.
func (m *machine) yieldCanWait(now int64) bool {
	return isWholeProgram() && !m.wokeGuest && now-m.p.pollerYield.last < rareYieldInterval &&
		now-m.rt.detached.addedAt.Load() > handoffMemory
}
