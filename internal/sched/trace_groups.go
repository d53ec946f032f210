package sched

import "github.com/gmp/gmp/internal/observe/trace"

// What a trace says of groups: their tree, their limits, and the CPU time that they use. That
// cannot be told from the runs, since a task may compute with no processor, or hold one with no core.

func (tr *Tracer) nameGroup(g *Group) {
	tr.recorder.Name(trace.Name{Subject: trace.GroupName, ID: uint64(g.id), Text: g.Name})
}

// describe gives g's place in the tree, and its limits.
func (g *Group) describe(record func(trace.Event)) {
	limits := g.limits.Load()
	share := trace.Event{Kind: trace.Share, Aux: g.id, Arg: uint64(limits.Weight)}
	if g.parent != nil {
		share.Task = uint64(g.parent.id)
	}
	record(share)
	if limits.MaxCPU > 0 || limits.MaxProcs > 0 {
		millionths := min(limits.MaxCPU, trace.MaxProcs)*1e6 + 0.5
		record(trace.Event{Kind: trace.Cap, Aux: g.id, Arg: uint64(millionths), Task: uint64(limits.MaxProcs)})
	}
}

// A cpuMark is how much of a group's CPU time a trace has accounted for, and when that was read.
type cpuMark struct{ cpu, at int64 }

// markCPU needs the groupSet's lock.
func (g *Group) markCPU() { g.family.traced = cpuMark{g.Usage().CPU, realNow()} }

// recordCPU needs the groupSet's lock.
func (tr *Tracer) recordCPU(g *Group) {
	before := g.family.traced
	g.markCPU()
	mark := &g.family.traced
	if mark.cpu <= before.cpu { // an estimate may be corrected downwards, which the next sample absorbs
		mark.cpu = before.cpu
		return
	}
	tr.record(trace.Event{Kind: trace.Use, Aux: g.id, Arg: uint64(mark.cpu - before.cpu), Task: uint64(mark.at - before.at)})
}

// sampleCPU needs tr.writing.
func (tr *Tracer) sampleCPU() {
	if !tr.rt.grouped.Load() {
		return
	}
	set := &tr.rt.groups
	set.mu.Lock()
	defer set.mu.Unlock()
	start := realNow()
	for _, g := range set.all {
		tr.recordCPU(g)
	}
	tr.nextSample = start + max(traceSampleInterval, traceSampleShare*(realNow()-start))
}
