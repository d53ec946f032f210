package harness

import (
	"os"
	"path/filepath"
	"strings"
	"time"
)

// A key names one run of a top-level test by package testing: its name and, after the first, a space
// and a number. There are several with -count or -cpu, or if a package and its external tests share a name.
type key string

func (k key) name() string {
	name, _, _ := strings.Cut(string(k), " ")
	return name
}

func (k key) subject() string { return packagePath() + " " + string(k) }

// A job is all that a worker is to do.
type job struct {
	terms
	Dir    string // for its output and its events
	Search bool
	Tests  map[key]treatment

	// Pin is a token. Its test's first run takes that schedule, and is the last.
	Pin      string
	Run      string // takes the place of -run, if it is set
	Narrate  bool
	Compare  bool // the outcome's token sums up as many steps as Pin does
	Debugged bool // there is no supervisor; see debugger.go
}

// file returns the name of one that the supervisor reads.
func (j *job) file(name string) string {
	if j.Debugged {
		return os.DevNull
	}
	return filepath.Join(j.Dir, name)
}

// terms are what a supervisor tells all its workers.
type terms struct {
	Began         time.Time    // when it did
	Until         time.Time    // when the searches are to end, under a Budget
	Only          map[key]bool // the tests to search, if not nil
	OwnGoroutines bool         // see stage.New
	Kernel        string       // why every socket is to be the kernel's, if it is
}

// A treatment is what the supervisor has learnt of how to run a test.
type treatment struct {
	Searched   bool // already
	Patient    bool // see trial.Setting
	AllowLeaks bool
	Failed     bool // package testing is to report it so
	Omitted    bool // it is not to run, since it would not return, or would leave the process unsound
	Muted      bool // it is to run for what it leaves behind, and go test has the verdict
	Known      bool // it is not to fail, but to be skipped
	Kernel     []kernelNeed
	Near       []string // tokens of saved schedules that no longer apply
}

const (
	outputFile = "output"
	eventsFile = "events"

	// placeholder is logged for each test, so that package testing puts it where the verdict belongs.
	placeholder = "\x00gmp\x00"
)

// An event is something that a worker tells the supervisor. One field is set, besides Key.
type event struct {
	Key key `json:",omitempty"`

	Flags   *Flags   `json:",omitempty"`
	Segment *segment `json:",omitempty"`
	Limits  *Limits  `json:",omitempty"`
	Began   string   `json:",omitempty"` // the token of a first run
	Outcome *outcome `json:",omitempty"`
	Search  *search  `json:",omitempty"`

	Repeating bool   `json:",omitempty"`
	Reached   bool   `json:",omitempty"` // another test, or TestMain, has woken a task that this one left
	Disturbed bool   `json:",omitempty"` // repeats have outlasted a task that a plain run would have left
	Jammed    bool   `json:",omitempty"`
	Kernel    string `json:",omitempty"` // why code outside the tests needs the real network
	Distorted string `json:",omitempty"` // as in an outcome, for the examples and the fuzz seeds
	Stuck     string `json:",omitempty"` // why the worker is giving up
}

// Flags is what package testing was asked for.
type Flags struct {
	Run, Shuffle string
	Timeout      time.Duration
	Verbose      string // the value of -test.v
	FailFast     bool
	HasMain      bool // there is a TestMain
}

// A segment is a part of a worker's output, up to the next. A test has one, or two if it is parallel.
type segment struct {
	Key    key // "" for what comes before, between or after the calls of the tests
	Offset int64
}

// A search is what came of a test's repeats.
type search struct {
	Schedules  int // that have passed, counting the first run
	Horizon    int
	TaskSteps  []int  // of the first run, if there are to be pauses
	Outside    string // why none was controlled, if none was
	Remarks    []string
	Unexplored []Unexplored
	Limits     Limits // with its share of a Budget
	Fruitful   bool   // see Note

	// Found has failures of the next schedule, the shortest first.
	Found        []outcome
	Strategy     string
	LeavesTasks  bool // its first run does
	Unrepeatable bool // the test does not pass twice in one process
	FirstUse     bool // its first run takes steps that no repeat does
}
