package sched

// A Policy says which parts of the scheduler are switched on. With none, this is
// Go 1.0's scheduler, less its hand-off: one queue under one lock.
type Policy struct {
	Name string

	Handoff      bool // a blocked machine gives up its processor
	LocalQueues  bool // and with them, stealing
	NextSlot     bool
	NewestFirst  bool // a task's children run before the queue, within its slice
	StealBackoff bool // thieves leave alone work too small to be worth moving

	OneProcessor  bool // N:1
	ThreadPerTask bool // 1:1
}

// The policies, which package gmp documents.
var (
	UserThreads   = Policy{Name: "user-threads", LocalQueues: true, OneProcessor: true}
	KernelThreads = Policy{Name: "kernel-threads", Handoff: true, ThreadPerTask: true}
	GlobalQueue   = Policy{Name: "global-queue", Handoff: true}
	WorkStealing  = Policy{Name: "work-stealing", Handoff: true, LocalQueues: true}
	RunNext       = Policy{Name: "runnext", Handoff: true, LocalQueues: true, NextSlot: true}
	DefaultPolicy = Policy{Name: "default", Handoff: true, LocalQueues: true, NextSlot: true, NewestFirst: true, StealBackoff: true}
)

// A StealAmount says how many of its victim's tasks a thief takes: from 1 to queued.
type StealAmount func(queued int) int

func StealHalfDown(queued int) int { return max(queued/2, 1) }
func StealHalfUp(queued int) int   { return (queued + 1) / 2 }
func StealOne(int) int             { return 1 }
