package gmpprom

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/gmp/gmp"
)

func describe(name, help string, labels ...string) *prometheus.Desc {
	return prometheus.NewDesc("gmp_"+name, help, labels, nil)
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
	out.histogram(runDelay, s.RunDelay)
}

var (
	groupTasks     = describe("group_tasks", "A group's live tasks, by state.", "state", "group")
	groupJobs      = describe("group_jobs", "A group's jobs, as MaxActive and MaxQueued count them.", "state", "group")
	groupSpawned   = describe("group_tasks_spawned_total", "Tasks spawned in a group.", "group")
	groupCompleted = describe("group_tasks_completed_total", "A group's tasks that have ended.", "group")
	groupRefused   = describe("group_jobs_refused_total", "Jobs refused because a group's queue was full.", "group")
	groupRunning   = describe("group_running_seconds_total", "Time that a group has held processors.", "group")
	groupThrottled = describe("group_throttled_seconds_total", "Time that a group has been paused by MaxCPU.", "group")
	groupRunDelay  = describe("group_run_delay_seconds", "Time from runnable to running in a group; sampled when tasks are brief.", "group")
	groupJobDelay  = describe("group_job_delay_seconds", "Time from a job's acceptance to its start.", "group")
)

func collectGroup(out sink, s gmp.GroupStats) {
	out.tasks(groupTasks, s.Running, s.Queued, s.Parked, s.Blocked)
	out.gauge(groupJobs, s.ActiveJobs, "active")
	out.gauge(groupJobs, s.QueuedJobs, "queued")
	out.counter(groupSpawned, float64(s.Spawned))
	out.counter(groupCompleted, float64(s.Completed))
	out.counter(groupRefused, float64(s.Refused))
	out.counter(groupRunning, s.RunningTime.Seconds())
	out.counter(groupThrottled, s.ThrottledTime.Seconds())
	out.histogram(groupRunDelay, s.RunDelay)
	out.histogram(groupJobDelay, s.JobDelay)
}

func (s sink) tasks(desc *prometheus.Desc, running, queued, parked, blocked int) {
	s.gauge(desc, running, "running")
	s.gauge(desc, queued, "queued")
	s.gauge(desc, parked, "parked")
	s.gauge(desc, blocked, "blocked")
}
