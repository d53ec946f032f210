package sched

import (
	"cmp"
	"log/slog"
	"time"

	"github.com/gmp/gmp/internal/trace"
)

// A stallLog limits the rate of stall reports.
type stallLog struct {
	next       int64
	suppressed int
}

// reportStall counts and logs, once, a task that has kept its processor for too
// long without a scheduling point, or whose hand-off has been refused.
func (mon *monitor) reportStall(p *processor, r *record, now int64) {
	rt := mon.rt
	held := time.Duration(now - r.since)
	overdue := rt.cfg.StallAfter > 0 && held >= rt.cfg.StallAfter
	if r.reported || !overdue && !(r.refused && rt.hasWork()) {
		return
	}
	r.reported = true
	rt.stalls.Add(1)
	event := trace.Event{Kind: trace.Stall, Arg: uint64(held)}
	if r.refused {
		event.Detail = 1
	}
	var attrs []any
	p.mu.Lock()
	if t := p.running; t == r.progress.task {
		event.Task = t.ticket.ID()
		p.traceLocked(event)
		if attrs = []any{"task", event.Task, "group", t.group.Name}; t.name != nil {
			attrs = append(attrs, "name", t.name.text)
		}
	}
	p.mu.Unlock()
	if rt.cfg.StallAfter < 0 {
		return
	}
	if now < mon.stalls.next {
		mon.stalls.suppressed++
		return
	}
	message := "gmp: stall: a task holds its processor without reaching a scheduling point"
	attrs = append(attrs, "processor", p.index, "held", held, "suppressed", mon.stalls.suppressed)
	if r.refused {
		message = "gmp: stall: a blocked task keeps its processor because MaxMachines is reached"
		attrs = append(attrs, "MaxMachines", rt.cfg.MaxMachines)
	}
	mon.stalls = stallLog{next: now + stallLogInterval}
	go rt.logger().Warn(message, attrs...) // a handler may block, or wait for the stalled task
}

func (rt *Runtime) logger() *slog.Logger { return cmp.Or(rt.cfg.Logger, slog.Default()) }
