//go:build modelcheck

package sched

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

// A bug is an edit of the shipped source. All are compiled into one binary, so each
// edit tests BUG, which is true in the run that is to catch it.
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
		"a select waits without trying again under all the locks", "../wait/select.go",
		"		var woken *sched.Task\n		if chosen, v, woken = s.tryAll(); ",
		"		var woken *sched.Task\n		if !BUG { chosen, v, woken = s.tryAll() }\n		if ",
		"SelectAgainstClose/in_a_goroutine", "waits for ever",
	},
}

// TestModelCatchesBugs shows that the checks can fail.
func TestModelCatchesBugs(t *testing.T) {
	if fast, _ := engine.Choose(); !fast {
		t.Skip("some of the bugs are in what only the fast engine does")
	}
	binary := buildWithBugs(t)
	for _, b := range bugs {
		t.Run(b.name, func(t *testing.T) {
			cmd := exec.CommandContext(t.Context(), binary, "-test.timeout=2m", "-test.run=^TestModel"+b.scenario+"$")
			cmd.Env = append(os.Environ(), "PLANTED_BUG="+b.name)
			out, err := cmd.CombinedOutput()
			t.Logf("%s", out)
			if err == nil {
				t.Fatal("it was not caught")
			}
			if !strings.Contains(string(out), "preemptions:") || !regexp.MustCompile(b.symptom).Match(out) {
				t.Fatalf("want a schedule, and the symptom %q", b.symptom)
			}
		})
	}
}

// buildWithBugs compiles this package's tests over an overlay that holds every bug.
func buildWithBugs(t *testing.T) (binary string) {
	sources := map[string]string{}
	for _, b := range bugs {
		if sources[b.file] == "" {
			source, err := os.ReadFile(b.file)
			if err != nil {
				t.Fatal(err)
			}
			sources[b.file] = string(source)
			folder := filepath.Dir(filepath.Join("..", "sched", b.file))
			sources[filepath.Join(folder, "planted.go")] = fmt.Sprintf(
				"package %s; import \"os\"; var plantedBug = os.Getenv(\"PLANTED_BUG\")", filepath.Base(folder))
		}
		if n := strings.Count(sources[b.file], b.old); n != 1 {
			t.Fatalf("%s: %s has %q %d times, want once", b.name, b.file, b.old, n)
		}
		planted := strings.ReplaceAll(b.new, "BUG", fmt.Sprintf("(plantedBug == %q)", b.name))
		sources[b.file] = strings.Replace(sources[b.file], b.old, planted, 1)
	}

	dir := t.TempDir()
	write := func(name string, data []byte) string {
		path := filepath.Join(dir, name)
		if err := os.WriteFile(path, data, 0o666); err != nil {
			t.Fatal(err)
		}
		return path
	}
	overlay := struct{ Replace map[string]string }{map[string]string{}}
	for file, source := range sources {
		overlay.Replace[file] = write(strings.ReplaceAll(filepath.ToSlash(file), "/", "_"), []byte(source))
	}
	encoded, err := json.Marshal(overlay)
	if err != nil {
		t.Fatal(err)
	}
	binary = filepath.Join(dir, "planted.exe")
	build := exec.CommandContext(t.Context(), "go", "test", "-c", "-vet=off", "-tags=modelcheck",
		"-overlay", write("overlay.json", encoded), "-o", binary)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}
