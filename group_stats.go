package gmp

import (
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// GroupStats is the accounts of a group and its descendants, including those that
// are gone. The root group does not count jobs.
type GroupStats struct {
	// Tasks now, by state. A blocked one has been handed off: it is in a call that
	// blocks, or has been preempted.
	Running, Queued, Parked, Blocked int
	// Jobs now: those counted by MaxActive, and by MaxQueued.
	ActiveJobs, QueuedJobs int

	// Since NewGroup:
	Spawned, Completed uint64        // tasks
	Refused            uint64        // jobs, with ErrFull
	RunningTime        time.Duration // with a processor, computing or not
	ThrottledTime      time.Duration // paused by a cap
	RunDelay           Histogram     // each task's waits for a processor; sampled when tasks are brief
	JobDelay           Histogram     // each job's wait from being accepted to starting
	CPUTime            time.Duration // computing, with a processor or not; an estimate
	Shed               uint64        // jobs that were dropped after waiting for MaxQueueDelay
}

// Stats returns the group's current state and its totals.
func (g *Group) Stats() GroupStats {
	g.sched.Interleave(sched.Current(), sched.OpInspect)
	g.object.Lock()
	g = g.latest()
	g.object.Unlock()
	s := g.sched.Stats()
	g.object.Lock()
	defer g.object.Unlock()
	queued := g.queuedJobs()
	return GroupStats{
		Running:       s.Running,
		Queued:        s.Queued,
		Parked:        s.Parked(s.Blocked),
		Blocked:       s.Blocked,
		ActiveJobs:    g.jobs.placed + g.jobs.queued - queued,
		QueuedJobs:    queued,
		Spawned:       s.Spawned,
		Completed:     s.Completed,
		Refused:       g.jobs.refused,
		RunningTime:   time.Duration(s.Ran),
		ThrottledTime: time.Duration(s.Throttled),
		RunDelay:      Histogram{s.Delays},
		JobDelay:      Histogram{g.jobs.delays},
		CPUTime:       time.Duration(s.CPU),
		Shed:          g.jobs.shed,
	}
}

// A Meter adds up the CPU time of one job, or of any other piece of work, with its
// children's. The zero value is ready to use. It must not be copied.
type Meter struct{ meter sched.Meter }

// Measure calls f, and adds its CPU time to m. The children that f starts, and
// theirs, add their own for as long as they run. Calls may nest and overlap. In an
// ordinary goroutine nothing is measured.
func (m *Meter) Measure(f func()) {
	mustHave(f != nil, "Meter.Measure")
	if t := sched.Current(); t != nil {
		t.Measure(&m.meter, f)
	} else {
		f()
	}
}

// CPUTime returns the total so far. It is estimated as [GroupStats.CPUTime] is.
func (m *Meter) CPUTime() time.Duration { return time.Duration(m.meter.CPUTime()) }
