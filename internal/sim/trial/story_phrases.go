package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sim/stage"
)

// A phrase says an operation. Its verb goes before the object's name.
type phrase struct {
	verb, kind string
	byMethod   bool // several methods have the operation, so it is better to say which was called
}

var phrases = map[sched.Op]phrase{
	sched.OpSend:          {"send on", "chan", false},
	sched.OpRecv:          {"receive from", "chan", false},
	sched.OpClose:         {"close", "chan", false},
	sched.OpLen:           {"look at", "chan", false},
	sched.OpSelect:        {"select", "chan", false},
	sched.OpLock:          {"lock", "mutex", false},
	sched.OpUnlock:        {"unlock", "mutex", false},
	sched.OpRLock:         {"read-lock", "mutex", false},
	sched.OpRUnlock:       {"read-unlock", "mutex", false},
	sched.OpAcquire:       {"acquire", "semaphore", false},
	sched.OpRelease:       {"release", "semaphore", false},
	sched.OpWaitGroupAdd:  {"count on", "WaitGroup", true},
	sched.OpWaitGroupWait: {"wait for", "WaitGroup", false},
	sched.OpCondWait:      {"wait on", "Cond", false},
	sched.OpSignal:        {"signal", "Cond", true},
	sched.OpOnce:          {"do", "Once", true},
	sched.OpAtomic:        {"access", "atomic", true},
	sched.OpTimer:         {"set or stop", "timer", false},
	sched.OpSubmit:        {"submit to", "scope", false},
	sched.OpGroupWait:     {"wait for", "group", false},
	sched.OpKeyed:         {"look up a key in", "group", false},
	sched.OpBeginJob:      {"begin a job of", "group", false},
	sched.OpEndJob:        {"finish a job of", "group", false},
	sched.OpWithdraw:      {"withdraw a job from", "group", false},
	sched.OpEnd:           {"leave", "group", false},
	sched.OpRead:          {"read from", "socket", false},
	sched.OpHangUp:        {"close", "socket", false},
	sched.OpWrite:         {"write to", "socket", false},
	sched.OpConnect:       {"bind or connect", "socket", false},
}

// alone says the operations that are on no object, where their names will not do.
var alone = map[sched.Op]string{
	sched.OpNone:       "go on",
	sched.OpSpawn:      "start a task",
	sched.OpTimer:      "set a timer",
	sched.OpCheckpoint: "pass a checkpoint",
	sched.OpReport:     "log or fail",
	sched.OpJoin:       "wait for other tasks",
	sched.OpBlock:      "make a blocking call",
	sched.OpAcquire:    "take a lock in the standard library",
	sched.OpCondWait:   "wait on a Cond",
	sched.OpRead:       "read",
	sched.OpWrite:      "write",
}

// atomicVerbs say the functions of package atomic, by the facade's wrappers of them.
var atomicVerbs = map[string]string{
	"facade.Atomic1.func1": "load", "facade.Atomic2.func1": "update", "facade.Atomic3.func1": "compare-and-swap", "facade.AtomicStore.func1": "store to",
}

// mostCases is how many of a select's are named.
const mostCases = 6

// within returns the function of gmp's, such as Group.Run, that has an operation on something private, or "".
func (o *operation) within() string {
	callee := unqualified(o.site.resolve().callee)
	if kind := phrases[o.op].kind; receivers[kind] == nil || o.object != nil && o.object.kind == "group" {
		return ""
	}
	for _, prefix := range []string{"gmp.(*Group).", "gmp.(*Runtime).", "gmp.(*Scope).", "gmp.Join", "gmp.For", "parallel."} {
		if strings.HasPrefix(callee, prefix) && !isLiteral(callee) {
			return strings.NewReplacer("gmp.(*", "", ")", "").Replace(callee)
		}
	}
	return ""
}

// isPoll reports whether o is a send or a receive that does not wait, and so may do nothing.
func (o *operation) isPoll() bool {
	method := o.site.resolve().method
	return (o.op == sched.OpSend || o.op == sched.OpRecv) && (method == "Poll" || strings.HasPrefix(method, "Try"))
}

