package sched

import (
	"log/slog"
	"time"
)

// MaxProcs is the most processors that a runtime can have.
const MaxProcs = 4096

// Config is complete and valid: package gmp has applied defaults and checks.
type Config struct {
	Policy
	Procs            int
	FollowGOMAXPROCS bool // Procs is DefaultProcs, until SetProcs
	MaxMachines      int
	QueueSize        int
	PollerYield      bool
	StealAmount      StealAmount
	StallAfter       time.Duration   // negative for never
	Logger           *slog.Logger    // nil for slog's default
	OnPanic          func(Recovered) // nil to end the program

	SummaryEvery time.Duration // zero for never
}
