package trial

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gmp/gmp/internal/sched"
)

// An object is a lock, a channel or the like. It is named by what the source calls it at one of its uses.
type object struct {
	kind   string
	number int // among those of its kind, in order of first use
	uses   []use
	holds  []hold

	name    string // once it has been chosen
	written string // that, as the source has it, or ""
}

// A use is an operation on an object. index is that of the case, in a select.
type use struct {
	*operation
	index int
}

// mostUses is how many lines are tried for an object's name.
const mostUses = 16

// objects are a story's.
type objects struct {
	objectOf map[any]*object
	made     map[string]int       // by kind
	called   map[string][]*object // by written name
	shared   []string             // the written names that several have, in the text
}

func (s *objects) object(key any, u use) *object {
	if s.objectOf == nil {
		s.objectOf, s.made, s.called = map[any]*object{}, map[string]int{}, map[string][]*object{}
	}
	o := s.objectOf[key]
	if o == nil {
		kind := cmp.Or(phrases[u.op].kind, "object")
		s.made[kind]++
		o = &object{kind: kind, number: s.made[kind]}
		s.objectOf[key] = o
	}
	if len(o.uses) < mostUses && !slices.ContainsFunc(o.uses, func(v use) bool { return v.site == u.site }) {
		o.uses = append(o.uses, u)
	}
	return o
}

func (s *objects) group(g *sched.Group) *object {
	o := s.object(g, use{operation: noOperation})
	o.kind, o.name = "group", fmt.Sprintf("group %q", g.Name)
	return o
}

// usesIn returns the objects of an operation, with how it uses each.
func usesIn(o *operation) (objects []*object, uses []use) {
	if o.object != nil {
		return []*object{o.object}, []use{{o, 0}}
	}
	for i, object := range o.cases {
		if object != nil {
			objects, uses = append(objects, object), append(uses, use{o, i})
		}
	}
	return objects, uses
}

// chooseNames names the objects of the operations that the text tells, from those very lines if it can.
// If several get one name, all are numbered.
func (s *Story) chooseNames(told []*operation) {
	var all []*object
	written, meanings := map[*object][]string{}, map[string][]*object{}
	for _, o := range told {
		objects, uses := usesIn(o)
		for i, object := range objects {
			if !slices.Contains(all, object) && object.name == "" {
				all = append(all, object)
			}
			if name := s.writtenAt(uses[i]); name != "" && s.depth(o.site) == 0 {
				written[object], meanings[name] = append(written[object], name), append(meanings[name], object)
			}
		}
	}
	for _, o := range all {
		var confused []string // the names of o and of the others that share one with it
		for _, name := range written[o] {
			for _, other := range meanings[name] {
				if other != o {
					confused = slices.Concat(confused, written[o], written[other])
				}
			}
		}
		if confused != nil {
			s.give(o, commonEnding(confused))
		} else if written[o] != nil {
			s.give(o, slices.MaxFunc(written[o], func(a, b string) int { return cmp.Compare(len(a), len(b)) })) // a parameter's is often vague
		} else {
			s.nameOf(o)
		}
	}
	for _, o := range all {
		if same := s.called[o.written]; len(same) > 1 && same[0] == o {
			o.name, s.shared = o.name+"#1", append(s.shared, o.written)
		}
	}
}

// commonEnding returns the name that all have or, of such as from.mu and to.mu, the field. There may be neither.
func commonEnding(names []string) string {
	field := names[0][strings.LastIndexByte(names[0], '.')+1:]
	switch {
	case !slices.ContainsFunc(names, func(name string) bool { return name != names[0] }):
		return names[0]
	case strings.ContainsAny(field, "()[]") || slices.ContainsFunc(names, func(name string) bool { return !strings.HasSuffix("."+name, "."+field) }):
		return ""
	}
	return field
}

// nameOf prefers what the user's own code calls o.
func (s *Story) nameOf(o *object) string {
	if o.name != "" {
		return o.name
	}
	var best string
	for _, u := range o.uses {
		if written := s.writtenAt(u); written != "" && s.isOwn(u.site.stack[0]) {
			best = written
			break
		} else if best == "" {
			best = written
		}
	}
	s.give(o, best)
	return o.name
}

// give names o as the source does, with a number if that is taken, or else by its kind.
func (s *objects) give(o *object, written string) {
	if o.name, o.written = written, written; written == "" {
		o.name = numbered(o, use{})
	} else if s.called[written] = append(s.called[written], o); len(s.called[written]) > 1 {
		o.name += fmt.Sprint("#", len(s.called[written]))
	}
}

