package sched

import "time"

// Times are in nanoseconds, the unit of the runtime's clock.
const (
	microsecond = int64(time.Microsecond)
	millisecond = int64(time.Millisecond)
)

// Queues.
const (
	// DefaultQueueSize is the capacity of a local queue. Borrowed from Go and Tokio.
	DefaultQueueSize = 256
	// globalBatch bounds one fetch from the global queue. Borrowed from Go.
	globalBatch = 128
	// visitInterval is how often a busy processor looks beyond its own queue.
	// Borrowed from Tokio, and halved.
	visitInterval = 100 * microsecond
	// visitWidth is how many other processors one visit checks. Guessed.
	visitWidth = 4
	// socketService is the time allowed for each socket that a poll found, before a
	// busy processor polls again. Until then the rest wait in the kernel, which keeps
	// them in order. Measured: about what a read and a write take.
	socketService = 20 * microsecond
	// timerBatch bounds the timers fired under one hold of their lock. Guessed.
	timerBatch = 64
)

// Slices and the clock.
const (
	// timeSlice is how long a task, with those that it wakes, may keep
	// others waiting. Guessed: a fifth of Go's, since a switch costs less.
	timeSlice = 2 * millisecond
	// childSlice replaces it while the task's own children are among those
	// waiting. Measured: each slice that ends in a tree of tasks leaves a branch
	// half done, whose stacks the collector must scan.
	childSlice = 10 * millisecond
	// sliceGrowth, maxSlice and maxSliceScan govern slices among long computations;
	// see preempt.go. Measured: gzip takes a millisecond to refill its caches.
	sliceGrowth  = 4
	maxSlice     = 50 * millisecond
	maxSliceScan = 1024
	// clockInterval is the aim for the time between clock reads, and maxBudget
	// bounds the operations between them. Measured: a read costs ten operations.
	clockInterval = 20 * microsecond
	maxBudget     = 128
	// yieldInterval is how often a busy processor lets Go look at the network.
	// Measured: a yield takes a few microseconds.
	yieldInterval = 200 * microsecond
	// rareYieldInterval replaces it in a translated program that has had no hand-off for
	// handoffMemory. Guessed.
	rareYieldInterval = 2 * millisecond
	handoffMemory     = 20 * millisecond
	// yieldSpacing is how long one yield is given to end before another begins. Measured.
	yieldSpacing = 40 * microsecond
	// checksPerPulse is how many checks one machine passes before it takes it that the others
	// have passed one. Guessed.
	checksPerPulse = 64
	// coarseOp is the time per operation above which work is coarse: waking
	// another processor costs little beside it. Measured.
	coarseOp = 2 * microsecond
	// coarseMemory is how many clock reads one coarse reading counts for. Guessed.
	coarseMemory = 4
	// sampleEvery is how many fine-grained enqueues share one delay measurement.
	// A prime, so as not to fall into step with the program. Guessed.
	sampleEvery = 251
)

// Stealing and spinning.
const (
	// spinFor is how long a machine looks for work before it sleeps. Measured:
	// about what waking a thread costs.
	spinFor = 50 * microsecond
	// firstPause grows to spinPause between looks, each of which takes a cache
	// line from a busy processor. In turns of atomics.Pause. Measured.
	firstPause = 32
	spinPause  = 2048
	// spinYield is how often a spinning machine lets other goroutines run. Guessed.
	spinYield = 20 * microsecond
	// nextSlotGrace is how long a task must sit in a next slot before a thief may
	// take it. Measured; Go waits 3 µs.
	nextSlotGrace = 1 * microsecond
	// A steal pays if its work lasts for worthwhileSteal, or for stealCost and more
	// than fineOp for each scheduling point in it. Measured.
	worthwhileSteal = 400 * microsecond
	stealCost       = 6 * microsecond
	fineOp          = 500
	// After one that does not, the thief waits from minStealBackoff to maxStealBackoff, and
	// checks every backoffCheck that its victim is still fine-grained. Measured.
	backoffCheck    = 2 * clockInterval
	minStealBackoff = 8 * microsecond
	maxStealBackoff = 4096 * microsecond
)

// The monitor and hand-off.
const (
	// monitorTick is the finest sleep that Go gives an idle process. Measured.
	monitorTick = millisecond
	// watchPolls is how many times the monitor looks again, without sleeping, at
	// a processor that has just blocked. Measured.
	watchPolls = 400
	// syscallMoment is how long a system call may keep its processor. Borrowed from Go.
	syscallMoment = 20 * microsecond
	// unsureTimeout is how long a task that may or may not be blocked keeps its
	// processor. On the portable engine it halves with each hand-off in a run,
	// down to unsureFloor. Borrowed from Go, and guessed.
	unsureTimeout = 10 * millisecond
	unsureFloor   = 50 * microsecond
	// DefaultMaxMachines is Go's own limit on threads. Borrowed.
	DefaultMaxMachines = 10000
	// DefaultStallAfter and stallLogInterval govern stall reports. Guessed.
	DefaultStallAfter = time.Second
	stallLogInterval  = 5000 * millisecond
)

