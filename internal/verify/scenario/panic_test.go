package scenario

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"runtime"
	"strings"
	"testing"
	"time"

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

// A threadCount is a panic value that says how many threads are left to run Go code.
type threadCount struct{}

func (threadCount) Error() string {
	for end := time.Now().Add(hangTimeout / 2); runtime.GOMAXPROCS(0) > 1 && time.Now().Before(end); {
		runtime.Gosched()
	}
	return fmt.Sprint("GOMAXPROCS=", runtime.GOMAXPROCS(0))
}

// Go's own delay of main's return holds only if main has no thread to itself.
func TestUnhandledPanicLeavesMainNoThreadOfItsOwn(t *testing.T) {
	out, err := inChild(t, func() {
		runtime.GOMAXPROCS(2)
		gmp.Go(func() { panic(threadCount{}) })
		time.Sleep(hangTimeout)
	})
	if err == nil || !strings.Contains(out, "panic: GOMAXPROCS=1") {
		t.Fatal(err, out)
	}
}

func TestGoroutineThatAPanicWakesDoesNotOutrunIt(t *testing.T) {
	needFast(t)
	out, err := inChild(t, func() {
		done := gmp.NewChan[int](0)
		gmp.Go(func() {
			defer func() {
				for range 2000 { // twice what Go would allow
					runtime.Gosched()
				}
			}()
			defer done.Close()
			busyUntil(t, func() bool { return parkedGuests() == 1 })
			explodeInJob()
		})
		done.Recv() // and then the child exits with status 0
	})
	if err == nil || !strings.Contains(out, "panic: exploded") {
		t.Fatal(err, out)
	}
}

func parkedGuests() int {
	stacks := make([]byte, 1<<20)
	return bytes.Count(stacks[:runtime.Stack(stacks, true)], []byte("waitAsGuest("))
}

func TestPanicLeavesNoFramesBehindAsItCrossesJoins(t *testing.T) {
	eachSoleCaller(t, func(t *testing.T) {
		const joins = 200
		var descend func(int)
		descend = func(n int) {
			if n == 0 {
				explodeInJob()
			}
			gmp.Join(func() { descend(n - 1) }, func() {})
		}
		defer func() {
			wantExplosion(t, recover())
			if frames := runtime.Callers(0, make([]uintptr, joins)); frames == joins {
				t.Errorf("over %d frames are still on the stack, for each Join to pass again", frames)
			}
		}()
		descend(joins)
	})
}

func TestPanicInTheMiddleOfAGoexitIsNotLost(t *testing.T) {
	exitAndPanic := func() {
		defer explodeInJob()
		runtime.Goexit()
	}
	g := soleGroup(t, gmp.GroupConfig{})
	for name, call := range map[string]func(){
		"Join":         func() { gmp.Join(exitAndPanic, func() {}) },
		"Run in place": func() { g.Run(t.Context(), func() error { exitAndPanic(); return nil }) },
	} {
		t.Run(name, func(t *testing.T) {
			wantExplosion(t, panicValue(func() { g.Run(t.Context(), func() error { call(); return nil }) }))
		})
	}
}
