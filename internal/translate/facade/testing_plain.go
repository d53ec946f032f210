package facade

import (
	"context"
	"testing"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched"
)

// In a real-time run, package testing is the real one, and calls each test on a goroutine of its own.

//go:linkname inTaskHook gmp.inTask
var inTaskHook func(func()) bool

func init() { inTaskHook = inTask }

// inTask reports whether it has called f, as a task. It does not if the caller is one.
func inTask(f func()) (called bool) {
	if sched.Current() == nil {
		scheduler().Run(context.Background(), func() error {
			called = true
			f()
			return nil
		})
	}
	return called
}

// InTask wraps the function of a subtest or a sub-benchmark.
func InTask[T any](f func(T)) func(T) {
	return func(t T) {
		if !inTask(func() { f(t) }) {
			f(t)
		}
	}
}

// SkipBubble is synctest.Test. Go's own bubble would not hold the tasks that f starts.
func SkipBubble(t *testing.T, _ func(*testing.T)) {
	t.Helper()
	testSettings.Skip(t, "synctest needs virtual time, which a run in real time does not have")
}
