//go:build !modelcheck

package sched

import (
	"strings"
	"testing"

	"github.com/gmp/gmp/internal/sched/engine"
)

func frame(function string) string { return function + "(0x1)\n\t/src/file.go:1 +0x2\n" }

func TestTracebackKeepsOnlyTheTasksOwnFrames(t *testing.T) {
	const module = "github.com/gmp/gmp"
	switching := frame("iter.Pull[...].func2") + frame(module+"/internal/sched/engine.(*Stack).Arrive") +
		frame(module+"/internal/sched.(*Task).preempt") + frame(module+"/internal/wait.Recv") + frame(module+"/internal/socket.Read")
	own := frame(module+".Yield") + frame("main.inner") + frame(module+"/internal/sched.(*Task).NoYield") + frame("main.outer")
	beneath := frame(module+"/internal/sched.(*Task).Serve") + frame("iter.Pull[...].func1")
	got := parseTraceback("goroutine 7 [coroutine]:\n" + switching + own + beneath)
	expect(t, "the frames", got.Frames, strings.TrimSuffix(own, "\n"))
}

func TestTracebackStatusLeavesOutTheDetails(t *testing.T) {
	for record, want := range map[string]string{
		"goroutine 7 [syscall]:":                                   "syscall",
		"goroutine 7 [chan receive, 3 minutes, locked to thread]:": "chan receive",
		"goroutine 7 [sel":                                         "sel",
		"goroutine 7 [select]:\niter.Pull[...].f":                  "select", // cut short within a frame
		"": "",
	} {
		expect(t, record, parseTraceback(record), Traceback{Status: want})
	}
}

func TestGosOwnDumpIsUnderstood(t *testing.T) {
	got := parseTraceback(takeAllStacks().byGoroutine()[engine.GoroutineID()])
	expect(t, "the status", got.Status, "running")
	if !strings.HasPrefix(got.Frames, "testing.tRunner(") { // this package's frames count as the scheduler's
		t.Errorf("the frames are:\n%s", got.Frames)
	}
}
