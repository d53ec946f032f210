package trial

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A task is what a story knows of an actor.
type task struct {
	id          int
	name, group string // "" for a root group
	firstName   string
	subtest     string // that it runs the function of
	entry       uintptr
	origin      *site // where it was started or, if it is timed, where its timer was set
	timed       bool
	visited     []*site // the first few
	next        *operation
	atEnd       moment // when the test failed
	wakesItself bool   // it is left waiting with a deadline
	stranded    bool   // by then

	function *string // once it has been worked out
}

// A moment is where a task is.
type moment struct {
	state stage.ActorState
	*operation
}

func (t *task) note(a *stage.Actor) {
	if t.name, t.group = a.Name, a.GroupName(); a.IsTest {
		t.subtest = a.Test
	}
	t.firstName = cmp.Or(t.firstName, a.Name)
}

// mostVisited is how many of a task's sites are compared to find its function.
const mostVisited = 32

// reach says what t is to do next.
func (t *task) reach(o *operation) {
	if t.next = o; len(t.visited) < mostVisited && !slices.Contains(t.visited, o.site) {
		t.visited = append(t.visited, o.site)
	}
}

// stacksOf returns some of those at which t has been, of which the outermost call is the one that it began with.
func (s *Story) stacksOf(t *task) (stacks [][]trace.Position) {
	sites := []*site{t.atEnd.site}
	if s.failure.task == t.id {
		sites = append(sites, s.site(s.failure.calls))
	}
	for _, at := range append(sites, t.visited...) {
		if at = at.resolve(); at.isWhole() && !at.cleanup && len(s.stackAt(t, at)) > 0 {
			stacks = append(stacks, s.stackAt(t, at))
		}
	}
	return stacks
}

// isWrapped reports whether t began in a function that the translator has written.
func (t *task) isWrapped() bool {
	return strings.HasSuffix(t.origin.resolve().callee, "/facade.GoCall")
}

// stackAt leaves that function out.
func (s *Story) stackAt(t *task, at *site) []trace.Position {
	stack := at.resolve().stack
	if n := len(stack); n > 0 && at.isWhole() && t.isWrapped() && stack[n-1].File == t.origin.stack[0].File && isLiteral(stack[n-1].Function) {
		return stack[:n-1]
	}
	return stack
}

// functionOf returns "" if it cannot tell.
func (s *Story) functionOf(t *task) string {
	if t.function == nil {
		t.function = new(s.findFunction(t))
	}
	return *t.function
}

func (s *Story) findFunction(t *task) string {
	if stacks := s.stacksOf(t); len(stacks) > 0 {
		outermost := stacks[0][len(stacks[0])-1]
		if !s.isOwn(outermost) && isLiteral(outermost.Function) && s.isOwn(s.where(t.origin)) {
			outermost = cmp.Or(s.passedFunction(stacks), outermost)
		}
		return s.functionName(outermost)
	}
	origin := t.origin.resolve()
	if entry := t.entryPosition(); entry.File != "" && !t.isWrapped() {
		return s.functionName(entry)
	} else if strings.Contains(origin.callee, "WithTimeout") || strings.Contains(origin.callee, "WithDeadline") {
		return "a context's deadline"
	} else if origin.callee == "" {
		return ""
	}
	// It has had no scheduling point in its function, so only the source can say.
	from, written := origin.stack[0], ""
	switch file := s.file(from.File); {
	case t.isWrapped():
		written = file.Started(from.Line)
	case strings.HasSuffix(origin.callee, "AfterFunc"):
		written = file.Passed(from.Line, "AfterFunc")
	case strings.Contains(origin.callee, "(*WaitGroup).G"):
		written = file.Passed(from.Line, "Go")
	}
	if written == "func" {
		return strings.TrimSuffix(s.functionName(from), ".func") + ".func"
	}
	return written
}

// deepestWrapper is how many calls a helper such as errgroup may put beneath the function that it is given.
const deepestWrapper = 3

// passedFunction returns the user's function that a helper's task runs, if there is only one.
func (s *Story) passedFunction(stacks [][]trace.Position) (passed trace.Position) {
	for _, stack := range stacks {
		for i, p := range slices.Backward(stack) {
			if !s.isOwn(p) {
				continue
			} else if len(stack)-1-i > deepestWrapper || passed.File != "" && passed.Function != p.Function {
				return trace.Position{}
			}
			passed = p
			break
		}
	}
	return passed
}

// entryPosition returns where t's function is declared, unless that is gmp's.
func (t *task) entryPosition() trace.Position {
	frame, _ := runtime.CallersFrames([]uintptr{t.entry + 1}).Next()
	if t.entry == 0 || isMachinery(frame) || isTestRunner(frame.Function) {
		return trace.Position{}
	}
	return trace.Position{Function: strings.TrimSuffix(frame.Function, "-fm"), File: frame.File, Line: frame.Line}
}

// position returns the line that t is at, in a moment.
func (s *Story) position(t *task, m moment) trace.Position {
	if m.state == stage.Unstarted {
		return s.where(t.origin)
	}
	return s.where(m.site)
}

func (t *task) String() string {
	if t.name != "" {
		return fmt.Sprintf("task %d %q", t.id, t.name)
	}
	return fmt.Sprint("task ", t.id)
}

// label is t and its function.
func (s *Story) label(t *task) string { return t.String() + aside(s.functionOf(t)) }

// about is what follows t's number when it is introduced.
func (s *Story) about(t *task) string {
	var subtest, started, group string
	if t.subtest != "" {
		subtest = fmt.Sprintf("subtest %q", t.subtest)
	}
	switch from := s.where(t.origin); {
	case from.File == "":
	case t.timed:
		started = "from a timer set at " + brief(from)
	case s.isOwn(from):
		started = "started at " + brief(from)
	default:
		started = fmt.Sprintf("started by %s at %s", s.functionName(from), brief(from))
	}
	if t.group != "" {
		group = fmt.Sprintf(" in group %q", t.group)
	}
	return aside(s.functionOf(t), subtest, started) + group
}

// aside puts those that are not empty in parentheses, after a space.
func aside(parts ...string) string {
	if parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" }); len(parts) == 0 {
		return ""
	}
	return " (" + strings.Join(parts, ", ") + ")"
}
