package trial

import "time"

// Options says how to explore. Zero values are the defaults.
type Options struct {
	// Schedules and For bound the search. With neither, it tries DefaultSchedules.
	Schedules int
	For       time.Duration
	Seed      uint64
	// First is the schedule to begin with. Schedule 0 is the fair one.
	First int
	// Horizon is about how many steps a schedule takes, if that is known.
	Horizon int

	// Exhaustive tries every schedule with at most Preemptions, in place of sampling.
	Exhaustive  bool
	Preemptions int

	// Replay, if set, is the only schedule tried.
	Replay *Token
	// Subject goes into tokens, to say what they are for.
	Subject string

	MaxSteps int
	// Watchdog is how long a task may be blocked outside gmp, in real time. It may
	// compute for ten times as long.
	Watchdog time.Duration
	// AllowLeaks ends a schedule when the body returns, as a program's main does.
	AllowLeaks bool
	// Once is for the only schedule of its process. A failure is reported as it comes,
	// and the tasks that are left are not unwound.
	Once bool
	// Locate says where tasks are blocked, even without a story. It is slow.
	Locate bool
	// Narrate writes down every schedule's story as it goes, which is slow.
	Narrate bool
}

// The defaults.
const (
	DefaultSchedules = 1000
	defaultMaxSteps  = 100_000
	defaultWatchdog  = time.Second
)

// A Verdict is how a schedule, or a search, ended.
type Verdict uint8

const (
	Passed Verdict = iota
	Skipped
	Failed
	Panicked
	Deadlock
	Leaked
	StepLimit
	Uncontrolled
	Diverged // a replay took other steps than its token says
	TimedOut // in real time
	Raced
)

var verdictNames = [...]string{
	Passed: "passed", Skipped: "skipped", Failed: "failed", Panicked: "panicked", Deadlock: "deadlock",
	Leaked: "leaked tasks", StepLimit: "step limit", Uncontrolled: "uncontrolled", Diverged: "diverged", TimedOut: "timed out", Raced: "data race",
}

func (v Verdict) String() string { return verdictNames[v] }

// A Report is the result of a search.
type Report struct {
	Verdict   Verdict
	Schedules int    // how many were tried, counting the one that failed
	Steps     int    // in all of those
	Complete  bool   // an exhaustive search has tried them all
	Strategy  string // that found the failure

	Detail string   // what went wrong, in one or more lines
	Logs   []string // of the schedule that is reported or, if all passed, of the first
	Story  *Story   // nil if there is no failure that repeats

	// Token replays the failure, unless Story is nil.
	Token *Token
}
