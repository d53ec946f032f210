package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// Settings is what gmp test was asked for.
type Settings struct {
	Schedules   int           // for each test, or 0 for no limit
	For         time.Duration // likewise
	Seed        uint64
	MaxSteps    int
	AllowLeaks  bool
	RealNetwork bool
	Pauses      time.Duration // the longest
	Replay      string
	Trace       string
	RealTime    bool           // so nothing is explored
	Timeout     *time.Duration // from -timeout, if it was given

	Notes           string   // a file to which a Note is appended, on a line of its own
	Flags, Patterns []string // to repeat in a replay command
	Rest            []string // likewise, after the package
	Native          *Native  // nil in a binary from gmp test -c

	Job *job // only in a worker
}

// DefaultMaxSteps is the least that a schedule may take in a row before it is taken for a livelock.
const DefaultMaxSteps = 1_000_000

// Variable is the environment variable that carries Settings, as JSON.
const Variable = "GMPTEST"

// Encode returns s as the value of Variable.
func (s Settings) Encode() string {
	text, _ := json.Marshal(s) // it has no field that could fail
	return string(text)
}

// Environment returns s as an entry of the environment.
func (s Settings) Environment() string { return Variable + "=" + s.Encode() }

// Parse reads the value of Variable. If there is none it returns nil: a test has
// started its own binary, and expects one plain run.
func Parse(text string) (s *Settings, err error) {
	if text != "" {
		if err := json.Unmarshal([]byte(text), &s); err != nil {
			return nil, fmt.Errorf("%s: %w", Variable, err)
		}
	}
	return s, nil
}

// IsWorker reports whether this process is to run a job. s may be nil.
func (s *Settings) IsWorker() bool { return s != nil && s.Job != nil }

// A Note goes from a supervisor or a worker to gmp test, past the go command, which may hold
// back a test's output or drop it.
type Note struct {
	Package, Test, Text string
	Final               bool // and not progress
}

func (s *Settings) note(test, text string, final bool) error {
	if s.Notes == "" { // the binary is from gmp test -c
		return nil
	}
	file, err := os.OpenFile(s.Notes, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	return json.NewEncoder(file).Encode(Note{packagePath(), test, text, final})
}

// NoteSkip has gmp test say, even without -v, that a test has been skipped. s may be nil.
func (s *Settings) NoteSkip(test, why string) error {
	if s == nil {
		return nil
	}
	return s.note(test, "SKIPPED: "+why, true)
}

// Caution has gmp test say what is not checked in the whole package.
func (s *Settings) Caution(what string) error { return s.note("*", what, false) }
