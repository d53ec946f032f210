package sched

import (
	"cmp"
	"context"
	"log/slog"
	"runtime"
	"time"

	"github.com/gmp/gmp/internal/observe/trace"
)

// A stallLog limits the rate of stall reports.
type stallLog struct {
	next       int64
	suppressed int
}

// admit reports whether a stall may be logged now, and how many before it were not.
func (l *stallLog) admit(now int64) (suppressed int, ok bool) {
	if now < l.next {
		l.suppressed++
		return 0, false
	}
	suppressed, *l = l.suppressed, stallLog{next: now + stallLogInterval}
	return suppressed, true
}

// A stall is a task that has kept its processor for too long without a scheduling
// point, or whose hand-off has been refused while others wait.
type stall struct {
	task    *Task
	info    TaskInfo
	refused bool
}

// reportStall counts, traces and logs each stall once.
func (mon *monitor) reportStall(p *processor, r *record, now int64) {
	rt := mon.rt
	s := stall{task: r.progress.task, refused: r.refused && r.blockedAt != 0}
	held := now - r.since
	overdue := rt.cfg.StallAfter > 0 && !isWholeProgram() && held >= int64(rt.cfg.StallAfter)
	if r.reported || !overdue && !(s.refused && rt.hasWork()) {
		return
	}
	p.mu.Lock()
	if r.reported = p.running == s.task && p.lane.counts.Switches == r.progress.switches; r.reported {
		s.info = s.task.identify(TaskInfo{Proc: p.index, For: held})
		p.traceLocked(s.event())
	}
	p.mu.Unlock()
	if !r.reported { // it has just moved on, or been handed off
		return
	}
	if rt.stalls.Add(1); rt.cfg.StallAfter < 0 {
		return
	}
	if suppressed, ok := mon.stalls.admit(now); ok {
		go rt.logStall(s, suppressed) // a handler may block, or wait for the stalled task
	}
}

func (s stall) event() trace.Event {
	e := trace.Event{Kind: trace.Stall, Task: s.info.ID, Arg: uint64(s.info.For)}
	if s.refused {
		e.Detail = 1
	}
	return e
}

// stallStackLimit is the most goroutines that a process may have for a report to
// carry a stack, since Go stops everything while it formats all of theirs.
const stallStackLimit = 1000

func (rt *Runtime) logStall(s stall, suppressed int) {
	logger := rt.logger()
	if !logger.Enabled(context.Background(), slog.LevelWarn) {
		return
	}
	attrs := []slog.Attr{slog.Uint64("task", s.info.ID), slog.String("group", s.info.Group)}
	if s.info.Name != "" {
		attrs = append(attrs, slog.String("name", s.info.Name))
	}
	attrs = append(attrs, slog.Int("processor", s.info.Proc), slog.Duration("held", time.Duration(s.info.For)),
		slog.Int("suppressed", suppressed))
	message := "gmp: stall: a task holds its processor without reaching a scheduling point"
	if !s.refused {
		attrs = append(attrs, slog.String("hint", "call gmp.Checkpoint, or run it in a group with GroupConfig.Preempt"))
	} else {
		message = "gmp: stall: a blocked task keeps its processor because MaxMachines is reached"
		attrs = append(attrs, slog.Int("MaxMachines", rt.cfg.MaxMachines))
	}
	if runtime.NumGoroutine() <= stallStackLimit {
		if frames := rt.framesOf(s.task, s.info.ID); frames != "" {
			attrs = append(attrs, slog.String("stack", frames))
		}
	}
	logger.LogAttrs(context.Background(), slog.LevelWarn, message, attrs...)
}

func (rt *Runtime) logger() *slog.Logger { return cmp.Or(rt.cfg.Logger, slog.Default()) }
