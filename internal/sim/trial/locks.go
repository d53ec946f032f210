package trial

import (
	"fmt"
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// Locks do not know who holds them, so a story works that out from its steps.

type hold struct {
	task    *task
	reading bool
	step    int // that took it
}

// trackLock is given the latest step.
func (s *Story) trackLock(t *task, st step) {
	switch o := st.did.object; {
	case o == nil || st.gaveUp || st.from == stage.Unstarted:
	case isLock(st.did.op) && !st.waitsInIt():
		o.holds = append(o.holds, hold{t, st.did.op == sched.OpRLock, len(s.steps) - 1})
	case st.from == stage.AtPoint && len(o.holds) > 0 && isUnlock(st.did.op):
		i := max(slices.IndexFunc(o.holds, func(h hold) bool { return h.task == t }), 0)
		o.holds = slices.Delete(o.holds, i, i+1)
	}
}

func isLock(op sched.Op) bool { return op.Locks() || op == sched.OpAcquire }

func isUnlock(op sched.Op) bool {
	return op == sched.OpUnlock || op == sched.OpRUnlock || op == sched.OpRelease
}

// wanted returns the holds on the lock that t is blocked on, if it is.
func (t *task) wanted() []hold {
	if t.atEnd.operation == nil || t.atEnd.state != stage.Waiting || t.atEnd.object == nil {
		return nil
	}
	return t.atEnd.object.holds
}

const mostHoldersListed = 20

func (s *Story) describeHolders(t *task) (lines []string) {
	for _, h := range t.wanted()[:min(len(t.wanted()), mostHoldersListed)] {
		line := "    held by " + s.label(h.task)
		if h.reading {
			line += " for reading"
		}
		if at := brief(s.where(s.steps[h.step].did.site)); at != "" {
			line += " since " + at
		}
		if h.task.atEnd.state == stage.Ended {
			line += ", which has ended"
		}
		lines = append(lines, line)
	}
	return lines
}

// awaited returns the tasks that t is blocked behind. A reader waits for a writer
// that is ahead of it in the queue, and not for the other readers.
func (s *Story) awaited(t *task) (ahead []*task) {
	if len(t.wanted()) == 0 {
		return nil
	}
	op := t.atEnd.op
	for _, h := range t.wanted() {
		if !h.reading || op != sched.OpRLock {
			ahead = append(ahead, h.task)
		}
	}
	if op == sched.OpAcquire && slices.ContainsFunc(ahead, func(u *task) bool { return u != t }) {
		return slices.DeleteFunc(ahead, func(u *task) bool { return u == t })
	}
	if op == sched.OpRLock && ahead == nil {
		for _, u := range s.tasks {
			if len(u.wanted()) > 0 && u.atEnd.op == sched.OpLock && u.atEnd.object == t.atEnd.object {
				ahead = append(ahead, u)
			}
		}
	}
	return ahead
}

// lockCycle returns tasks that each wait for a lock of the next, if there are any.
func (s *Story) lockCycle(semaphoresCount bool) (path []*task) {
	seen := map[*task]bool{}
	var closes func(t *task) bool
	closes = func(t *task) bool {
		if i := slices.Index(path, t); i >= 0 {
			path = path[i:]
			return true
		}
		if len(t.wanted()) == 0 || seen[t] || t.atEnd.op == sched.OpAcquire && !semaphoresCount {
			return false
		}
		seen[t], path = true, append(path, t)
		if slices.ContainsFunc(s.awaited(t), closes) {
			return true
		}
		path = path[:len(path)-1]
		return false
	}
	if !slices.ContainsFunc(s.tasks, closes) {
		return nil
	}
	return path
}

func (s *Story) describeCycle() []string {
	if s.cycle == nil {
		return nil
	}
	text := "The cycle: "
	for _, t := range s.cycle {
		text += fmt.Sprintf("%s -> %s -> ", s.label(t), s.nameOf(t.atEnd.object))
	}
	return []string{text + fmt.Sprint("task ", s.cycle[0].id)}
}
