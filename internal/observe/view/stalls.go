package view

import "github.com/gmp/gmp/internal/observe/trace"

// A stall is recorded when it passes a threshold, and goes on until its processor next does something.
type stall struct {
	task     *task
	from     int64 // which may be before the trace began
	reported int64 // its length when it was recorded
}

func (r *replay) beginStall(e trace.Event, p *processor) {
	s := step{phrase: choose(e.Detail == 1, stallsAtLimit, stalls), proc: p, task: r.task(e.Task), duration: count(e.Arg)}
	r.tell(s)
	if p != nil {
		p.stall = &stall{s.task, r.now - s.duration, s.duration}
	}
}

// A stallEnd is why no more of a stall is seen.
type stallEnd uint8

const (
	over    stallEnd = iota
	ongoing          // when the window ends
	hidden           // by dropped events
)

// endStall counts p's stall, if it has one.
func (r *replay) endStall(p *processor, why stallEnd) {
	s := p.stall
	if s == nil {
		return
	}
	p.stall = nil
	e := episode{length: r.now - s.from, at: max(s.from, 0), task: s.task, first: s.task.alias, last: s.task.alias, proc: p}
	told := stallEnds
	unsure := r.file.Version == 1 || why == hidden // version 1 does not record a scheduling point that leads to no switch
	switch {
	case unsure && why == over:
		told, e.least = stallHasEnded, s.reported
	case unsure:
		e.unfinished, e.length = true, s.reported
		r.tally.stalls.offer(e)
		return // there is nothing to tell that its start did not
	case why == ongoing:
		told, e.unfinished = stallGoesOn, true
	}
	r.tally.stalls.offer(e)
	r.tell(step{phrase: told, proc: p, task: s.task, duration: e.length})
}
