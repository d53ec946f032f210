package harness

import (
	"encoding/json"
	"fmt"
	"time"
)

// Settings is what gmp test was asked for.
type Settings struct {
	Limits
	Seed        uint64
	MaxSteps    int
	RealNetwork bool
	Replay      string
	Trace       string
	RealTime    bool           // so nothing is explored
	Timeout     *time.Duration // from -timeout, if it was given

	Strict         bool   // a test that is not explored fails
	Baseline       string // a file
	UpdateBaseline bool   // so every finding is known
	SaveUnder      string // the user's own code, if schedules are to be saved
	Budget         *Budget

	TestFlags       []string // for a replay in a binary from gmp test -c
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
