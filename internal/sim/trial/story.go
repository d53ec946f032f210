package trial

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/explore"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A Story is the steps of one schedule.
type Story struct {
	Preemptions int

	steps   []step
	failAt  int // how many of them lead up to the failure, or 0 for all
	names   map[int]string
	groups  map[int]string // by task; "" for a root group
	origins map[int]string
	sites   map[[32]uintptr]string
	objects map[*sched.Object]string
	made    map[string]int // how many objects of each kind have been named
	holds   map[*sched.Object][]hold
	cycle   bool
	overran bool      // the clock jumped past a real deadline, before the failure
	initial []arrival // before the first step
}

func newStory() *Story {
	return &Story{
		names: map[int]string{}, origins: map[int]string{}, sites: map[[32]uintptr]string{}, made: map[string]int{},
		objects: map[*sched.Object]string{}, holds: map[*sched.Object][]hold{}, groups: map[int]string{},
	}
}

type step struct {
	task     int
	from, to stage.ActorState
	op       sched.Op
	waitsIn  sched.Op
	object   string
	site     string
	at       int64
	gaveUp   bool
	arrivals []arrival // during it, or before the next
}

// An arrival is a task becoming runnable.
type arrival struct {
	task, cause int
	new         bool
	at          int64
}

func (s *Story) arrive(a *stage.Actor, now int64) {
	list := &s.initial
	if n := len(s.steps); n > 0 {
		list = &s.steps[n-1].arrivals
		if a.State == stage.Unstarted && a.Cause != 0 && !a.Starter { // which may take anyone's job
			s.origins[a.ID] = s.steps[n-1].site
		}
	}
	*list = append(*list, arrival{a.ID, a.Cause, a.State == stage.Unstarted, now})
}

func (s *Story) record(before, after *stage.Actor, now int64) {
	st := step{
		task: before.ID, from: before.State, to: after.State, op: before.Op, waitsIn: after.Op,
		object: s.operand(before), site: s.siteOf(before), at: now, gaveUp: after.GaveUp,
	}
	s.steps = append(s.steps, st)
	s.trackLock(st, before.Object)
}

// site is Site, which is slow, for a story whose steps repeat.
func (s *Story) site(calls []uintptr) string {
	var key [32]uintptr
	copy(key[:], calls)
	site, known := s.sites[key]
	if !known {
		site = cmp.Or(ProgramSite(calls), Site(calls))
		s.sites[key] = site
	}
	return site
}

// siteOf falls back on where a was spawned, if it is in none of the user's code.
func (s *Story) siteOf(a *stage.Actor) string {
	if a.State != stage.Unstarted {
		return cmp.Or(s.site(a.Calls), s.origins[a.ID])
	}
	if a.Fn == nil || a.IsTest {
		return ""
	}
	frame, _ := runtime.CallersFrames([]uintptr{reflect.ValueOf(a.Fn).Pointer() + 1}).Next()
	return cmp.Or(place(frame), s.origins[a.ID])
}

func (s *Story) cut() {
	if s.failAt == 0 {
		s.failAt = len(s.steps)
	}
}

func (s *Story) finish(actors []*stage.Actor, turns []explore.Turn) {
	s.Preemptions = explore.Preemptions(turns)
	for _, a := range actors {
		s.names[a.ID], s.groups[a.ID] = a.Name, a.GroupName()
	}
}

// operand names what a's next step is on.
func (s *Story) operand(a *stage.Actor) string {
	if a.Target != nil {
		return fmt.Sprintf("group %q", a.Target.Name)
	}
	return s.name(a.Op, a.Object)
}

// name numbers the objects of each kind in order of first use.
func (s *Story) name(op sched.Op, o *sched.Object) string {
	if o == nil {
		return ""
	}
	if s.objects[o] == "" {
		kind := phrases[op].kind
		if kind == "" {
			kind = "object"
		}
		s.made[kind]++
		s.objects[o] = fmt.Sprint(kind, " ", s.made[kind])
	}
	return s.objects[o]
}

// A phrase says an operation. Its verb goes before the object's name.
type phrase struct{ verb, kind string }

