package trial

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// The list of the tasks that a schedule has been left with.

const mostGroupsListed, mostOfAGroup = 40, 4

// describeStuck lists those of the actors that have not ended, and any cycle. It ends the story.
// Unless the verdict is that they are stuck, any task may yet release a semaphore.
func (d *director) describeStuck(actors []*stage.Actor, allStuck bool) string {
	s := d.story
	if s == nil || s.settled || s.failAt > 0 {
		s = newStory(0)
	}
	for _, a := range actors {
		if a.State != stage.Ended && !a.Stranded() {
			t := s.taskOf(a)
			s.stuck, t.wakesItself = append(s.stuck, t), a.State == stage.Waiting && a.HasDeadline()
		}
	}
	s.noteStranded(d.stage.Actors())
	s.cycle, s.endless = s.lockCycle(allStuck), !allStuck
	s.settle()
	var lines []string
	untold := len(s.stuck)
	for _, alike := range s.listed() {
		lines, untold = append(lines, s.describeAlike(alike)...), untold-len(alike)
	}
	if untold > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more", untold))
	}
	return strings.Join(append(lines, s.describeCycle()...), "\n")
}

// listed returns the stuck tasks, with those together that are alike but for what they wait on, unless that is a lock.
func (s *Story) listed() (groups [][]*task) {
	type likeness struct {
		state                stage.ActorState
		op                   sched.Op
		site, origin         *site
		lock                 *object
		name, group, subtest string
		entry                uintptr
	}
	index := map[likeness]int{}
	for _, t := range s.stuck {
		key := likeness{t.atEnd.state, t.atEnd.op, t.atEnd.site, t.origin, nil, t.name, t.group, t.subtest, t.entry}
		if isLock(t.atEnd.op) || t.atEnd.site == nowhere {
			key.lock = t.atEnd.object
		}
		if i, known := index[key]; known {
			groups[i] = append(groups[i], t)
		} else if len(groups) < mostGroupsListed {
			index[key], groups = len(groups), append(groups, []*task{t})
		}
	}
	return groups
}

func (s *Story) describeAlike(alike []*task) []string {
	t, name, remark := alike[0], s.mention, ""
	if slices.ContainsFunc(alike, func(u *task) bool { return !slices.Equal(u.atEnd.operands(), t.atEnd.operands()) }) {
		name, remark = s.asWritten, " (not the same for all)"
	}
	who, is, has := t.String(), "is", "has"
	if len(alike) > 1 {
		who, is, has = describeSeveral(alike), "are", "have"
	}
	line := "  " + who + s.about(t)
	if t.atEnd.state == stage.Unstarted {
		return []string{fmt.Sprintf("%s %s not started", line, has)}
	}
	state := "running"
	if t.atEnd.state == stage.Waiting {
		state = "blocked"
	}
	line += fmt.Sprintf(" %s %s: %s%s", is, state, s.action(t.atEnd.operation, name), remark)
	if at := brief(s.where(t.atEnd.site)); at != "" {
		line += " at " + at
	}
	return slices.Concat([]string{line}, s.describeHolders(t), s.describeStack(t))
}

func describeSeveral(tasks []*task) string {
	var numbers []string
	for _, t := range tasks[:min(len(tasks), mostOfAGroup)] {
		numbers = append(numbers, fmt.Sprint(t.id))
	}
	if len(tasks) > mostOfAGroup {
		numbers = append(numbers, fmt.Sprint(len(tasks)-mostOfAGroup, " more"))
	}
	if name := tasks[0].name; name != "" {
		return fmt.Sprintf("tasks %s %q", series(numbers, "and"), name)
	}
	return "tasks " + series(numbers, "and")
}

func (s *Story) describeStack(t *task) []string {
	var rows []row
	for _, p := range s.stackAt(t, t.atEnd.site) {
		r := row{text: "      " + s.functionName(p), place: brief(p)}
		if s.isOwn(p) {
			r.quote = s.quote(p)
		}
		rows = append(rows, r)
	}
	if !t.atEnd.site.resolve().isWhole() {
		rows = append(rows, row{text: "      ..."})
	}
	return align(rows)
}
