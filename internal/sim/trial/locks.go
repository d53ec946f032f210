package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// Locks do not know who holds them, so a story works that out from its steps.

type hold struct {
	task    int
	reading bool
	site    string
}

func (s *Story) trackLock(st step, o *sched.Object) {
	holds := s.holds[o]
	switch {
	case o == nil || st.gaveUp:
	case isLock(st.op) && (st.to != stage.Waiting || st.waitsIn != st.op):
		s.holds[o] = append(holds, hold{st.task, st.op == sched.OpRLock, st.site})
	case st.from == stage.AtPoint && len(holds) > 0 && isUnlock(st.op):
		i := max(slices.IndexFunc(holds, func(h hold) bool { return h.task == st.task }), 0)
		s.holds[o] = slices.Delete(holds, i, i+1)
	}
}

func isUnlock(op sched.Op) bool {
	return op == sched.OpUnlock || op == sched.OpRUnlock || op == sched.OpRelease
}

const maxTasksListed = 20

// describeTasks lists the tasks that have not ended.
func (s *Story) describeTasks(actors []*stage.Actor) string {
	var lines []string
	for _, a := range actors {
		if a.State == stage.Ended || a.Stranded() {
			continue
		}
		line := "  " + label(a.ID, a.Name)
		if group := a.GroupName(); group != "" {
			line += fmt.Sprintf(" in group %q", group)
		}
		switch doing := say(a.Op, s.operand(a)); a.State {
		case stage.Unstarted:
			line += " has not started"
		case stage.Waiting:
			line += " is blocked: " + doing
		default:
			line += " is running: " + doing
		}
		if site := s.siteOf(a); site != "" {
			line += " at " + site
		}
		if a.State == stage.Waiting {
			line += s.holders(a.Object, actors)
		}
		lines = append(lines, line)
	}
	if n := len(lines); n > maxTasksListed {
		lines = append(lines[:maxTasksListed], fmt.Sprintf("  and %d more", n-maxTasksListed))
	}
	return strings.Join(lines, "\n")
}

func (s *Story) holders(o *sched.Object, actors []*stage.Actor) (text string) {
	for _, h := range s.holds[o][:min(len(s.holds[o]), maxTasksListed)] {
		holder := actors[h.task-1]
		text += "\n    held by " + label(h.task, holder.Name)
		if h.reading {
			text += " for reading"
		}
		if h.site != "" {
			text += " since " + h.site
		}
		if holder.State == stage.Ended {
			text += ", which has ended"
		}
	}
	return text
}

// awaited returns the tasks that a is blocked behind. A reader waits for a writer
// that is ahead of it in the queue, and not for the other readers.
func (s *Story) awaited(a *stage.Actor, actors []*stage.Actor) (ahead []*stage.Actor) {
	if a.State != stage.Waiting || !isLock(a.Op) {
		return nil
	}
	for _, h := range s.holds[a.Object] {
		if !h.reading || a.Op != sched.OpRLock {
			ahead = append(ahead, actors[h.task-1])
		}
	}
	if a.Op == sched.OpAcquire && slices.ContainsFunc(ahead, func(b *stage.Actor) bool { return b != a }) {
		return slices.DeleteFunc(ahead, func(b *stage.Actor) bool { return b == a })
	}
	if a.Op == sched.OpRLock && ahead == nil {
		for _, b := range actors {
			if b.State == stage.Waiting && b.Op == sched.OpLock && b.Object == a.Object {
				ahead = append(ahead, b)
			}
		}
	}
	return ahead
}

// lockCycle describes tasks that wait for each other's locks, if there are any.
// Unless all are stuck, semaphores do not count: any task may yet release one.
func (s *Story) lockCycle(actors []*stage.Actor, allStuck bool) string {
	var path []*stage.Actor
	seen := map[*stage.Actor]bool{}
	var closes func(a *stage.Actor) bool
	closes = func(a *stage.Actor) bool {
		if i := slices.Index(path, a); i >= 0 {
			path = path[i:]
			return true
		}
		if seen[a] || a.Op == sched.OpAcquire && !allStuck {
			return false
		}
		seen[a], path = true, append(path, a)
		if slices.ContainsFunc(s.awaited(a, actors), closes) {
			return true
		}
		path = path[:len(path)-1]
		return false
	}
	if !slices.ContainsFunc(actors, closes) {
		return ""
	}
	s.cycle = true
	text := "\nThe cycle: "
	for _, a := range path {
		text += fmt.Sprintf("task %d -> %s -> ", a.ID, s.name(a.Op, a.Object))
	}
	return text + fmt.Sprint("task ", path[0].ID)
}