// action says an operation as an order would: "lock c.mu".
func (s *Story) action(o *operation, name namer) string {
	if function := o.within(); function != "" {
		return "wait in " + function
	}
	objects, uses := usesIn(o)
	var names []string
	for i := range min(len(objects), mostCases) {
		names = append(names, name(objects[i], uses[i]))
	}
	if len(objects) > mostCases {
		names = append(names, fmt.Sprint(len(objects)-mostCases, " more"))
	}
	switch p, at := phrases[o.op], o.site.resolve(); {
	case o.op == sched.OpSelect && names == nil:
		return "select"
	case o.op == sched.OpSelect:
		return "select on " + series(names, "and")
	case names == nil && p.kind == "chan":
		return p.verb + " a nil chan"
	case names == nil:
		return cmp.Or(alone[o.op], o.op.String())
	case o.op == sched.OpClose && strings.Contains(at.callee, "facade.") && !strings.Contains(at.callee, "Close"):
		return "cancel the context of " + names[0]
	case o.op == sched.OpTimer && (at.method == "Stop" || at.method == "Reset"):
		return strings.ToLower(at.method) + " " + names[0]
	case o.op == sched.OpTimer && strings.HasPrefix(unqualified(at.callee), "facade.Context") && !isLiteral(at.callee):
		return "set the deadline of " + names[0]
	case o.op == sched.OpTimer && (strings.HasSuffix(at.callee, "AfterFunc") || strings.HasSuffix(at.callee, "WithTimeout") || strings.HasSuffix(at.callee, "WithDeadline")):
		return "set " + names[0]
	case atomicVerbs[unqualified(at.callee)] != "":
		return atomicVerbs[unqualified(at.callee)] + " " + names[0]
	case p.byMethod && at.method != "":
		return "call " + at.method + " on " + names[0]
	default:
		return cmp.Or(p.verb, o.op.String()) + " " + names[0]
	}
}

// does turns an action into the third person.
func does(action string) string {
	verb, rest, _ := strings.Cut(action, " ")
	if after, ok := strings.CutPrefix(rest, "or "); ok {
		rest = "or " + does(after)
	}
	switch {
	case strings.HasSuffix(verb, "s"), strings.HasSuffix(verb, "sh"), strings.HasSuffix(verb, "o"):
		verb += "e"
	}
	return strings.TrimSpace(verb + "s " + rest)
}

// asWait turns an action into the wait for it: "wait to lock c.mu".
func asWait(action string) string {
	if strings.HasPrefix(action, "wait ") || action == "sleep" {
		return action
	} else if strings.HasPrefix(action, "select") {
		return "wait in a " + action
	}
	return "wait to " + action
}

// done says what step i did, if it did not have to wait in that.
func (s *Story) done(i int) string {
	st := &s.steps[i]
	o, method := st.did, st.did.site.resolve().method
	if o.op == sched.OpSelect && o.within() == "" {
		return s.selected(st)
	}
	action := s.action(o, s.mention)
	switch {
	case st.gaveUp:
		return "tries in vain to " + action
	case st.from != stage.Woken && o.within() != "":
		return "goes on in " + o.within()
	case o.op.Locks() && s.soonUnlocks(i):
		return strings.Replace(does(action), " ", " and unlocks ", 1)
	case isLock(o.op):
		return does(action)
	case st.from == stage.Woken:
		return "wakes from its " + asWait(action)
	case i == s.failAt-1 && s.failure.verdict == Panicked && s.where(o.site) == s.failurePosition():
		return "tries to " + action
	case o.op == sched.OpWaitGroupWait:
		return "need not " + action
	case o.isPoll() || phrases[o.op].kind == "chan" && strings.HasSuffix(method, "Context"):
		return "tries to " + action
	}
	return does(action)
}

// soonUnlocks reports whether the task that takes a lock in step i lets go of it before anything else that is told.
func (s *Story) soonUnlocks(i int) bool {
	for j := i + 1; j < s.length() && s.steps[j].task == s.steps[i].task; j++ {
		if slices.ContainsFunc(s.episodes, func(e episode) bool { return e.step == j && e.kind == did || e.step == j-1 && e.kind > did }) {
			return false
		} else if did := s.steps[j].did; isUnlock(did.op) && did.object == s.steps[i].did.object {
			return true
		}
	}
	return false
}

func (s *Story) selected(st *step) string {
	text := "selects "
	if st.from == stage.Woken {
		text = "wakes, and selects "
	}
	switch cases := st.did.cases; {
	case st.from == stage.Woken && len(cases) == 0: // it began before the story did
		return "wakes from its select"
	case st.chosen < 0 || st.chosen >= len(cases):
		return "finds no case of its select to take"
	case cases[st.chosen] == nil:
		return text + "a native chan"
	default:
		return text + s.mention(cases[st.chosen], use{st.did, st.chosen})
	}
}

// upcoming says what a task that could run would do: it follows "before it can".
func (s *Story) upcoming(m moment) string {
	switch m.state {
	case stage.Unstarted:
		return "start"
	case stage.Woken:
		return "wake from its " + asWait(s.action(m.operation, s.mention))
	}
	if function := m.within(); function != "" {
		return "go on in " + function
	}
	return s.action(m.operation, s.mention)
}
