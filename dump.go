package gmp

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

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
	count := map[sched.TaskState]int{}
	for i := range tasks {
		count[tasks[i].State]++
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "tasks: %d (%d running, %d queued, %d parked, %d blocked)\n",
		len(tasks), count[sched.Running], count[sched.Queued], count[sched.Parked], count[sched.Blocked])
	for _, g := range rt.Groups() {
		if n := g.jobsWithoutPlace(); n > 0 {
			fmt.Fprintf(out, "jobs waiting for MaxActive in group %q: %d\n", g.sched.Name, n)
		}
	}
	for i := range tasks {
		t := &tasks[i]
		if fmt.Fprintf(out, "\ntask %d", t.ID); t.Name != "" {
			fmt.Fprintf(out, " %q", t.Name)
		}
		if _, err := fmt.Fprintf(out, " in group %q: %s\n%s\n", t.Group, describeState(t), describeStack(t)); err != nil {
			return err
		}
	}
	return out.Flush()
}

// jobsWithoutPlace counts the accepted jobs that are not tasks yet.
func (g *Group) jobsWithoutPlace() int {
	g.object.Lock()
	defer g.object.Unlock()
	return g.jobs.queued
}

func describeState(t *sched.TaskInfo) string {
	var state string
	switch {
	case t.State == sched.Running:
		state = fmt.Sprint("running on processor ", t.Proc)
	case t.State == sched.Parked:
		state = fmt.Sprint("parked on ", t.WaitsOn)
	case t.State == sched.Blocked && t.Status != "":
		state = fmt.Sprintf("blocked [%s]", t.Status)
	case t.State == sched.Blocked:
		state = "blocked"
	case t.Proc < 0:
		state = "queued globally"
	default:
		state = fmt.Sprint("queued on processor ", t.Proc)
	}
	if d := time.Duration(t.For).Round(time.Microsecond); d > 0 {
		state += " for " + d.String()
	}
	return state
}

func describeStack(t *sched.TaskInfo) string {
	if t.Frames != "" {
		return t.Frames
	}
	if t.Entry == 0 {
		return "(no stack)"
	}
	f := runtime.FuncForPC(t.Entry)
	if strings.HasPrefix(f.Name(), "github.com/gmp/gmp.") { // a wrapper, which says nothing of what it wraps
		return "(not started)"
	}
	file, line := f.FileLine(t.Entry)
	return fmt.Sprintf("(not started) %s\n\t%s:%d", f.Name(), file, line)
}
