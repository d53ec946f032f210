// Package gmp is Go's G-M-P scheduler and CSP channels as a library that its user
// controls. It is faster than goroutines at fine-grained work, it shares the
// processors among groups by weight, and it can show and replay what it did.
//
// # Tasks
//
// A [Runtime] runs tasks. [Runtime.Go] and [Runtime.Run] start one from anywhere;
// within a task, [Go] and [Join] start children. A task costs a queue entry until
// it first waits, and only then gets a stack. The functions of this package find
// the calling task by themselves, so there is no handle to pass around.
//
// # Waiting
//
// [Chan], [Select], [Mutex], [RWMutex], [WaitGroup], [Once], [Cond], [Semaphore],
// [Sleep] and [Timer] mean what Go's own do, but park the task and leave its
// processor to others. They belong to no runtime, and work from ordinary
// goroutines too. [RecvCase] and [SendCase] put a native channel in a Select, and
// [Recv] and [Send] wait on one without keeping the processor.
//
// Ordinary Go is legal in a task: native channels and locks, files, cgo. When a
// task blocks that way the scheduler notices, within about a millisecond, and
// hands its processor to another machine. [Block] says so in advance.
//
// # Scheduling is cooperative
//
// A task gives way only in a call to this package. One that computes for long
// should call [Checkpoint], or pass its data through [CheckpointWriter]. If it does
// not, it keeps its processor and is logged as a stall.
//
// # Groups
//
// A [Group] has a weight, caps and accounts, and can limit how many jobs are active
// or queued. Groups nest, and [Group.Keyed] makes one for each tenant. Set
// [GroupConfig.Preempt] wherever jobs call libraries, which never give way.
// A [Scope] waits for a set of functions and cancels them on an error;
// [Async] and [Map] are built on it.
//
// # Environment
//
// A [Config] field that is set beats these.
//
//	GMPMAXPROCS    the number of processors; the default follows GOMAXPROCS
//	GMPPOLICY      the scheduler's design; see [Policy]
//	GMPENGINE      "portable" for the engine that relies on nothing inside Go
//	GMPTRACE       a file to trace to, for gmp view
//	GMPSUMMARY     how often to log a one-line summary
package gmp
