package gmpprom

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

var (
	groupMetrics    = describeNamed(kind{"group_", "", []string{"group"}})
	subgroupMetrics = describeNamed(kind{"subgroup_", " For a nested group, less the named groups within it.", []string{"group"}})
	// Keys come and go, so they do without histograms, which are most of a group's series.
	keyMetrics = describeCounts(kind{"key_", " For the keys that have lately used most CPU time.", []string{"group", "key"}})
)

// A kind of group has its own metrics, so that no sum counts a group and its parent.
type kind struct {
	prefix, help string
	labels       []string
}

func (k kind) describe(name, help string, labels ...string) *prometheus.Desc {
	return describe(k.prefix+name, help+k.help, append(labels, k.labels...)...)
}

type countMetrics struct {
	tasks, jobs                       *prometheus.Desc
	spawned, completed, refused, shed *prometheus.Desc
	running, cpu, throttled           *prometheus.Desc
}

func describeCounts(k kind) countMetrics {
	return countMetrics{
		tasks:     k.describe("tasks", "A group's live tasks, by state.", "state"),
		jobs:      k.describe("jobs", "A group's jobs, as MaxActive and MaxQueued count them.", "state"),
		spawned:   k.describe("tasks_spawned_total", "Tasks spawned in a group."),
		completed: k.describe("tasks_completed_total", "A group's tasks that have ended."),
		refused:   k.describe("jobs_refused_total", "Jobs refused because a group's queue was full."),
		shed:      k.describe("jobs_shed_total", "Jobs dropped after waiting for a group's MaxQueueDelay."),
		running:   k.describe("running_seconds_total", "Time that a group has held processors."),
		cpu:       k.describe("cpu_seconds_total", "Time that a group has computed, with a processor or not; an estimate."),
		throttled: k.describe("throttled_seconds_total", "Time that a group has been paused by MaxCPU."),
	}
}

func (m countMetrics) collect(out sink, g gauges, c counters) {
	const second = float64(time.Second)
	out.tasks(m.tasks, int(g[runningTasks]), int(g[queuedTasks]), int(g[parkedTasks]), int(g[blockedTasks]))
	out.gauge(m.jobs, int(g[activeJobs]), "active")
	out.gauge(m.jobs, int(g[queuedJobs]), "queued")
	out.counter(m.spawned, c[spawnedTasks])
	out.counter(m.completed, c[completedTasks])
	out.counter(m.refused, c[refusedJobs])
	out.counter(m.shed, c[shedJobs])
	out.counter(m.running, c[runningTime]/second)
	out.counter(m.cpu, c[cpuTime]/second)
	out.counter(m.throttled, c[throttledTime]/second)
}

type namedMetrics struct {
	counts             countMetrics
	runDelay, jobDelay *prometheus.Desc
}

func describeNamed(k kind) namedMetrics {
	return namedMetrics{
		counts:   describeCounts(k),
		runDelay: k.describe("run_delay_seconds", "Time from runnable to running in a group; sampled when tasks are brief."),
		jobDelay: k.describe("job_delay_seconds", "Time from a job's acceptance to its start."),
	}
}

func (m namedMetrics) collect(out sink, a account) {
	m.counts.collect(out, a.gauges, a.totals.counters)
	out.histogram(m.runDelay, a.totals.runDelay)
	out.histogram(m.jobDelay, a.totals.jobDelay)
}
