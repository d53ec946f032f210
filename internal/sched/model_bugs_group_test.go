//go:build modelcheck

package sched

// groupBugs has at least one for each scenario of nesting, preemption, caps, favours, removal
// and waiting.
var groupBugs = []bug{
	{
		"a child with no server is not relisted", "group_fair.go",
		"			s.group.relist()\n", "			if BUG { s.group.listed.Store(false) } else { s.group.relist() }\n",
		"NestedSubmitAgainstSleep/to_the_same_child", "task new never ran",
	}, {
		"a parent does not wait for its child's sake", "group_fair.go",
		"a.inner != nil && a.inner.waiting.len() > 0", "a.inner != nil && a.inner.waiting.len() > 0 && (!BUG || s.state != served)",
		"NestedSubmitAgainstSleep/to_a_sibling", "task new never ran",
	}, {
		"a parent stays at its limit when its child's server leaves", "group_fair.go",
		"		a.updateAtLimit()\n", "		if !BUG || a == g { a.updateAtLimit() }\n",
		"NestedSubmitAgainstSleep/to_the_parent", "task new never ran",
	}, {
		"a group is listed after Check", "idle.go",
		"	g.list()\n", "	if BUG { defer g.list() } else { g.list() }\n",
		"NestedSubmitAgainstSleep/as_the_first_group_to_have_work", "task new never ran",
	}, {
		"a preempted task gives up its place under MaxProcs", "handoff.go",
		"			d.follow(engine.Computing, now)\n", "			if !BUG { d.follow(engine.Computing, now) }\n",
		"Preemption/as_it_ends,_at_MaxProcs", "two tasks are in a place for one",
	}, {
		"a loose task that returns is never tightened", "handoff.go",
		"		d.follow(engine.Resting, now)\n", "		if BUG { d.loose = false }\n		d.follow(engine.Resting, now)\n",
		"Preemption/as_it_returns,_at_MaxProcs", "task overrunner never ended",
	}, {
		"a loose task that ends wakes nobody", "idle.go",
		"	rt.detached.remove(m)\n", "	if BUG { defer rt.detached.remove(m) } else { rt.detached.remove(m) }\n",
		"Preemption/as_it_ends,_on_a_crowded_core", "task queued never ran",
	}, {
		"tasks that may overrun are not spaced out", "group_loose.go",
		"return c.crowded && g.lengthy", "return !BUG && c.crowded && g.lengthy",
		"Preemption/as_it_returns,_on_a_crowded_core", "two tasks are in a place for one",
	}, {
		"a task is loosened after its machine can have left", "handoff.go",
		"		if why == trace.Overran {\n",
		"		if g := d.group; BUG {\n			rt.mu.Unlock()\n			rt.fair.loosen(g, now)\n			rt.mu.Lock()\n			d.computing, d.loose = true, true\n		} else if why == trace.Overran {\n",
		"Preemption/by_a_submission,_as_it_ends", "1 loose tasks",
	}, {
		"a task is withheld in a processor that has been handed off", "group_withhold.go",
		"if p.owner != m {", "if !BUG && p.owner != m {",
		"Withholding/against_a_hand-off", "panic|never ran",
	}, {
		"a thief starts a task that has been withheld", "task.go",
		"t.group.creditor() != nil {", "t.group.creditor() != nil && !(BUG && t.lane.counts.Steals > 0) {",
		"Withholding/against_a_thief", "has been put back",
	}, {
		"the global queue does not count started tasks", "globalqueue.go",
		"q.entries.Push(e); e.task != nil {", "q.entries.Push(e); !BUG && e.task != nil {",
		"Withholding/against_a_started_task_that_is_readied", "whether the started task has resumed",
	}, {
		"a paused group is not listed", "group_fair.go",
		"if !g.listed.Load() && g.hasWork() {", "if !g.listed.Load() && g.hasWork() && !(BUG && g.limited()) {",
		"EndOfPause/against_a_submission", "task new never ran",
	}, {
		"a pause is ended both by its timer and by a new cap", "group.go",
		"recapped && g.ration.pause.Remove()", "recapped && (g.ration.pause.Remove() || BUG && g.paused())",
		"EndOfPause/against_the_lifting_of_the_cap", "counted twice",
	}, {
		"a favoured task that has spilled is still counted", "group_extract.go",
		"		q.started--\n", "		if !BUG { q.started-- }\n",
		"FavourAgainstSteal/in_a_queue_that_spills", "counts 1 started",
	}, {
		"a favoured task leaves the next slot unseen by thieves", "group_extract.go",
		"		l.takeNext()\n", "		if BUG { l.next = nil } else { l.takeNext() }\n",
		"FavourAgainstSteal/in_the_next_slot", "panic",
	}, {
		"a group is marked as removed after the look for tasks", "group_set.go",
		"	g.removed.Store(true)\n", "	if BUG { defer func() { g.removed.Store(!slices.Contains(s.all, g)) }() } else { g.removed.Store(true) }\n",
		"Removal/of_a_closed_group_against_a_timer", "is removed|count of tasks",
	}, {
		"a timer is counted out before its task is counted in", "timer.go",
		"	m.deliver(c.Group, entry{fn: c.Fn}, trace.Spawn)\n",
		"	if BUG { c.countArmed(-1); defer c.countArmed(1) }\n	m.deliver(c.Group, entry{fn: c.Fn}, trace.Spawn)\n",
		"Removal/of_an_idle_group_against_a_timer", "whether the group is gone",
	}, {
		"a group is removed before a detached task's account is closed", "group_set.go",
		"|| g.blocked.Load() > 0", "|| !BUG && g.blocked.Load() > 0",
		"Removal/against_the_end_of_a_task_that_was_handed_off", "count of blocked tasks",
	}, {
		"spawns are counted before ends", "group_wait.go",
		"	if w.busy.hasTasks() {\n", "	if BUG { return w.group.spawned() <= w.group.completed() }\n	if w.busy.hasTasks() {\n",
		"WhenIdle/against_a_spawn_in_the_same_group", "whether the last task has ended",
	}, {
		"a subtree is idle if each group was in turn", "group_wait.go",
		"return spawned == completed", "return BUG || spawned == completed",
		"WhenIdle/against_a_spawn_in_the_parent", "whether the last task has ended",
	}, {
		"the monitor sleeps without a last look for idle groups", "monitor.go",
		"if asleep {\n		rt.groups", "if asleep && !BUG {\n		rt.groups",
		"WhenIdle/against_the_monitor's_sleep", "whether the waiter has been told",
	}, {
		"a detached task's end does not wake the monitor", "idle.go",
		"m.lost && rt.groups", "!BUG && m.lost && rt.groups",
		"WhenIdle/against_the_monitor's_sleep,_after_a_hand-off", "whether the waiter has been told",
	},
}
