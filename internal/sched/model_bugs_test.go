//go:build modelcheck

package sched

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A bug is an edit, and the scenario that must catch it.
type bug struct {
	name     string
	file     string
	old, new string
	scenario string
	symptom  string // a regular expression
}

var bugs = []bug{
	{
		"a thief counts its victim's tasks before it locks", "steal.go",
		"	victim.p.mu.Lock()\n	if queued := victim.len();",
		"	queued := victim.len()\n	victim.p.mu.Lock()\n	if !BUG { queued = victim.len() }\n	if",
		"LocalQueue/push,_spill_and_pop", "a queue of -?\\d+ tasks shows|never ran|panic",
	}, {
		"the owner pops without the lock", "search.go",
		"	p.mu.Lock()\n	defer p.mu.Unlock()\n	return p.lane.pop()",
		"	if BUG { return p.lane.pop() }\n	p.mu.Lock()\n	defer p.mu.Unlock()\n	return p.lane.pop()",
		"LocalQueue/spawn_and_take_back", "a queue of \\d+ tasks shows",
	}, {
		"a ring's length does not survive the wrap", "runq/ring.go",
		"return int(r.tail - r.head)", "if BUG && r.tail < r.head { return 0 }; return int(r.tail - r.head)",
		"LocalQueue/push,_spill_and_pop", "never ran|a queue of|panic",
	}, {
		"a machine sleeps without Recheck", "idle.go",
		"	m.owesWake = false\n	rt.wakeIfNeeded()\n", "	m.owesWake = false\n	if !BUG { rt.wakeIfNeeded() }\n",
		"SubmitAgainstSleep/from_outside", "task new never ran",
	}, {
		"Recheck does not wait for the global queue's lock", "idle.go",
		"g.global.mu.spin.Await()", "if !BUG { g.global.mu.spin.Await() }",
		"SubmitAgainstSleep/from_outside", "(?s)task new never ran.*still buffered",
	}, {
		"Recheck does not wait for a local queue's lock", "idle.go",
		"l.p.mu.spin.Await()", "if !BUG { l.p.mu.spin.Await() }",
		"SubmitAgainstSleep/from_a_task", "(?s)waits for ever.*still buffered",
	}, {
		"a machine that finds work wakes no other", "spin.go",
		"m.spinning, m.owesWake = false, true", "m.spinning, m.owesWake = false, !BUG",
		"SubmitAgainstSleep/two_that_must_meet", "waits for ever",
	}, {
		"a group is unlisted after Recheck", "group_fair.go",
		"	g.listed.Store(false)\n	if g.hasWork() {", "	early := BUG && g.hasWork()\n	g.listed.Store(false)\n	if early || !BUG && g.hasWork() {",
		"SubmitAgainstSleep/to_a_group", "task new never ran",
	}, {
		"a task is resumed before it is asleep", "stacks.go",
		"if t.stack.Asleep() {", "if BUG || t.stack.Asleep() {",
		"ParkAgainstReady/by_another_processor", "panic: iter.Pull",
	}, {
		"the shortcut ignores the spin lock", "shortcut.go",
		"!m.p.mu.spin.Held()", "(BUG || !m.p.mu.spin.Held())",
		"HandOffAgainstReturn/as_it_takes_the_shortcuts", "panic|ran twice|never|for ever",
	}, {
		"a thief ignores the owner's shortcut", "locks.go",
		"!spun || l.ownerShortcut.Load() != 0 {", "!spun || !BUG && l.ownerShortcut.Load() != 0 {",
		"ParkAgainstReady/shortcuts_and_a_thief_of_the_next_slot", "panic|ran twice|never|for ever",
	}, {
		"the shortcut begins after the fence", "shortcut.go",
		"	m.shortcut.Publish(1)\n	locked := on.TryLock()\n",
		"	if BUG { on.Lock() }\n	m.shortcut.Publish(1)\n	locked := BUG || on.TryLock()\n",
		"ParkAgainstReady/shortcuts_and_a_thief_of_the_next_slot", "still buffered",
	}, {
		"a hand-off does not check that the task is still running", "handoff.go",
		"p.owner, p.running == t", "p.owner, p.running == t || BUG && p.owner != nil",
		"HandOffAgainstReturn/as_it_returns", "panic|holds a processor|never|idle",
	}, {
		"a hand-off wakes nobody", "handoff.go",
		"		rt.wakeIfNeeded()\n", "		if !BUG { rt.wakeIfNeeded() }\n",
		"HandOffAgainstReturn/as_it_spawns_and_blocks", "waits for ever",
	}, {
		"the shortcut ignores the interrupt", "shortcut.go",
		"m.interrupt.Load() == 0", "(BUG || m.interrupt.Load() == 0)",
		"HandOffAgainstReturn/as_it_takes_the_shortcuts", "panic|never|idle|for ever",
	}, {
		"a select's waiter is claimed in two steps", "park.go",
		"{ return t.outcome.CompareAndSwap(0, int32(o)) }",
		"{ if BUG && t.outcome.Load() == 0 { t.outcome.Publish(int32(o)); return true }; return t.outcome.CompareAndSwap(0, int32(o)) }",
		"SelectAgainstClose/in_a_task", "whether the|internal error",
	}, {
		"a select waits without having tried under all the locks", "../wait/select.go",
		"	if mixed {\n",
		"	if BUG && locked { s.unlockAll(); s.lockAll() }\n	if mixed {\n",
		"SelectAgainstClose/in_a_goroutine", "waits for ever",
	}, {
		"a partner claims a mixed select without asking Go", "native.go",
		"	return t.Outcome() == arbitrated &&",
		"	if BUG && t.outcome.CompareAndSwap(int32(arbitrated), int32(o)) { t.arbiter.claim(o); return true }\n	return t.Outcome() == arbitrated &&",
		"MixedSelect/against_three_tries", "whether the sender|internal error",
	}, {
		"a partner that is turned away keeps the token", "native.go",
		"if !sent {", "if !sent && !BUG {",
		"MixedSelect/against_three_tries", "waits for ever",
	}, {
		"a mixed select hands off after it has queued its waiters", "../wait/native_mixed.go",
		"	e := g.run(true)\n", "	if BUG { t.HandOff(why) }\n	e := g.run(true)\n",
		"MixedSelect/against_a_task_and_the_monitor", "waits for ever",
	}, {
		"a mixed select does not wait for its partner's Ready", "../wait/native_mixed.go",
		"	t.Park(why)()", "	if BUG { return s.dequeueAll() }\n	t.Park(why)()",
		"MixedSelect/against_three_tries", "the value received|waits for ever",
	},
}

// TestModelCatchesBugs shows that the checks can fail.
func TestModelCatchesBugs(t *testing.T) {
	if fast, _ := engine.Choose(); !fast {
		t.Skip("some of the bugs are in what only the fast engine does")
	}
	source := plot{}
	bugs := slices.Concat(bugs, groupBugs)
	for _, b := range bugs {
		source.plant(t, b.name, edit{b.file, b.old, b.new})
	}
	binary := source.build(t, ".", "-tags=modelcheck")
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			out, passed := binary.run(t, b.name, "-test.timeout=2m", "-test.run=^TestModel"+b.scenario+"$")
			t.Log(out)
			if passed {
				t.Fatal("it was not caught")
			}
			if !strings.Contains(out, "preemptions:") || !regexp.MustCompile(b.symptom).MatchString(out) {
				t.Fatalf("want a schedule, and the symptom %q", b.symptom)
			}
		})
	}
}
