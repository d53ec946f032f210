package sched

import (
	"cmp"
	"reflect"
	"slices"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A TaskState is where a task is.
type TaskState uint8

const (
	Running TaskState = iota + 1
	Queued
	Parked
	Blocked // its processor was handed off
)

// TaskInfo describes a live task.
type TaskInfo struct {
	ID          uint64
	Name, Group string
	State       TaskState
	WaitsOn     Op  // if it is parked
	Proc        int // where it runs or is queued; -1 for the global queue
	// For is how long it has been in that state or, if it is running, since its
	// processor read the clock. It is 0 for a queued task that was not sampled.
	For   int64
	Entry uintptr // its function, if it has not started
	Traceback
}

// Tasks describes every live task, in order of ID. Scheduling stops meanwhile,
// which is what ties each traceback to its task: no stack can pass to another.
// An unstarted task that is between a queue and a processor is missed.
func (rt *Runtime) Tasks() []TaskInfo {
	if rt.director != nil {
		return rt.directedTasks()
	}
	c := census{started: map[*Task]TaskInfo{}}
	var stacks allStacks
	rt.groups.mu.Lock()
	rt.stopTheWorld(func() {
		c.now = rt.now()
		for _, g := range rt.groups.all {
			c.addQueues(g)
		}
		for _, p := range rt.processors() {
			if t := p.running; t != nil { // a new stack is not in the registry until it has run
				c.started[t] = t.identify(TaskInfo{State: Running, Proc: p.index, For: c.now - p.now})
			}
		}
		for t, goroutine := range tasks.All {
			if t.rt == rt && t.ticket != 0 {
				c.addStarted(t, goroutine)
			}
		}
		stacks = takeAllStacks()
	})
	rt.groups.mu.Unlock()

	all, tracebacks := c.unstarted, stacks.byGoroutine()
	for _, info := range c.started {
		info.Traceback = parseTraceback(tracebacks[info.goroutine])
		all = append(all, info)
	}
	slices.SortFunc(all, func(a, b TaskInfo) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// A census is taken with the world stopped.
type census struct {
	now       int64
	unstarted []TaskInfo
	started   map[*Task]TaskInfo
}

func (c *census) addQueues(g *Group) {
	add := func(e entry, proc int) {
		info := TaskInfo{State: Queued, Proc: proc}
		if e.stamp != 0 {
			info.For = e.stamp.until(c.now)
		}
		if e.task != nil {
			c.started[e.task] = e.task.identify(info)
			return
		}
		info.ID, info.Group, info.Entry = e.ticket.ID(), g.Name, reflect.ValueOf(e.fn).Pointer()
		c.unstarted = append(c.unstarted, info)
	}
	for _, l := range g.allLanes() {
		for _, e := range l.all {
			add(e, l.p.index)
		}
	}
	g.global.mu.Lock()
	defer g.global.mu.Unlock()
	for e := range g.global.entries.All {
		add(e, -1)
	}
}

func (c *census) addStarted(t *Task, goroutine uint64) {
	info, found := c.started[t]
	if !found {
		info = t.identify(t.whereabouts(c.now))
	}
	info.goroutine = cmp.Or(goroutine, t.stack.GoroutineID())
	c.started[t] = info
}

// whereabouts places a task that is in no queue and is no processor's running one.
func (t *Task) whereabouts(now int64) TaskInfo {
	m := t.m
	asleep := t.stack.Asleep() || t.pinned.Load() != 0
	switch {
	case !asleep && m.detachment.task == t:
		return TaskInfo{State: Blocked, For: now - m.detachment.since}
	case !asleep && t.stack.Status() != engine.Paused: // in the scheduler, and not borrowed by a retirement
		return TaskInfo{State: Running, Proc: m.p.index}
	case t.waitsOn == OpYield || t.waitsOn == OpBlock: // a machine has just taken it from a queue
		return TaskInfo{State: Queued, Proc: m.p.index}
	}
	return TaskInfo{State: Parked, WaitsOn: t.waitsOn, For: now - t.parkedAt}
}

func (t *Task) identify(info TaskInfo) TaskInfo {
	if info.ID, info.Group = t.ticket.ID(), t.group.Name; t.name != nil {
		info.Name = t.name.text
	}
	return info
}
