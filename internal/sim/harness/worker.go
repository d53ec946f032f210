package harness

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sim/trial"
)

type jobKind uint8

const (
	search   jobKind = iota // Count schedules, shrinking a failure
	single                  // one schedule, once
	replay                  // Token
	recheck                 // Token twice, to report the second
	unstaged                // on the real scheduler
)

// A job is all that a worker does.
type job struct {
	Kind                  jobKind
	Subject               string
	Filter                Filter
	First, Count, Horizon int
	For                   time.Duration
	Token                 string
	AllowLeaks            bool
	HangsAfter            time.Duration
	Dir                   string // for its result and its temporary files
}

// A result is what came of a job.
type result struct {
	Verdict, Instead          trial.Verdict
	Schedules, Steps, Running int
	Strategy, Detail          string
	Story, Token              string
	Trace                     []byte
	Outside                   string // see Runner
	Record                    *Record

	output  []byte // of the test, and not of package testing or TestMain
	crashed bool
}

const (
	resultFile   = "result.json"
	outputBegins = "\x00gmp: output begins\n"
	outputEnds   = "\x00gmp: output ends\n"
)

// A Runner runs a test.
type Runner interface {
	// RunStaged is called as the first task of a schedule.
	RunStaged(*trial.Run, *Record)
	// RunUnstaged runs the test on the real scheduler, under random delays.
	RunUnstaged(*Record)
	// Outside says why a failure on the stage may not be the test's fault, if it may not.
	Outside() string
	// Dump describes the tasks of an unstaged run. It is called from elsewhere.
	Dump() string
}

// Filter returns the subtests that a worker is to run.
func (s *Settings) Filter() Filter { return s.Job.Filter }

// TempDir returns a folder that is removed when the worker has ended.
func (s *Settings) TempDir() string { return s.Job.Dir }

// Work does the worker's job.
func (s *Settings) Work(test Runner) error {
	stdout := os.Stdout
	stdout.WriteString(outputBegins)
	var r result
	var err error
	if s.Job.Kind == unstaged {
		r = s.Job.runUnstaged(test)
	} else {
		r, err = s.runStaged(test)
	}
	if err != nil {
		return err
	}
	stdout.WriteString(outputEnds)
	Records.Lock()
	defer Records.Unlock()
	text, err := json.Marshal(r)
	return cmp.Or(err, os.WriteFile(filepath.Join(s.Job.Dir, resultFile), text, 0o666))
}

// A test that was not written for exploration may do a lot of work under a timeout, and
// leave a ticker running. These are in steps; trial.Options says what they are.
const (
	DefaultMaxSteps = 1_000_000
	spinning        = 200_000
	drainSteps      = 10_000
)

func (s *Settings) runStaged(test Runner) (r result, err error) {
	j := s.Job
	o := trial.Options{
		Schedules: max(j.Count, 1), For: j.For, Seed: s.Seed, First: j.First, Horizon: j.Horizon, Subject: j.Subject,
		MaxSteps: s.MaxSteps, DrainSteps: drainSteps, Spinning: spinning, SkipConfirm: j.Kind != replay,
		AllowLeaks: j.AllowLeaks, Once: j.Kind == single || j.Kind == replay,
	}
	if j.Token != "" {
		if o.Replay, err = trial.ParseToken(j.Token); err != nil {
			return r, err
		}
	}
	var record *Record
	body := func(run *trial.Run) {
		Records.Lock()
		record = new(Record)
		Records.Unlock()
		test.RunStaged(run, record)
	}
	if j.Kind == recheck {
		trial.Explore(o, body)
	}
	report := trial.Explore(o, body)
	Records.Lock()
	defer Records.Unlock()
	r = result{
		Verdict: report.Verdict, Instead: report.Instead, Schedules: report.Schedules, Steps: report.Steps, Running: report.Running,
		Strategy: report.Strategy, Detail: report.Detail, Outside: test.Outside(), Record: record,
	}
	if report.LiveGoroutines {
		r.Outside = "the standard library started goroutines for it"
	}
	if report.Token != nil {
		r.Token = report.Token.String()
	}
	if report.Story != nil && j.Kind == replay {
		var trace bytes.Buffer
		if s.Trace != "" {
			err = report.Story.WriteTrace(&trace)
		}
		r.Story, r.Trace = report.Story.WithHeading(), trace.Bytes()
	}
	return r, err
}

func (j *job) runUnstaged(test Runner) result {
	r, returned := result{Schedules: 1, Record: new(Record)}, make(chan struct{})
	go func() {
		defer close(returned)
		test.RunUnstaged(r.Record)
	}()
	select {
	case <-returned:
	case <-time.After(j.HangsAfter):
		r.Verdict = trial.Uncontrolled
		r.Detail = fmt.Sprintf("the test has not returned after %v\n%s", j.HangsAfter.Round(time.Second), strings.TrimSpace(test.Dump()))
		return r
	}
	Records.Lock()
	defer Records.Unlock()
	if r.Record.Failed {
		r.Verdict = trial.Failed
	} else if r.Record.Skipped {
		r.Verdict = trial.Skipped
	}
	return r
}
