package gmpprom

import "github.com/gmp/gmp"

// An account is a group's Stats in a form that can be added and subtracted.
type account struct {
	gauges gauges
	totals totals
}

// totals are the figures that only grow.
type totals struct {
	counters           counters
	runDelay, jobDelay distribution
}

type gauges [numGauges]float64

const (
	runningTasks = iota
	queuedTasks
	parkedTasks
	blockedTasks
	activeJobs
	queuedJobs
	numGauges
)

// counters has times in nanoseconds, which subtract exactly.
type counters [numCounters]float64

const (
	spawnedTasks = iota
	completedTasks
	refusedJobs
	shedJobs
	runningTime
	cpuTime
	throttledTime
	numCounters
)

func accountOf(s gmp.GroupStats) account {
	return account{gaugesOf(s), totals{countersOf(s), distributionOf(s.RunDelay), distributionOf(s.JobDelay)}}
}

func gaugesOf(s gmp.GroupStats) gauges {
	return gauges{
		runningTasks: float64(s.Running),
		queuedTasks:  float64(s.Queued),
		parkedTasks:  float64(s.Parked),
		blockedTasks: float64(s.Blocked),
		activeJobs:   float64(s.ActiveJobs),
		queuedJobs:   float64(s.QueuedJobs),
	}
}

func countersOf(s gmp.GroupStats) counters {
	return counters{
		spawnedTasks:   float64(s.Spawned),
		completedTasks: float64(s.Completed),
		refusedJobs:    float64(s.Refused),
		shedJobs:       float64(s.Shed),
		runningTime:    float64(s.RunningTime),
		cpuTime:        float64(s.CPUTime),
		throttledTime:  float64(s.ThrottledTime),
	}
}

// An operation combines the same figure of two accounts.
type operation func(a, b float64) float64

func plus(a, b float64) float64    { return a + b }
func greater(a, b float64) float64 { return max(a, b) }

// minus stops at zero, since no two groups are read at the same instant.
func minus(a, b float64) float64 { return max(a-b, 0) }

func (op operation) apply(to, other []float64) {
	for i := range to {
		to[i] = op(to[i], other[i])
	}
}

func (a account) with(other account, op operation) account {
	op.apply(a.gauges[:], other.gauges[:])
	return account{a.gauges, a.totals.with(other.totals, op)}
}

func (t totals) with(other totals, op operation) totals {
	return totals{t.counters.with(other.counters, op), t.runDelay.with(other.runDelay, op), t.jobDelay.with(other.jobDelay, op)}
}

func (c counters) with(other counters, op operation) counters {
	op.apply(c[:], other[:])
	return c
}
