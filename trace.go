package gmp

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"sync/atomic"

	"github.com/gmp/gmp/internal/observe/dump"
	"github.com/gmp/gmp/internal/sched"
)

// StartTrace records what the scheduler does to w, for `gmp view`, until stop is
// called or the runtime has shut down. It writes every few milliseconds; if w
// cannot keep up, events are dropped and counted. stop returns the first error
// from w, and may be called again. A runtime records one trace at a time.
func (rt *Runtime) StartTrace(w io.Writer) (stop func() error, err error) {
	if w == nil {
		panic("gmp: StartTrace to a nil writer")
	}
	tracer, err := rt.sched.StartTrace(w)
	if errors.Is(err, sched.ErrClosed) {
		return nil, errShutDown
	} else if err != nil {
		return nil, fmt.Errorf("gmp: %w", err)
	}
	return func() (err error) {
		Block(func() { err = tracer.Stop() })
		return err
	}, nil
}

// SetName names the calling task in traces, dumps and stall reports. In an
// ordinary goroutine it does nothing.
func SetName(name string) {
	if t := sched.Enter(sched.OpCheckpoint, nil); t != nil {
		t.SetName(name)
	}
}

// Dump writes every live task to w, for people to read: its name, group and
// state, what it waits for and for how long, and its stack. The format may change.
//
// Like [runtime.Stack] of all goroutines, it stops the whole process while it
// takes the stacks, but not while it writes. Those past the first 64 MiB are left out.
func (rt *Runtime) Dump(w io.Writer) error {
	if w == nil {
		panic("gmp: Dump to a nil writer")
	}
	tasks := rt.sched.Tasks()
	var backlogs []dump.Backlog
	for _, g := range rt.root.namedGroups() {
		g.object.Lock()
		backlogs = g.appendBacklogs(backlogs)
		g.object.Unlock()
	}
	slices.SortFunc(backlogs, func(a, b dump.Backlog) int { return cmp.Compare(a.Group, b.Group) })
	return dump.Write(w, tasks, backlogs)
}

// jobsWithoutPlace counts the accepted jobs that are not tasks yet.
// appendBacklogs needs the lock. Each job is counted in its own group, and not in the ancestors.
func (g *Group) appendBacklogs(all []dump.Backlog) []dump.Backlog {
	own := g.jobs.queued
	for _, child := range g.children() {
		own -= child.jobs.queued
		all = child.appendBacklogs(all)
	}
	if own > 0 {
		all = append(all, dump.Backlog{Group: g.sched.Name, Jobs: own})
	}
	return all
}

var runtimesTraced atomic.Int32

// createTraceFile returns the file that $GMPTRACE asks for, or nil. The second
// runtime in a process gets FILE.2, and so on.
func createTraceFile() (*os.File, error) {
	name := os.Getenv("GMPTRACE")
	if name == "" {
		return nil, nil
	}
	if n := runtimesTraced.Add(1); n > 1 {
		name = fmt.Sprint(name, ".", n)
	}
	file, err := os.Create(name)
	if err != nil {
		return nil, fmt.Errorf("GMPTRACE must name a file that can be written: %w", err)
	}
	return file, nil
}