// panicTimeout bounds how long a goroutine that is woken by a panicking task waits to see
// what becomes of the panic. Guessed: longer than a busy kernel keeps a thread waiting.
const panicTimeout = 500 * millisecond

// Idle stacks and machines.
const (
	// localStacks bounds the idle stacks that a processor keeps. Borrowed from Go.
	localStacks = 64
	// retireAfter is how long a stack or machine may stay unused. Guessed.
	retireAfter = 1000 * millisecond
	// retireBatch is how many stacks are claimed with every processor locked. Guessed.
	retireBatch = 128
)

// Groups.
const (
	// DefaultWeight is that of a Linux control group. Borrowed.
	DefaultWeight = 100
	// turnLength is how long a processor serves a group before it chooses again.
	// Measured: it bounds how long a quiet group waits.
	turnLength = 250 * microsecond
	// MaxWeight is the greatest weight.
	MaxWeight = 1_000_000
	// maxCredit bounds how far behind its share a group can be, in CPU time. Guessed.
	maxCredit = 2 * millisecond
	// maxShutOut is how long the others may run before a group gets a turn whatever its
	// weight, and it is doubled at most maxStrikes times. Once in agingGap, up to agingWidth
	// groups are looked at. See group_aging.go. Guessed.
	maxShutOut = 100 * millisecond
	maxStrikes = 4
	agingGap   = 10 * millisecond
	agingWidth = 16
	// A group over its cap pauses until it has earned minPause of its allowance,
	// but for no longer than maxPause. It can save up capBurst of it, and a debt
	// lapses after maxArrears. Guessed.
	minPause   = 10 * millisecond
	maxPause   = 100 * millisecond
	capBurst   = 30 * millisecond
	maxArrears = 60_000 * millisecond
	// firstDeposit is the deposit until there is experience, of which it then remembers
	// depositMemory tasks; see takeDeposit. Guessed.
	firstDeposit  = millisecond
	depositMemory = 8
	// looseSpacing is the CPU time that each loose task is left to have before another that may
	// overrun is started. Borrowed: the longest that Go lets a goroutine run.
	looseSpacing = 20 * millisecond
	// inheritanceShare is how much longer than one look at the locks took the monitor waits
	// before the next. Guessed.
	inheritanceShare = 20
)

// CPU time.
const (
	// briefStretch is the longest time between clock reads that counts whole.
	briefStretch = 2 * clockInterval
	// The ledger reads the kernel's count every reconcileInterval, and its sums fade over
	// ledgerMemory. Measured: many of the kernel's ticks, and few of a workload's changes.
	reconcileInterval = 10 * millisecond
	ledgerMemory      = 60 * millisecond
	// A duty remembers dutyMemory looks, and leastDuty is added to it. Guessed.
	dutyMemory = 16
	leastDuty  = 0.02
	// maxFill is enough to bill the whole of a call to C that computes.
	maxFill = 2
	// sampleWidth bounds the detached tasks that one tick looks at. Guessed.
	sampleWidth = 256
	// While detached tasks are quiet, the time between looks is one part in sampleBackoff of
	// how long they have been, up to maxSampleInterval. Guessed.
	sampleBackoff     = 16
	maxSampleInterval = 50 * millisecond
	// unsureBusy is how long a task counts as computing after it was last seen to, unless it
	// is seen to wait. Guessed: longer than the collector holds one up.
	unsureBusy = 50 * millisecond
)

// Tracing.
const (
	// tracedEvents is shared among the processors' buffers. Measured: 25 ms of the
	// fastest work.
	tracedEvents = 1 << 19
	// traceFlushInterval bounds what a sudden exit loses. Guessed.
	traceFlushInterval = 5 * time.Millisecond
	// A trace has each group's CPU time every traceSampleInterval, unless reading them all
	// would then take more than one part in traceSampleShare of the time. Guessed.
	traceSampleInterval = 10 * millisecond
	traceSampleShare    = 100
	// Writing a trace ahead of time may take catchUpCredit of a program's time, and then one
	// part in catchUpShare. Guessed.
	catchUpCredit = 200 * millisecond
	catchUpShare  = 20
)
