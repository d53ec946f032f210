package trial

import (
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sim/stage"
)

// WithHeading tells the story: its episodes, each under its task and beside its line.
func (s *Story) WithHeading() string {
	s.settle()
	heading := fmt.Sprintf("The story in short, from %s with %s:", count(s.length(), "step"), count(s.Preemptions, "preemption"))
	if s.Preemptions > mostSwitches {
		heading = strings.TrimSuffix(heading, ":") + ", which are too many to tell. Those left out may matter:"
	}
	var rows []row
	var previous *task
	introduced, shown, step := map[*task]bool{}, s.began, 0
	for _, e := range s.episodes {
		if at := s.timeOf(e); s.clockJumps(step, e.step) {
			rows, previous = append(rows, row{text: fmt.Sprintf("  (%v later)", roughly(at-shown))}), nil
			shown = at
		}
		if !introduced[e.task] {
			rows = append(rows, row{text: "  " + e.task.String() + s.about(e.task)})
		} else if e.task != previous {
			rows = append(rows, row{text: "  " + s.label(e.task)})
		}
		previous, introduced[e.task], step = e.task, true, e.step+1
		where := s.positionOf(e)
		rows = append(rows, row{"    " + s.say(e), brief(where), s.quote(where)})
	}
	return strings.Join(append([]string{heading}, align(rows)...), "\n") + s.describeShared()
}

// clockJumps reports whether any step from first to last comes long after the one before, and not by the pace of steps.
func (s *Story) clockJumps(first, last int) bool {
	for i := max(first, 1); i <= last; i++ {
		if s.steps[i].at-s.steps[i-1].at >= int64(500*time.Microsecond) {
			return true
		}
	}
	return false
}

func (s *Story) timeOf(e episode) int64 {
	if e.kind == paused {
		return e.at
	}
	return s.steps[e.step].at
}

func (s *Story) positionOf(e episode) trace.Position {
	if e.kind == failed {
		return s.failurePosition()
	}
	return s.position(e.task, e.moment)
}

func (s *Story) say(e episode) string {
	var text string
	switch e.kind {
	case did:
		text = s.done(e.step)
	case blocked:
		text = does(asWait(s.action(e.operation, s.mention)))
	case preempted:
		text = "is preempted before it can " + s.upcoming(e.moment)
	case paused:
		text = fmt.Sprintf("is held back for %v before it can %s", e.lasts, s.upcoming(e.moment))
	case behind:
		if text = "has yet to " + s.upcoming(e.moment); e.state == stage.Woken {
			text = "has been woken, but has yet to run"
		}
	case ended:
		return "returns"
	case failed:
		if s.failure.verdict == Panicked && e.site.resolve().panicking {
			return "panics"
		}
		return failureVerbs[s.failure.verdict]
	}
	if function := s.inside(e.site); function != "" {
		text += ", in " + function
	} else if e.state != stage.Unstarted && e.object != nil && onlyReturns(s.quote(s.where(e.site))) {
		text += ", as it returns"
	}
	if e.kind == did {
		text += s.describeWoken(e)
	}
	return text
}

// onlyReturns reports whether a line has no operation of its own, so that any there is a deferred one.
func onlyReturns(line string) bool {
	return line != "" && strings.Trim(line, "}(),") == "" ||
		strings.HasPrefix(line+" ", "return ") && !strings.ContainsAny(line, "(<{") && !strings.HasSuffix(line, "...")
}

var failureVerbs = map[Verdict]string{Failed: "fails the test", Panicked: "ends the process", Raced: "has a data race"}

// describeWoken names only tasks that are in the story.
func (s *Story) describeWoken(e episode) string {
	var woken []*task
	for _, a := range s.steps[e.step].arrivals {
		told := func(other episode) bool { return other.task.id == a.task }
		if a.cause == e.task.id && !a.new && slices.ContainsFunc(s.episodes, told) {
			woken = append(woken, &task{id: a.task})
		}
	}
	switch len(woken) {
	case 0:
		return ""
	case 1:
		return ", and wakes " + woken[0].String()
	}
	return ", and wakes " + describeSeveral(woken)
}

// roughly hides the few microseconds that steps add to a round time.
func roughly(ns int64) time.Duration {
	d := time.Duration(ns)
	if d >= 100*time.Millisecond {
		return d.Round(time.Millisecond)
	}
	return d.Round(100 * time.Microsecond)
}

// A row is a line of a report, with the place that it is about and what is written there.
type row struct{ text, place, quote string }

// widestColumn keeps one long text from pushing every place off the screen.
const widestColumn = 64

func align(rows []row) (lines []string) {
	var textWidth, placeWidth int
	for _, r := range rows {
		if width := utf8.RuneCountInString(r.text); r.place != "" && width <= widestColumn {
			textWidth = max(textWidth, width)
		}
		placeWidth = max(placeWidth, utf8.RuneCountInString(r.place))
	}
	for _, r := range rows {
		lines = append(lines, strings.TrimRight(fmt.Sprintf("%-*s  %-*s  %s", textWidth, r.text, placeWidth, r.place, r.quote), " "))
	}
	return lines
}
