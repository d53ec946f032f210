package gmp

import (
	"cmp"
	"fmt"
	"time"
)

// Refusing a job only once the oldest is late would be too slow: at three times capacity, the
// queue would by then hold three times what can start in time. So a job's wait is also
// predicted, from the jobs ahead of it and the rate at which they have been starting.

// startRate is about a group's own jobs, under its lock.
type startRate struct {
	backlog   int   // accepted, and not started
	interval  int64 // for which each has lately been first in line
	lastStart int64
}

// paceMemory is how many jobs the interval is an average of.
const paceMemory = 8

// maxQueueDelay returns the least of g's and its ancestors', or 0.
func (g *Group) maxQueueDelay() (least time.Duration) {
	for a := range g.lineage {
		if d := a.config.MaxQueueDelay; d > 0 && (least == 0 || d < least) {
			least = d
		}
	}
	return least
}

// backedUp reports whether a job that was accepted now would probably start too late.
func (g *Group) backedUp(now int64) bool {
	a, limit := &g.jobs, int64(g.maxQueueDelay())
	first := cmp.Or(a.ready.First(), a.queue.First())
	if limit == 0 || first == nil {
		return false
	}
	return now-first.Value.acceptedAt > limit || int64(a.backlog)*a.interval > limit
}

func (g *Group) noteStart(j *jobState, now int64) {
	j.late = j.patience > 0 && now-j.offeredAt > int64(j.patience)
	for a := range g.lineage {
		a.jobs.delays.Add(now-j.acceptedAt, 1)
	}
	p := &g.jobs.startRate
	took := min(now-max(p.lastStart, j.acceptedAt), int64(g.maxQueueDelay())) // one stall says little
	p.interval += (took - p.interval) / paceMemory
	p.lastStart = now
}

// lateCase returns a case that is ready once j has waited for too long, if it ever is.
func (j *jobState) lateCase() Case {
	if j.patience == 0 {
		return Case{}
	}
	waited := time.Duration(j.group.sched.Now() - j.offeredAt)
	return After(j.patience-waited).RecvCase(nil, nil)
}

// shed counts j, which will not run, and returns the error for that.
func (g *Group) shed(j *job) error {
	g.object.Lock()
	defer g.object.Unlock()
	for a := range j.Value.group.lineage {
		a.jobs.shed++
	}
	return fmt.Errorf("%w: no start within MaxQueueDelay, %v", g.refusal(ErrFull), j.Value.patience)
}
