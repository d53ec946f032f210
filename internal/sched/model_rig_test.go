//go:build modelcheck

package sched

import (
	"flag"
	"maps"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched/engine"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/verify/modelcheck"
)

var preemptions = flag.Int("preemptions", 2, "the most preemptions in a model-checked schedule")

// Model checks a scenario, each of whose schedules gets a new runtime. It must come
// to each of the outcomes and no other, which shows that its threads really race.
func Model(t *testing.T, name string, procs int, scenario func(*Rig) string, outcomes ...string) {
	t.Run(name, func(t *testing.T) {
		result, err := modelcheck.Check(*preemptions, func() string {
			r := newRig(procs)
			outcome := scenario(r)
			r.stop()
			return outcome
		})
		if err != nil {
			t.Fatal(err)
		}
		t.Logf("%d schedules of up to %d steps: %v", result.Schedules, result.Steps, result.Outcomes)
		if got := slices.Sorted(maps.Keys(result.Outcomes)); !slices.Equal(got, slices.Sorted(slices.Values(outcomes))) {
			t.Errorf("the outcomes are %q, want %q", got, outcomes)
		}
	})
}

// A Rig is a rigged runtime whose clock moves only by Pass, and by a whole spin when a
// spinning machine pauses.
type Rig struct {
	rt    *Runtime
	clock atomic.Int64
	tasks []*riggedTask
}

type riggedTask struct {
	name           string
	started, ended bool
}

func newRig(procs int) *Rig {
	r := new(Rig)
	r.clock.Store(1)
	cfg := rigConfig(procs)
	cfg.OnPanic = func(v Recovered) { modelcheck.Failf("panic: %v", v) }
	r.rt = newRiggedRuntime(cfg, &r.clock)
	modelcheck.OnPause(func() { r.clock.Add(spinFor) })
	modelcheck.UseClock(r.clock.Load)
	return r
}

// Root returns the root group.
func (r *Rig) Root() *Group { return r.rt.root }

// Task wraps the body of a task that must run exactly once.
func (r *Rig) Task(name string, body func()) func() {
	task := &riggedTask{name: name}
	r.tasks = append(r.tasks, task)
	return func() {
		if task.started {
			modelcheck.Failf("task %s ran twice", name)
		}
		task.started = true
		body()
		task.ended = true
	}
}

// Submit starts a task from outside.
func (r *Rig) Submit(g *Group, name string, body func()) {
	if err := g.Start(nil, r.Task(name, body), false); err != nil {
		modelcheck.Failf("task %s: %v", name, err)
	}
}

// Park starts a task during the set-up, and lets it run until it waits.
func (r *Rig) Park(name string, body func()) (t *Task) {
	r.Submit(r.rt.root, name, func() {
		t = Current()
		body()
	})
	modelcheck.Settle()
	return t
}

// Hold starts a task that keeps a processor until the race begins, and then runs
// body as fine-grained work, which takes the shortcuts.
func (r *Rig) Hold(name string, body func()) *Task {
	return r.Park(name, func() {
		modelcheck.AwaitRace()
		Current().BeFineGrained()
		body()
	})
}

// BeFineGrained keeps the next scheduling points of t, the caller, from being slow.
func (t *Task) BeFineGrained() { t.m.budgetGiven, t.m.budget, t.m.coarse = maxBudget, maxBudget, 0 }

// AddStacks gives each processor an idle stack.
func (r *Rig) AddStacks() {
	for _, p := range r.rt.processors() {
		p.addStack()
	}
}

// Retire returns the monitor's part in ending an idle stack of t's processor. It tries
// once, since retireStacks tries again without a Backoff, and so would never give way.
func (r *Rig) Retire(t *Task, retired *bool) func() {
	p := t.m.p
	idle := p.takeStack()
	return func() {
		var retirement engine.Retirement
		r.rt.stopTheWorld(func() { *retired = retirement.Add(&idle.stack) })
		if retirement.Run(); !*retired {
			r.rt.stacks.put([]*Task{idle})
		}
	}
}

// HandOff returns the monitor's part in handing off t, which it has just seen running.
func (r *Rig) HandOff(t *Task) func() {
	p := t.m.p
	return func() { r.rt.handOff(p, t, free, trace.Noticed) }
}

// HoldsProcessor reports whether t, the caller, does.
func (t *Task) HoldsProcessor() bool { return t.m.p.owner == t.m && t.m.p.running == t }

// Processor returns the index of the one that t, the caller, is on.
func (t *Task) Processor() int { return t.m.p.index }

// TryStop is the monitor's part in Shutdown.
func (r *Rig) TryStop() bool { return r.rt.tryStop() }

// Acquisitions returns how often an idle processor has been taken.
func (r *Rig) Acquisitions() uint64 { return r.rt.acquisitions }

// Counts returns the runtime's totals.
func (r *Rig) Counts() Counts { return r.rt.groups.usage().Counts }

// stop checks that all is done and at rest, and ends the runtime's goroutines.
func (r *Rig) stop() {
	rt := r.rt
	for _, task := range r.tasks {
		if !task.started {
			modelcheck.Failf("task %s never ran", task.name)
		} else if !task.ended {
			modelcheck.Failf("task %s never ended", task.name)
		}
	}
	if idle, want := rt.idleCount.Load(), rt.procs.Load(); idle != want || len(rt.idleProcs) != int(want) {
		modelcheck.Failf("%d of %d processors are idle, and %d are counted", len(rt.idleProcs), want, idle)
	}
	if n := rt.spinning.Load(); n != 0 {
		modelcheck.Failf("%d sleeping machines are counted as spinning", n)
	}
	r.checkFairQueue()
	if !rt.tryStop() {
		modelcheck.Failf("the runtime cannot stop: %+v", r.Counts())
	}
	rt.retireMachines(timers.Never)
	rt.wakeWatcher()
	modelcheck.Settle()
	rt.retireAllStacks()
}
