package sched

import (
	"bytes"
	"cmp"
	"runtime"
	"strconv"
	"strings"
)

// A Traceback is what Go says of a task's goroutine.
type Traceback struct {
	Status string // such as "syscall" or "chan receive"
	Frames string // as in a panic, less the scheduler's own; empty if unknown

	goroutine uint64
}

// allStacks is the output of runtime.Stack, the only way to see another
// goroutine's stack. It stops the whole process.
type allStacks []byte

// maxStackText bounds the memory that a dump takes for tracebacks.
const maxStackText = 64 << 20

func takeAllStacks() allStacks {
	for size := 2048 * min(runtime.NumGoroutine()+8, maxStackText/2048); ; size = min(4*size, maxStackText) {
		text := make([]byte, size)
		if n := runtime.Stack(text, true); n < size {
			return text[:n]
		} else if size == maxStackText {
			return text[:bytes.LastIndex(text, []byte("\n\n"))+1]
		}
	}
}

func (s allStacks) byGoroutine() map[uint64]string {
	records := map[uint64]string{}
	for record := range strings.SplitSeq(string(s), "\n\n") {
		number, _, _ := strings.Cut(strings.TrimPrefix(record, "goroutine "), " ")
		if id, err := strconv.ParseUint(number, 10, 64); err == nil {
			records[id] = record
		}
	}
	return records
}

// parseTraceback reads "goroutine N [status, ...]:" and then two lines a frame.
func parseTraceback(record string) Traceback {
	const internal = "github.com/gmp/gmp/internal/"
	header, frames, _ := strings.Cut(record, "\n")
	_, status, _ := strings.Cut(header, "[")
	if end := strings.IndexAny(status, ",]"); end >= 0 {
		status = status[:end]
	}
	frames, _, _ = strings.Cut(frames, internal+"sched.(*Task).Serve(")
	isSwitching := func(frame string) bool {
		for _, prefix := range []string{"iter.Pull[", internal + "sched/", internal + "sched.", internal + "socket.", internal + "wait."} {
			if strings.HasPrefix(frame, prefix) {
				return true
			}
		}
		return false
	}
	for isSwitching(frames) {
		_, frames, _ = strings.Cut(frames, "\n")
		_, frames, _ = strings.Cut(frames, "\n")
	}
	return Traceback{Status: status, Frames: strings.TrimSuffix(frames, "\n")}
}

// framesOf returns the frames of the task with the given ID, if it is still on t.
func (rt *Runtime) framesOf(t *Task, id uint64) string {
	var stacks allStacks
	var goroutine uint64
	rt.stopTheWorld(func() {
		for other, number := range tasks.All {
			if other == t && t.ticket.ID() == id {
				stacks, goroutine = takeAllStacks(), cmp.Or(number, t.stack.GoroutineID())
				return
			}
		}
	})
	return parseTraceback(stacks.byGoroutine()[goroutine]).Frames
}
