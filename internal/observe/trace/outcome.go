package trace

// An Outcome says how an explored schedule ended. Only the trace of a test has one. Its tasks are those of
// the events, and its times are theirs.
type Outcome struct {
	Test    string `json:"test"`
	Verdict string `json:"verdict"` // as a report has it: "passed", "failed", "deadlock" and so on
	// Message is what the test, the panic or the race detector said, or else why the test cannot go on.
	Message string `json:"message"`
	Replay  string `json:"replay,omitempty"` // the command
	At      int64  `json:"at"`               // when it failed

	Tasks []TaskAtEnd `json:"tasks,omitempty"` // those that had not ended, and those that ended holding a lock
	// Cycle is tasks that each wait for the next, and the last for the first.
	Cycle    []uint64  `json:"cycle,omitempty"`
	Story    []Episode `json:"story,omitempty"`
	Messages []Message `json:"messages,omitempty"` // in order of sending
	// Sources has the lines around each Position, by file and then by number, if the file could be read.
	Sources map[string]map[int]string `json:"sources,omitempty"`
}

// A Position is a line of a program.
type Position struct {
	Function string `json:"function,omitempty"`
	File     string `json:"file,omitempty"`
	Line     int    `json:"line,omitempty"`
}

// A TaskAtEnd is the state of a task when its test failed.
type TaskAtEnd struct {
	ID       uint64     `json:"id"`
	Function string     `json:"function"`
	Started  Position   `json:"started,omitzero"`  // the go statement
	State    string     `json:"state"`             // "unstarted", "runnable", "blocked" or "ended"
	Reason   string     `json:"reason,omitempty"`  // one of Info.Reasons: what it waits in, or would do next
	Objects  []string   `json:"objects,omitempty"` // what it does that to, by variable or field
	Stack    []Position `json:"stack,omitempty"`   // innermost first
	Holds    []Hold     `json:"holds,omitempty"`
	WaitsFor []uint64   `json:"waitsFor,omitempty"` // the tasks that hold its lock, or are ahead of it there
}

// A Hold is a lock that a task has.
type Hold struct {
	Object  string   `json:"object"`
	Reading bool     `json:"reading,omitempty"`
	Since   Position `json:"since,omitzero"`
}

// An Episode is one of the few moments that tell how a test came to fail.
type Episode struct {
	Time int64  `json:"time"`
	Task uint64 `json:"task"`
	// Kind is "switch" if Task is stopped before the operation, though it could go on, so that Next runs; "pause" if
	// it is held back there for For; "step" if it does the operation; "block" if it waits in it; and "fail".
	Kind   string   `json:"kind"`
	Reason string   `json:"reason,omitempty"` // the operation, as in TaskAtEnd, or "" for the task's start
	Object string   `json:"object,omitempty"`
	Where  Position `json:"where,omitzero"`
	Next   uint64   `json:"next,omitempty"`
	For    int64    `json:"for,omitempty"`
}

// A Message is one write from one host to another.
type Message struct {
	From  string `json:"from"`
	To    string `json:"to"`
	Bytes int    `json:"bytes"`
	Sent  int64  `json:"sent"`
	// Arrived is 0 if it never did: it was lost, or still on its way.
	Arrived int64 `json:"arrived,omitempty"`
}
