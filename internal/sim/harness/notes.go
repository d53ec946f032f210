package harness

import (
	"encoding/json"
	"fmt"
	"os"
	"time"
)

// A Note goes from a supervisor or a worker to gmp test, past the go command, which may hold
// back a test's output or drop it.
type Note struct {
	Package string
	Key     key
	Text    string
	Final   bool    // and not progress
	Result  *Result `json:",omitempty"`

	// These two are for a Budget.
	Round    int
	Fruitful bool // the test had not run out of new orderings
}

// Test returns the name of the one that n is on.
func (n Note) Test() string { return n.Key.name() }

func (s *Settings) note(n Note) error {
	if s.Notes == "" { // the binary is from gmp test -c
		return nil
	}
	file, err := os.OpenFile(s.Notes, os.O_WRONLY|os.O_APPEND, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	n.Package = packagePath()
	return json.NewEncoder(file).Encode(n)
}

// NoteSkip has gmp test say, even without -v, that a test has been skipped. s may be nil.
func (s *Settings) NoteSkip(test, why string) error {
	if s == nil {
		return nil
	}
	return s.note(Note{Key: key(test), Text: "SKIPPED: " + why, Final: true})
}

// Caution has gmp test say what is not checked in the whole package.
func (s *Settings) Caution(what string) error { return s.note(Note{Key: "*", Text: what}) }

const progressInterval = 2 * time.Second

func (s *Settings) noteProgress(k key, schedules int, since time.Time) {
	s.note(Note{Key: k, Text: fmt.Sprintf("%s so far, in %v", count(schedules, "schedule"), time.Since(since).Round(time.Second))})
}
