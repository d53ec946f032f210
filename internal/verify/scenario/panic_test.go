package scenario

import (
	"errors"
	"io"
	"runtime"
	"strings"
	"testing"

	"github.com/gmp/gmp"
)

// panicFromDeepInside is a name to look for in a stack.
func panicFromDeepInside(v any) { panic(v) }

// expectPanicError checks that f continues a call of panicFromDeepInside(want).
func expectPanicError(t *testing.T, want any, f func()) {
	t.Helper()
	got := panicValue(f)
	p, ok := got.(*gmp.PanicError)
	if !ok || p.Value != want || !strings.Contains(string(p.Stack), "panicFromDeepInside") {
		t.Errorf("panicked with %T %v, want a *PanicError of %v with its first stack", got, got, want)
	}
}

func TestPanicErrorIsMadeOnceHoweverFarItTravels(t *testing.T) {
	eachPolicy(t, 2, func(t *testing.T, rt *gmp.Runtime) {
		inner := func() { gmp.Join(gmp.Yield, func() { panicFromDeepInside(io.EOF) }) }
		expectPanicError(t, io.EOF, func() { run(t, rt, func() { gmp.Join(gmp.Yield, inner) }) })
	})
}

func TestPanicErrorShowsItsStackAndUnwrapsAnError(t *testing.T) {
	p := &gmp.PanicError{Value: io.EOF, Stack: []byte("the stack")}
	expectEqual(t, "Error", p.Error(), "EOF\n\nthe stack")
	expectEqual(t, "errors.Is", errors.Is(p, io.EOF), true)
	expectEqual(t, "Unwrap of a string", (&gmp.PanicError{Value: "text"}).Unwrap(), nil)
}

func TestPanicOfNilIsNotTakenForGoexit(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		var err error
		defer func() {
			if _, ok := errors.AsType[*runtime.PanicNilError](err); !ok {
				t.Errorf("panicked with %v, want a PanicNilError", err)
			}
		}()
		err, _ = panicValue(func() { gmp.Join(gmp.Yield, func() { panicFromDeepInside(nil) }) }).(error)
	})
}
