// Package trace records what the scheduler does, and reads and writes trace
// files. docs/tracing.md defines the format.
package trace

// An Event is one thing that happened. What Task, Arg, Aux and Detail hold
// depends on the Kind; those not mentioned there are zero.
type Event struct {
	Time   int64 // nanoseconds since the trace began
	Task   uint64
	Arg    uint64
	Aux    uint32
	Proc   int16 // where it happened, or Outside
	Kind   Kind
	Detail uint8
}

// Outside is the Proc of an event that happened on no processor.
const Outside = -1

// A Kind is a type of event. The values are stored in files.
type Kind uint8

const (
	// The events that put a Task in a queue. Detail is the Place, on Proc unless it
	// is Global, and Aux is the number of the group that it is queued for.
	Spawn   Kind = iota + 1 // Arg is the parent, or 0
	Ready                   // Arg is the task that woke it, or 0 for a goroutine or another runtime
	Timer                   // as Ready, by a deadline
	Network                 // as Ready, by the poller
	Yield                   // it gave way of its own accord
	Preempt                 // its slice or its group's turn was over
	Return                  // it came back from a hand-off and found no processor
	Move                    // it was already queued: part of the event just before, or of the opening snapshot

	// The events that come before a run of Moves. Arg is the number of tasks.
	Spill  // the local queue was full
	Fetch  // from the global queue
	Steal  // Aux is the victim, Task the length of its queue, and Detail the Theft; the Moves put all in Queue
	Demote // from the next slot or from Fresh to the back of Queue

	Run     // Task leaves its queue, if it is in one, and runs on machine Aux for group Arg
	Park    // Task waits; Detail is the reason and Aux the site
	End     // Task has ended; Detail is 1 if its parent took it back from the queue, to call it
	Handoff // machine Aux is blocked in Task and loses Proc, which becomes idle; Detail is a Blockage
	Acquire // machine Aux takes Proc; Detail is 1 if it is still in Task, after a hand-off
	Spin    // machine Aux, on Proc, has run dry and is looking for work
	Sleep   // machine Aux sleeps, and gives up Proc unless that is Outside
	Retire  // machine Aux ends

	Throttle // group Aux is over its cap, and pauses for Arg nanoseconds
	Stall    // Task has held Proc for Arg nanoseconds with no scheduling point; Detail is 1 at MaxMachines
	Resize   // Arg processors are now in use
	Lost     // Arg events of Proc were dropped just before this one

	// Since version 2.
	Unstall // the Stall on Proc is over, unless its run has ended already
	Due     // the Timer or Spawn that is next on Proc is for a deadline that passed Arg nanoseconds ago
	Rename  // Task is from now on called by LaterName number Arg
	Share   // group Aux is a child of group Task, with weight Arg, and no caps unless a Cap follows
	Cap     // group Aux may have Arg millionths of a core and Task processors; 0 is no limit
	Use     // the tasks of group Aux have used Arg nanoseconds of CPU in the last Task nanoseconds

	kinds
)

// valid reports whether this version knows k.
func (k Kind) valid() bool { return k >= Spawn && k < kinds }

// A Place is where a task is queued.
type Place = uint8

const (
	Queue  Place = iota // the back of the local queue
	Fresh               // the front of it, newest first: children, under the default policy
	Next                // the next slot
	Global              // the back of the global queue
	Front               // the front of the local queue: a task whose turn, but not its slice, was over
)

// A Theft is a kind of Steal.
type Theft = uint8

const (
	FromQueue Theft = iota // by a processor that has run dry
	FromNext               // likewise, from a next slot
	Adoption               // by a busy one, from a queue that nobody is serving
	OutOfTurn              // of one task that others wait for, from anywhere in a queue whose length is not given
)

// A Blockage is why a processor was handed off.
type Blockage = uint8

const (
	Noticed   Blockage = iota // by the monitor
	Announced                 // by Block
	Pinned                    // the task is locked to its thread
	Overran                   // it did not block, but computed past its slice in a group that preempts
)

// Explored is the Policy of a test's trace. An explorer chose its order, and its times are virtual.
const Explored = "explored"

// Info describes the runtime that was traced.
type Info struct {
	Started   string `json:"started"` // RFC 3339
	GoVersion string `json:"goVersion"`
	Engine    string `json:"engine"`
	Policy    string `json:"policy"`
	Procs     int    `json:"procs"`
	// Reasons names the Detail of a Park event, by value.
	Reasons []string `json:"reasons"`
}

// A Subject is a kind of thing that has a name.
type Subject uint8

const (
	TaskName Subject = iota + 1 // until its first Rename
	GroupName
	SiteName  // "function file:line"
	LaterName // see Rename
)

// A Name applies for the whole trace, wherever it is in the file.
type Name struct {
	Subject Subject
	ID      uint64
	Text    string
}
