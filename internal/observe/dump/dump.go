// Package dump describes a runtime's tasks, for people to read.
package dump

import (
	"bufio"
	"fmt"
	"io"
	"runtime"
	"strings"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// A Backlog is a group's accepted jobs that are not tasks yet.
type Backlog struct {
	Group string
	Jobs  int
}

// Write writes a heading, and then each task with its stack.
func Write(w io.Writer, tasks []sched.TaskInfo, backlogs []Backlog) error {
	count := map[sched.TaskState]int{}
	for i := range tasks {
		count[tasks[i].State]++
	}
	out := bufio.NewWriter(w)
	fmt.Fprintf(out, "tasks: %d (%d running, %d queued, %d parked, %d blocked)\n",
		len(tasks), count[sched.Running], count[sched.Queued], count[sched.Parked], count[sched.Blocked])
	for _, b := range backlogs {
		fmt.Fprintf(out, "jobs waiting for MaxActive in group %q: %d\n", b.Group, b.Jobs)
	}
	for i := range tasks {
		t := &tasks[i]
		fmt.Fprintf(out, "\ntask %d", t.ID)
		if t.Name != "" {
			fmt.Fprintf(out, " %q", t.Name)
		}
		if _, err := fmt.Fprintf(out, " in group %q: %s\n%s\n", t.Group, describeState(t), describeStack(t)); err != nil {
			return err
		}
	}
	return out.Flush()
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
