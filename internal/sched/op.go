package sched

// An Op is what a task is about to do at a scheduling point, or why it parks.
type Op uint8

// The values are stored in trace files: add new ones at the end.
const (
	OpNone Op = iota
	OpSend
	OpRecv
	OpClose
	OpLen
	OpSelect
	OpLock
	OpUnlock
	OpRLock
	OpRUnlock
	OpAcquire
	OpRelease
	OpWaitGroupAdd
	OpWaitGroupWait
	OpCondWait
	OpSignal
	OpOnce
	OpSleep
	OpTimer
	OpSpawn
	OpJoin
	OpYield
	OpCheckpoint
	OpBlock
	OpSubmit
	OpRead
	OpWrite // follows OpRead, as Writing does Reading
	OpNow
	OpAtomic
	OpGroupWait
	OpConfigure
	OpKeyed
	OpInspect
	OpBeginJob
	OpEndJob
	OpWithdraw
	OpShutdown
	OpEnd
	OpReport
	OpConnect
	OpHangUp
)

var opNames = [...]string{
	OpNone:          "none",
	OpSend:          "chan send",
	OpRecv:          "chan receive",
	OpClose:         "chan close",
	OpLen:           "chan len",
	OpSelect:        "select",
	OpLock:          "lock",
	OpUnlock:        "unlock",
	OpRLock:         "read lock",
	OpRUnlock:       "read unlock",
	OpAcquire:       "semaphore acquire",
	OpRelease:       "semaphore release",
	OpWaitGroupAdd:  "WaitGroup add",
	OpWaitGroupWait: "WaitGroup wait",
	OpCondWait:      "Cond wait",
	OpSignal:        "Cond signal",
	OpOnce:          "Once",
	OpSleep:         "sleep",
	OpTimer:         "timer",
	OpSpawn:         "spawn",
	OpJoin:          "join",
	OpYield:         "yield",
	OpCheckpoint:    "checkpoint",
	OpBlock:         "block",
	OpSubmit:        "submit",
	OpRead:          "socket read",
	OpWrite:         "socket write",
	OpNow:           "read the clock",
	OpAtomic:        "atomic",
	OpGroupWait:     "group wait",
	OpConfigure:     "configure",
	OpKeyed:         "look up a key",
	OpInspect:       "inspect",
	OpBeginJob:      "begin a job",
	OpEndJob:        "finish a job",
	OpWithdraw:      "withdraw a job",
	OpShutdown:      "shut down",
	OpEnd:           "return",
	OpReport:        "tell the test",
	OpConnect:       "bind or connect",
	OpHangUp:        "socket close",
}

func (op Op) String() string { return opNames[op] }

// Locks reports whether op takes a mutex.
func (op Op) Locks() bool { return op == OpLock || op == OpRLock }

// releases reports whether preempting a task just before op would keep others waiting.
func (op Op) releases() bool { return op == OpUnlock || op == OpRUnlock }
