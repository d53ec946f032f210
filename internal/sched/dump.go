package sched

import (
	"cmp"
	"reflect"
	"slices"
)

// A TaskState is where a task is.
type TaskState string

// The states, as dumps spell them.
const (
	Running TaskState = "running"
	Queued  TaskState = "queued"
	Parked  TaskState = "parked"
	Blocked TaskState = "blocked"
)

// TaskInfo describes a live task.
type TaskInfo struct {
	ID          uint64
	Name, Group string
	State       TaskState
	Proc        int   // where it runs or is queued, or -1
	WaitsOn     Op    // if it is parked
	For         int64 // how long it has been parked or blocked
	Goroutine   uint64
	Entry       uintptr // its function, if it has not started
}

// Tasks describes every live task, in order of ID. Scheduling stops meanwhile.
func (rt *Runtime) Tasks() (all []TaskInfo) {
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	rt.stopTheWorld(func() {
		now := rt.now()
		started := map[*Task]TaskInfo{}
		queued := func(e entry, g *Group, proc int) {
			if e.task != nil {
				started[e.task] = TaskInfo{State: Queued, Proc: proc}
				return
			}
			entry := reflect.ValueOf(e.fn).Pointer()
			all = append(all, TaskInfo{ID: e.ticket.ID(), Group: g.Name, State: Queued, Proc: proc, Entry: entry})
		}
		for _, g := range rt.groups.all {
			for _, l := range g.allLanes() {
				for _, e := range l.all {
					queued(e, g, l.p.index)
				}
			}
			g.global.mu.Lock()
			for e := range g.global.entries.All {
				queued(e, g, -1)
			}
			g.global.mu.Unlock()
		}
		for _, m := range rt.detached.machines {
			if a := m.absence; !a.pinned && started[a.task].State == "" {
				started[a.task] = TaskInfo{State: Blocked, Proc: -1, For: now - a.since}
			}
		}
		for _, p := range rt.processors() {
			if t := p.running; t != nil {
				started[t] = TaskInfo{State: Running, Proc: p.index}
			}
		}
		for t, goroutine := range tasks.All {
			if t.rt == rt && t.ticket != 0 {
				all = append(all, t.describe(started[t], goroutine, now))
			}
		}
	})
	slices.SortFunc(all, func(a, b TaskInfo) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// describe completes info. A task that was found nowhere is parked or, for a
// moment, in the scheduler or a thief's hands.
func (t *Task) describe(info TaskInfo, goroutine uint64, now int64) TaskInfo {
	switch {
	case info.State != "":
	case t.stack.Asleep() || t.pinned.Load() != 0 || t.m.p.owner != t.m:
		info = TaskInfo{State: Parked, Proc: -1, WaitsOn: t.waitsOn, For: now - t.parkedAt}
	default:
		info = TaskInfo{State: Running, Proc: t.m.p.index}
	}
	info.ID, info.Group = t.ticket.ID(), t.group.Name
	if info.Goroutine = cmp.Or(goroutine, t.stack.GoroutineID()); t.name != nil {
		info.Name = t.name.text
	}
	return info
}
