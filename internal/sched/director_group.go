package sched

import "time"

// What a group does differently in a directed runtime (director_runtime.go).

// Enter is the scheduling point that precedes an operation on g.
func (g *Group) Enter(op Op) *Task {
	if g.rt.director == nil {
		return Enter(op, g.Object)
	}
	t := Current()
	g.rt.directedPoint(t, op, g)
	return t
}

// Interleave is a scheduling point only if g is directed. It marks a place where, on several
// processors, another task could act first. t is the caller, and may be nil.
func (g *Group) Interleave(t *Task, op Op) {
	if g.rt.director != nil {
		g.rt.directedPoint(t, op, g)
	}
}

// Interleave is that of a Group, for an operation on all of rt.
func (rt *Runtime) Interleave(t *Task, op Op) {
	if rt.director != nil {
		rt.directedPoint(t, op, nil)
	}
}

func (rt *Runtime) directedPoint(t *Task, op Op, g *Group) {
	d, expired := t.Director(), rt.directed.expired.Load()
	switch {
	case d == nil && !expired && op != OpInspect:
		rt.director.UsedByOutsider()
	case d == nil:
	case d != rt.director || expired:
		d.UsedStray()
		fallthrough
	default:
		d.GroupPoint(t, op, g)
	}
}

// Awaited notes that t, the caller, may wait for g's tasks. t may be nil.
func (g *Group) Awaited(t *Task) {
	if d := t.Director(); d != nil && g.rt.director == nil {
		d.AwaitsOutsider()
	}
}

// Now reads the clock of g's runtime, which may not be the caller's.
func (g *Group) Now() int64 { return g.rt.now() }

// Later calls f, which must not wait, after d by that clock. No task waits for it.
func (g *Group) Later(d time.Duration, f func()) {
	if rt := g.rt; rt.director == nil {
		time.AfterFunc(d, f)
	} else if rt.Directs(Current()) {
		rt.director.Later(d, f)
	}
}

// startDirected is Start. It refuses whoever is not one of the director's.
func (g *Group) startDirected(t *Task, fn func(), accepted bool) error {
	rt := g.rt
	refused := !accepted && (g.closed.Load() || rt.closing.Load() && !rt.Owns(t))
	if refused || !rt.Directs(t) || rt.directed.expired.Load() {
		return ErrClosed
	}
	g.spawnDirected(NewTask{Fn: fn, Starter: g.parent != nil}, t.ticket)
	return nil
}

// injectDirected is inject, for a child or for a task that has been readied.
func (g *Group) injectDirected(e entry, by Ticket) {
	rt := g.rt
	if e.task != nil {
		rt.director.Readied(e.ticket, by)
		return
	}
	if rt == rt.host() {
		dflt := rt.directed.stepper.self.DefaultRuntime()
		if dflt.closing.Load() {
			rt.director.Spawned(NewTask{Fn: e.fn}, by)
			return
		}
		g = dflt.root
	}
	g.spawnDirected(NewTask{Fn: e.fn}, by)
}

func (g *Group) spawnDirected(n NewTask, by Ticket) {
	if g.removed.Load() {
		g.restore()
	}
	g.global.mu.spin.Lock()
	g.global.spawned++
	g.global.mu.spin.Unlock()
	n.Group = g
	g.rt.director.Spawned(n, by)
}

// directedTasks returns none to a caller who is not one of the director's, and so would race with it.
func (g *Group) directedTasks() []TaskInfo {
	if !g.rt.Directs(Current()) || !g.hasTasks() {
		return nil
	}
	return g.rt.director.Tasks(g)
}

// queuedByDirector counts the tasks that are waiting for their next step.
func (g *Group) queuedByDirector() (n int) {
	if g.rt.director == nil {
		return 0
	}
	for _, info := range g.directedTasks() {
		if info.State == Queued {
			n++
		}
	}
	return n
}

// forgetCounts is for a group that only the director can reach.
func (g *Group) forgetCounts() {
	g.global.spawned = 0
	for _, l := range g.allLanes() {
		l.counts = Counts{}
	}
}
