package stage

import (
	"cmp"
	"fmt"
	"reflect"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/gmp/gmp/internal/sched"
)

// Programs look for leaks by parsing runtime.Stack. These give them what Go would have: an entry
// for each actor, with none of gmp's goroutines or frames. The stage must be lasting.

// Goroutines counts the actors that Dump would list.
func (s *Stage) Goroutines() (n int) {
	for a := range s.Live {
		if !a.Hidden {
			n++
		}
	}
	return n
}

// Dump describes the calling actor, if the caller is one, and then the others if all is set.
func (s *Stage) Dump(all bool) string {
	buffer := make([]byte, 16<<10)
	n := runtime.Stack(buffer, all)
	for ; n == len(buffer); n = runtime.Stack(buffer, all) {
		buffer = make([]byte, 4*len(buffer))
	}
	stacks := strings.Split(strings.TrimSpace(string(buffer[:n])), "\n\n")
	var entries []string
	if s.current != nil {
		entries = append(entries, s.current.entry("running", "", stacks[0]))
	}
	if !all {
		return strings.Join(entries, "\n")
	}
	byGoroutine := map[uint64]string{}
	for _, stack := range stacks {
		number, _, _ := strings.Cut(strings.TrimPrefix(stack, "goroutine "), " ")
		id, _ := strconv.ParseUint(number, 10, 64)
		byGoroutine[id] = stack
	}
	for _, a := range slices.SortedFunc(s.Live, func(a, b *Actor) int { return cmp.Compare(a.Serial, b.Serial) }) {
		if a != s.current && !a.Hidden {
			status, top := a.status()
			entries = append(entries, a.entry(status, top, byGoroutine[a.goroutine]))
		}
	}
	return strings.Join(entries, "\n")
}

// waits gives Go's name for each wait, and the functions that it shows above the caller's.
var waits = map[sched.Op][2]string{
	sched.OpSend:          {"chan send"},
	sched.OpRecv:          {"chan receive"},
	sched.OpSelect:        {"select"},
	sched.OpSleep:         {"sleep", "time.Sleep"},
	sched.OpLock:          {"sync.Mutex.Lock", "internal/sync.runtime_SemacquireMutex sync.(*Mutex).Lock"},
	sched.OpRLock:         {"sync.RWMutex.RLock", "sync.runtime_SemacquireRWMutexR sync.(*RWMutex).RLock"},
	sched.OpCondWait:      {"sync.Cond.Wait", "sync.runtime_notifyListWait sync.(*Cond).Wait"},
	sched.OpWaitGroupWait: {"sync.WaitGroup.Wait", "sync.runtime_SemacquireWaitGroup sync.(*WaitGroup).Wait"},
	sched.OpRead:          {"IO wait", "internal/poll.runtime_pollWait"},
	sched.OpWrite:         {"IO wait", "internal/poll.runtime_pollWait"},
	sched.OpBlock:         {"syscall"},
}

func (a *Actor) status() (status, top string) {
	if a.State != Waiting {
		return "runnable", ""
	}
	wait := waits[a.Op]
	return cmp.Or(wait[0], "semacquire"), wait[1]
}

// isHidden reports whether a function, by its full name and its file, is one that Go's own dump would not have had.
func isHidden(function, file string) bool {
	const module = "github.com/gmp/gmp"
	return strings.Contains(function, "._gmp_") || strings.Contains(file, "/internal/translate/facade/") || slices.ContainsFunc(
		[]string{module + ".", module + "/internal/sched", module + "/internal/wait.", module + "/internal/sim/",
			"runtime.", "iter.Pull", "internal/poll.runtime_"},
		func(prefix string) bool { return strings.HasPrefix(function, prefix) })
}

// entry is given the stack of a's goroutine, if it has started.
func (a *Actor) entry(status, top, stack string) string {
	var text strings.Builder
	fmt.Fprintf(&text, "goroutine %d [%s]:\n", a.Serial, status)
	for function := range strings.FieldsSeq(top) {
		fmt.Fprintf(&text, "%s(...)\n\t<runtime>:1\n", function)
	}
	empty := text.Len()
	lines := slices.DeleteFunc(strings.Split(stack, "\n")[1:], func(line string) bool { return strings.HasPrefix(line, "...") })
	for i := 0; i+1 < len(lines) && !strings.HasPrefix(lines[i], "created by "); i += 2 {
		if !isHidden(lines[i], lines[i+1]) {
			fmt.Fprintf(&text, "%s\n%s\n", lines[i], lines[i+1])
		}
	}
	if text.Len() == empty && top == "" {
		frame, _ := runtime.CallersFrames([]uintptr{reflect.ValueOf(a.Fn).Pointer() + 1}).Next()
		fmt.Fprintf(&text, "%s()\n\t%s:%d\n", frame.Function, frame.File, frame.Line)
	}
	if frame := a.Creator(); frame.Function != "" {
		fmt.Fprintf(&text, "created by %s in goroutine %d\n\t%s:%d\n", frame.Function, a.Parent, frame.File, frame.Line)
	}
	return text.String()
}

// Creator returns the place of the go statement that started a, if one did.
func (a *Actor) Creator() runtime.Frame {
	calls := a.Origin[:]
	if end := slices.Index(calls, 0); end >= 0 {
		calls = calls[:end]
	}
	for frames, more := runtime.CallersFrames(calls), len(calls) > 0; more; {
		var frame runtime.Frame
		if frame, more = frames.Next(); !isHidden(frame.Function, frame.File) {
			return frame
		}
	}
	return runtime.Frame{}
}
