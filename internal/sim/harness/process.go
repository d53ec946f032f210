package harness

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched/race"
	"github.com/gmp/gmp/internal/sim/trial"
)

// A run is what a worker has done, so far.
type run struct {
	flags    Flags
	segments []segment
	tests    map[key]*testRun
	order    []key // in which first runs have ended
	latest   key   // whose first run, or search, is under way

	output    []byte
	exit      int
	repeated  bool
	disturbed bool
	jammed    bool
	stuck     string
	distorted string
	kernel    string
}

type testRun struct {
	limits  Limits
	token   string
	outcome *outcome
	search  *search
	reached bool
}

func (r *run) test(k key) *testRun {
	if r.tests[k] == nil {
		r.tests[k] = new(testRun)
	}
	return r.tests[k]
}

func (r *run) absorb(e event) {
	r.disturbed, r.jammed, r.repeated = r.disturbed || e.Disturbed, r.jammed || e.Jammed, r.repeated || e.Repeating
	switch {
	case e.Flags != nil:
		r.flags = *e.Flags
	case e.Segment != nil:
		r.segments, r.latest = append(r.segments, *e.Segment), ""
	case e.Limits != nil:
		r.test(e.Key).limits = *e.Limits
	case e.Began != "":
		r.test(e.Key).token, r.latest = e.Began, e.Key
	case e.Outcome != nil:
		r.test(e.Key).outcome, r.order, r.latest = e.Outcome, append(r.order, e.Key), ""
	case e.Repeating:
		r.latest = e.Key
	case e.Search != nil:
		r.test(e.Key).search, r.latest = e.Search, ""
	case e.Reached:
		r.test(e.Key).reached = true
	case e.Kernel != "":
		r.kernel = e.Kernel
	case e.Distorted != "":
		r.distorted = e.Distorted
	case e.Stuck != "":
		r.stuck = e.Stuck
	}
}

// noteDeath gives an outcome to the test, if any, in which the worker has died.
func (r *run) noteDeath(state *os.ProcessState) {
	if r.latest == "" {
		if r.stuck != "" {
			r.output = fmt.Appendf(r.output, "gmp: outside any test, %s\n", r.stuck)
		} else if r.exit != 0 && (len(r.output) == 0 || !state.Exited()) {
			r.output = fmt.Appendf(r.output, "gmp: the tests' process ended outside any test: %v\n", state)
		}
		return
	}
	t := r.test(r.latest)
	if t.outcome != nil {
		t.search = &search{Schedules: 1, Horizon: 100, Unrepeatable: true, Limits: t.limits, Outside: t.outcome.Outside}
		return
	}
	clean := !r.repeated && !slices.ContainsFunc(r.order, func(k key) bool { return r.tests[k].outcome.Fatal })
	t.outcome, r.order = &outcome{Verdict: trial.Panicked, Token: t.token, Clean: clean, Fatal: true, crashed: true}, append(r.order, r.latest)
	if r.stuck != "" {
		t.outcome.Verdict, t.outcome.Detail = trial.Uncontrolled, r.stuck
		t.outcome.Distorted, _, _ = strings.Cut(r.stuck, "\n")
		return
	}
	said := unframed(r.output[r.segments[len(r.segments)-1].Offset:])
	t.outcome.Detail = strings.TrimSpace(fmt.Sprintf("%s\nthe test's process ended before the test did: %v", said, state))
}

const pollInterval = 50 * time.Millisecond

// work runs a job in a fresh process. Meanwhile it calls progress, if that is not nil.
func (s *supervisor) work(j job, progress func(*run)) *run {
	for {
		j.terms = s.terms
		r, err := s.startWorker(j, progress)
		s.check(err)
		switch {
		case r.jammed && !s.OwnGoroutines:
			s.OwnGoroutines = true
		case r.kernel != "" && s.Kernel == "":
			s.Kernel = r.kernel
		default:
			return r
		}
	}
}

func (s *supervisor) startWorker(j job, progress func(*run)) (r *run, err error) {
	if j.Dir, err = os.MkdirTemp("", "gmp-test"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(j.Dir)
	create := func(name string) (*os.File, error) {
		return os.OpenFile(filepath.Join(j.Dir, name), os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	}
	output, err := create(outputFile)
	if err != nil {
		return nil, err
	}
	defer output.Close()
	events, err := create(eventsFile)
	if err != nil {
		return nil, err
	}
	defer events.Close()
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	settings := *s.Settings
	settings.Job = &j
	environment := slices.DeleteFunc(os.Environ(), func(entry string) bool { return strings.HasPrefix(entry, Variable+"=") })
	if race.Enabled {
		environment = append(slices.DeleteFunc(environment, func(entry string) bool { return strings.HasPrefix(entry, "GORACE=") }), raceOptions(j.Dir))
	}
	exited, err := start(executable, os.Args, "", append(environment, settings.Environment()), output)
	if err != nil {
		return nil, err
	}
	r = &run{tests: map[key]*testRun{}, segments: []segment{{}}}
	var unread bytes.Buffer
	for poll := time.Tick(pollInterval); ; {
		var state *os.ProcessState
		select {
		case state = <-exited:
		case <-poll:
		}
		unread.ReadFrom(events)
		for bytes.IndexByte(unread.Bytes(), '\n') >= 0 {
			line, _ := unread.ReadBytes('\n')
			var e event
			if err := json.Unmarshal(line, &e); err != nil {
				return nil, err
			}
			r.absorb(e)
		}
		if state != nil {
			r.exit = exitCode(state)
			r.output, err = os.ReadFile(output.Name())
			r.noteDeath(state)
			return r, err
		}
		// What follows the last segment's start may yet be truncated.
		if more := make([]byte, r.segments[len(r.segments)-1].Offset-int64(len(r.output))); progress != nil && len(more) > 0 {
			n, _ := output.ReadAt(more, int64(len(r.output)))
			r.output = append(r.output, more[:n]...)
			progress(r)
		}
	}
}

// start does without package os/exec, which would otherwise have to stay native.
func start(program string, args []string, dir string, env []string, output *os.File) (exited <-chan *os.ProcessState, err error) {
	p, err := os.StartProcess(program, args, &os.ProcAttr{Dir: dir, Env: env, Files: []*os.File{os.Stdin, output, output}})
	if err != nil {
		return nil, err
	}
	states := make(chan *os.ProcessState, 1)
	go func() {
		state, _ := p.Wait() // which fails only for a process that is not a child
		states <- state
	}()
	return states, nil
}

// exitCode is never negative, as it would be after a signal.
func exitCode(state *os.ProcessState) int {
	if !state.Exited() {
		return 2
	}
	return state.ExitCode()
}
