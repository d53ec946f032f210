package sched

import (
	"log/slog"
	"time"
)

// Parts are what a policy switches on. With none, this is Go 1.0's scheduler:
// one queue under one lock.
type Parts struct {
	Handoff     bool // a blocked machine gives up its processor
	LocalQueues bool // and with them, stealing
	NextSlot    bool
	NewestFirst bool // a task's children run before the queue, within its slice
	Patience    bool // thieves leave alone work too small to be worth moving

	OneProcessor  bool // N:1
	ThreadPerTask bool // 1:1
}

// MaxProcs is the most processors that a runtime can have.
const MaxProcs = 4096

// Config is complete and valid: package gmp has applied defaults and checks.
type Config struct {
	Parts
	Policy      string
	Procs       int
	MaxMachines int
	QueueSize   int
	PollerYield bool
	StealAmount func(queued int) int // from 1 to queued
	StallAfter  time.Duration        // negative for never
	Logger      *slog.Logger         // nil for slog's default
	OnPanic     func(Recovered)      // nil to end the program

	SummaryEvery time.Duration // zero for never
}
