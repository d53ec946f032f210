package facade

import (
	"context"
	_ "unsafe" // for linkname

	"github.com/gmp/gmp/internal/sched"
)

// In a real-time run, package testing stays native, and calls each test on a goroutine of its own.

//go:linkname inTaskHook gmp.inTask
var inTaskHook func(func()) bool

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

// A skipper is a *testing.T, which this package does not import, so that it can be translated.
type skipper interface {
	Helper()
	Name() string
	Skip(...any)
}

// SkipBubble is synctest.Test. Go's own bubble would not hold the tasks that f starts.
func SkipBubble[T skipper](t T, _ func(T)) {
	t.Helper()
	const why = "synctest needs virtual time, which a run in real time does not have"
	exitOn(testSettings.NoteSkip(t.Name(), why))
	t.Skip("gmp:", why)
}