// A namer says what to call an object at one of its uses.
type namer func(*object, use) string

func numbered(o *object, _ use) string {
	if o.kind == "group" {
		return o.name
	}
	return fmt.Sprint(o.kind, " ", o.number)
}

// mention is the namer that also gives what the line calls the object, if that is something else.
func (s *Story) mention(o *object, u use) string {
	name, here := s.nameOf(o), s.writtenAt(u)
	if here == "" || here == o.written || here+".C" == o.written || s.depth(u.site) > 0 {
		return name
	}
	return fmt.Sprintf("%s (here: %s)", name, here)
}

// asWritten is the namer for a line at which several tasks have different objects.
func (s *Story) asWritten(o *object, u use) string { return cmp.Or(s.writtenAt(u), "a "+o.kind) }

// receivers gives the types, of package gmp and of the facade, whose methods have their receiver as the object of each kind of operation.
// Any other caller has its own business with it, as Cond.Wait has with a mutex.
var receivers = map[string][]string{
	"mutex":     {"Mutex", "RWMutex", "readLocker"},
	"semaphore": {"Semaphore"},
	"WaitGroup": {"WaitGroup"},
	"Cond":      {"Cond"},
	"Once":      {"Once"},
	"atomic":    {"cell", "counter", "Pointer", "Map"},
	"chan":      {"Chan", "Sender", "Receiver"},
}

// writtenAt returns what the source calls the object of a use, or "" if there is any doubt.
func (s *Story) writtenAt(u use) string {
	at := u.site.resolve()
	if at.callee == "" {
		return ""
	}
	file, line, callee := s.file(at.stack[0].File), at.stack[0].Line, unqualified(at.callee)
	ofCase := func(channels []string, n int) string {
		if len(channels) != n {
			return ""
		}
		return channels[u.index]
	}
	suffixed := func(operand, suffix string) string {
		if operand == "" {
			return ""
		}
		return operand + suffix
	}
	switch callee {
	case "facade.Sender.Send":
		return file.Sent(line)
	case "facade.Receiver.Recv", "facade.Receiver.RecvOK", "facade.Receiver.Relay":
		return file.Received(line)
	case "facade.Receiver.Next":
		return file.Ranged(line)
	case "facade.Receiver.Len", "facade.Sender.Len":
		return file.Argument(line, "len")
	case "facade.Close":
		return file.Argument(line, "close")
	case "facade.(*SendCase).Poll", "facade.(*RecvCase).Poll":
		return ofCase(file.Cases(line), 1)
	case "facade.Select":
		return ofCase(file.Cases(line), len(u.cases))
	case "gmp.Select":
		return ofCase(file.CaseArguments(line), len(u.cases))
	case "facade.(*cancelable).Err":
		return suffixed(file.Receiver(line, "Err"), ".Done()")
	case "facade.(*Timer).Stop", "facade.(*Timer).Reset", "facade.(*Ticker).Stop", "facade.(*Ticker).Reset",
		"gmp.(*Timer).Stop", "gmp.(*Timer).Reset", "gmp.(*Ticker).Stop", "gmp.(*Ticker).Reset":
		if u.op == sched.OpTimer {
			return file.Receiver(line, at.method)
		}
	case "facade.Atomic1.func1":
		return file.Argument(line, "Load")
	case "facade.Atomic2.func1":
		return file.Argument(line, "Add", "And", "Or", "Swap")
	case "facade.Atomic3.func1":
		return file.Argument(line, "CompareAndSwap")
	case "facade.AtomicStore.func1":
		return file.Argument(line, "Store")
	}
	receiver, method := splitMethod(at.callee)
	if strings.Contains(callee, "(*WaitGroup).GmpGoFrom") {
		receiver, method = "WaitGroup", "Go"
	}
	if u.op != sched.OpSelect && slices.Contains(receivers[phrases[u.op].kind], receiver) {
		return file.Receiver(line, method)
	}
	return ""
}

// describeShared remarks on each name that several objects have.
func (s *Story) describeShared() (text string) {
	for _, written := range s.shared {
		var names []string
		for _, o := range s.called[written] {
			names = append(names, o.name)
		}
		text += fmt.Sprintf("\n%s are different objects.", series(names, "and"))
	}
	return text
}

// series is "a, b and c".
func series(items []string, conjunction string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	last := len(items) - 1
	return strings.Join(items[:last], ", ") + " " + conjunction + " " + items[last]
}
