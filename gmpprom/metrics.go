package gmpprom

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/gmp/gmp"
)

// described is every metric, including those that have no series until there is such a group.
var described []*prometheus.Desc

func describe(name, help string, labels ...string) *prometheus.Desc {
	desc := prometheus.NewDesc("gmp_"+name, help, labels, nil)
	described = append(described, desc)
	return desc
}

var (
	processors = describe("processors", "Processors, by state.", "state")
	machines   = describe("machines", "Machines, by state.", "state")
	tasks      = describe("tasks", "Live tasks, by state.", "state")
	stacks     = describe("stacks", "Stacks in use or kept for reuse.")
	spawned    = describe("tasks_spawned_total", "Tasks spawned.")
	completed  = describe("tasks_completed_total", "Tasks that have ended.")
	switches   = describe("switches_total", "Times that a task was started or resumed.")
	steals     = describe("steals_total", "Thefts from another processor.")
	stolen     = describe("tasks_stolen_total", "Tasks taken in thefts.")
	spills     = describe("spills_total", "Times that a local queue overflowed.")
	handoffs   = describe("handoffs_total", "Times that a blocked task's processor was handed off.")
	migrations = describe("migrations_total", "Times that a task ran on another processor than it came from.")
	stalls     = describe("stalls_total", "Times that a task held its processor for too long.")
	locks      = describe("global_locks_total", "Acquisitions of locks that all processors share.")
	lockWait   = describe("global_lock_wait_seconds_total", "Time spent waiting for locks that all processors share.")
	runDelay   = describe("run_delay_seconds", "Time from runnable to running; sampled when tasks are brief.")
)

func collectRuntime(out sink, s gmp.Stats) {
	out.gauge(processors, s.Procs-s.IdleProcs, "busy")
	out.gauge(processors, s.IdleProcs, "idle")
	out.gauge(machines, max(s.Machines-s.SpinningMachines-s.IdleMachines-s.BlockedMachines, 0), "running")
	out.gauge(machines, s.SpinningMachines, "spinning")
	out.gauge(machines, s.IdleMachines, "idle")
	out.gauge(machines, s.BlockedMachines, "blocked")
	out.tasks(tasks, s.Running, s.Queued, s.Parked, s.BlockedMachines)
	out.gauge(stacks, s.Stacks)
	out.counter(spawned, float64(s.Spawned))
	out.counter(completed, float64(s.Completed))
	out.counter(switches, float64(s.Switches))
	out.counter(steals, float64(s.Steals))
	out.counter(stolen, float64(s.Stolen))
	out.counter(spills, float64(s.Spills))
	out.counter(handoffs, float64(s.Handoffs))
	out.counter(migrations, float64(s.Migrations))
	out.counter(stalls, float64(s.Stalls))
	out.counter(locks, float64(s.GlobalLocks))
	out.counter(lockWait, s.GlobalLockWait.Seconds())
	out.histogram(runDelay, distributionOf(s.RunDelay))
}