var phrases = map[sched.Op]phrase{
	sched.OpSend:          {"send on", "chan"},
	sched.OpRecv:          {"receive from", "chan"},
	sched.OpClose:         {"close", "chan"},
	sched.OpLen:           {"len of", "chan"},
	sched.OpLock:          {"lock", "mutex"},
	sched.OpUnlock:        {"unlock", "mutex"},
	sched.OpRLock:         {"read-lock", "mutex"},
	sched.OpRUnlock:       {"read-unlock", "mutex"},
	sched.OpAcquire:       {"acquire", "semaphore"},
	sched.OpRelease:       {"release", "semaphore"},
	sched.OpWaitGroupAdd:  {"Add or Done on", "WaitGroup"},
	sched.OpWaitGroupWait: {"wait for", "WaitGroup"},
	sched.OpCondWait:      {"wait on", "Cond"},
	sched.OpSignal:        {"signal", "Cond"},
	sched.OpOnce:          {"do", "Once"},
	sched.OpAtomic:        {"access", "atomic"},
	sched.OpTimer:         {"set or stop", "timer"},
	sched.OpSubmit:        {"submit to", "scope"},
	sched.OpGroupWait:     {"wait for", "group"},
	sched.OpKeyed:         {"look up a key in", "group"},
	sched.OpBeginJob:      {"begin a job of", "group"},
	sched.OpEndJob:        {"finish a job of", "group"},
	sched.OpWithdraw:      {"withdraw a job from", "group"},
	sched.OpEnd:           {"leave", "group"},
	sched.OpRead:          {"read from", "socket"},
	sched.OpHangUp:        {"close", "socket"},
	sched.OpWrite:         {"write to", "socket"},
}

func say(op sched.Op, object string) string {
	switch p := phrases[op]; {
	case p.kind == "chan" && object == "":
		return p.verb + " a nil chan"
	case object == "":
		return op.String()
	case p.verb == "":
		return op.String() + " " + object
	default:
		return p.verb + " " + object
	}
}

func label(id int, name string) string {
	if name != "" {
		return fmt.Sprintf("task %d %q", id, name)
	}
	return fmt.Sprint("task ", id)
}

func (st step) String() string {
	parts := []string{say(st.op, st.object)}
	switch st.from {
	case stage.Unstarted:
		parts[0] = "start"
	case stage.Woken:
		parts[0] = "resume " + parts[0]
	}
	if st.gaveUp {
		parts = append(parts, "in vain")
	}
	for _, a := range st.arrivals {
		if a.cause == st.task && a.new {
			parts = append(parts, fmt.Sprint("making task ", a.task))
		} else if a.cause == st.task {
			parts = append(parts, fmt.Sprint("waking task ", a.task))
		}
	}
	if len(parts) > 4 {
		parts = append(parts[:3], fmt.Sprint("and ", len(parts)-3, " more"))
	}
	switch st.to {
	case stage.Waiting:
		parts = append(parts, "and block")
	case stage.Ended:
		parts = append(parts, "and end")
	}
	return strings.Join(parts, ", ")
}

// Lines tells the first n steps up to the failure, for comparing with those of another run.
func (s *Story) Lines(n int) (lines []string) {
	for _, st := range s.steps[:min(n, cmp.Or(s.failAt, len(s.steps)))] {
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("task %d: %v at %s", st.task, st, st.site), " at "))
	}
	return lines
}

// Of a long story, only the beginning and the end are printed.
const openingSteps, closingSteps = 15, 60

// String tells the steps up to the failure, one to a line.
func (s *Story) String() string {
	steps := s.steps
	if s.failAt > 0 {
		steps = steps[:s.failAt]
	}
	var text strings.Builder
	table := tabwriter.NewWriter(&text, 0, 0, 2, ' ', 0)
	for i, st := range steps {
		if left := len(steps) - i; i >= openingSteps && left > closingSteps {
			if left == closingSteps+1 {
				fmt.Fprintf(table, "  ...\t\t(%s left out)\t\n", count(i+1-openingSteps, "step"))
			}
			continue
		}
		fmt.Fprintf(table, "  %d\t%s\t%v\t%s\n", i+1, label(st.task, s.names[st.task]), st, st.site)
		for _, a := range st.arrivals {
			verb := "wakes"
			if a.new {
				verb = "starts"
			}
			if a.cause == 0 && i+1 < len(steps) {
				fmt.Fprintf(table, "\t\t(at %v a timer or context %s task %d)\t\n", roughly(a.at), verb, a.task)
			}
		}
	}
	table.Flush()
	var lines []string
	for line := range strings.Lines(text.String()) {
		lines = append(lines, strings.TrimRight(line, " \n"))
	}
	return strings.Join(lines, "\n")
}

// roughly hides the few microseconds that steps add to a round time.
func roughly(ns int64) time.Duration {
	d := time.Duration(ns)
	if d >= time.Second {
		return d.Round(time.Millisecond)
	}
	return d.Round(time.Microsecond)
}
