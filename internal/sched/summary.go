package sched

import (
	"context"
	"log/slog"
	"time"
)

// startSummaries logs a line every cfg.SummaryEvery. None follows the return of stop.
// They have a goroutine of their own because a handler may block.
func (rt *Runtime) startSummaries() (stop func()) {
	if rt.cfg.SummaryEvery <= 0 {
		return func() {}
	}
	quit := make(chan struct{})
	go func() {
		tick := time.NewTicker(rt.cfg.SummaryEvery)
		defer tick.Stop()
		for last := (Stats{}); ; {
			select {
			case <-tick.C:
				last = rt.logSummary(&last)
			case <-quit:
				return
			}
		}
	}()
	return func() { quit <- struct{}{} }
}

// logSummary logs the present state and what has happened since last.
func (rt *Runtime) logSummary(last *Stats) Stats {
	s := rt.Stats()
	global, local := rt.queueLengths()
	delays := s.Delays
	delays.Remove(&last.Delays)
	rt.logger().LogAttrs(context.Background(), slog.LevelInfo, "gmp: summary",
		slog.Int("procs", s.Procs),
		slog.Int("idleprocs", s.IdleProcs),
		slog.Int("machines", s.Machines),
		slog.Int("spinning", s.Spinning),
		slog.Int("sleeping", s.Sleeping),
		slog.Int("blocked", s.Blocked),
		slog.Int("running", s.Running),
		slog.Int("parked", s.Parked(s.Blocked)),
		slog.Int("global", global),
		slog.Any("local", local),
		slog.Uint64("completed", s.Completed-last.Completed),
		slog.Uint64("switches", s.Switches-last.Switches),
		slog.Uint64("steals", s.Steals-last.Steals),
		slog.Uint64("handoffs", s.Handoffs-last.Handoffs),
		slog.Duration("p99delay", time.Duration(delays.Quantile(0.99))))
	return s
}

// queueLengths sums over the groups. local has each processor that is in use, and
// any surplus one that still has tasks.
func (rt *Runtime) queueLengths() (global int, local []int) {
	local = make([]int, rt.procs.Load())
	rt.groups.mu.Lock()
	defer rt.groups.mu.Unlock()
	for _, g := range rt.groups.all {
		global += int(g.global.size.Load())
		for _, l := range g.allLanes() {
			if n := int(l.size.Load() + l.nextSeq.Load()&1); n > 0 {
				local = append(local, make([]int, max(l.p.index+1-len(local), 0))...)
				local[l.p.index] += n
			}
		}
	}
	return global, local
}
