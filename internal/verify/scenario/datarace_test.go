//go:build race

package scenario

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gmp/gmp"
)

// A sharing is two steps that write one variable. They take turns, so no overlap
// in time gives a race away, but by means that the detector cannot see.
type sharing struct {
	value   int
	written atomic.Bool
}

func (s *sharing) first() {
	s.value = 1
	runtime.RaceDisable()
	s.written.Store(true)
	runtime.RaceEnable()
}

// lag lets the first step's task end, which is the hardest case for the detector.
func (s *sharing) lag() {
	for written := false; !written; time.Sleep(2 * time.Millisecond) {
		runtime.RaceDisable()
		written = s.written.Load()
		runtime.RaceEnable()
	}
}

func (s *sharing) second() {
	s.lag()
	s.value = 2
}

func inScope(f func()) func(context.Context) error {
	return func(context.Context) error { f(); return nil }
}

// meetOnOwnChannel parks, selects and spawns, on nothing that others use.
func meetOnOwnChannel() {
	c, never := gmp.NewChan[int](0), gmp.NewChan[int](0)
	gmp.Go(func() { c.Send(1) })
	gmp.Select(c.RecvCase(nil, nil), never.RecvCase(nil, nil), gmp.After(time.Hour).RecvCase(nil, nil))
}

// twins are programs that race unless they are told to be correct.
var twins = map[string]func(s *sharing, correct bool){
	"Go": func(s *sharing, correct bool) {
		done := gmp.NewChan[int](0)
		gmp.Go(func() { s.first(); done.Close() })
		if correct {
			done.Recv()
		}
		s.second()
	},
	"WaitGroup": func(s *sharing, correct bool) {
		var wg gmp.WaitGroup
		wg.Go(s.first)
		if s.lag(); correct {
			wg.Wait()
		}
		wg.Go(s.second)
		wg.Wait()
	},
	"Join": func(s *sharing, correct bool) {
		if correct {
			gmp.Join(func() {}, s.first)
			gmp.Join(func() {}, s.second)
		} else {
			gmp.Join(s.first, s.second)
		}
	},
	"For": func(s *sharing, correct bool) {
		steps := map[int]func(){0: s.first, 7: s.second}
		var mu gmp.Mutex
		gmp.For(0, 8, func(i int) {
			if i == 7 {
				s.lag()
			}
			if correct {
				mu.Lock()
				defer mu.Unlock()
			}
			if step := steps[i]; step != nil {
				step()
			}
		})
	},
	"Scope": func(s *sharing, correct bool) {
		var config gmp.ScopeConfig
		if correct {
			config.Limit = 1
		}
		scope := gmp.NewScope(context.Background(), config)
		scope.Go(inScope(s.first))
		s.lag()
		scope.Go(inScope(s.second))
		scope.Wait()
	},
	"ScopeWait": func(s *sharing, correct bool) {
		scope := gmp.NewScope(context.Background(), gmp.ScopeConfig{})
		scope.Go(inScope(s.first))
		if correct {
			scope.Wait()
		}
		s.second()
		scope.Wait()
	},
	"Future": func(s *sharing, correct bool) {
		scope := gmp.NewScope(context.Background(), gmp.ScopeConfig{})
		future := gmp.Async(scope, func(context.Context) (int, error) { s.first(); return 0, nil })
		if correct {
			gmp.Select(future.DoneCase())
		}
		s.second()
		scope.Wait()
	},
	"Mutex": func(s *sharing, correct bool) {
		mine, yours := new(gmp.Mutex), new(gmp.Mutex)
		if correct {
			yours = mine
		}
		gmp.Go(func() { yours.Lock(); s.first(); yours.Unlock() })
		s.lag()
		mine.Lock()
		s.second()
		mine.Unlock()
	},
	"UnrelatedWaits": func(s *sharing, correct bool) {
		permit := gmp.NewSemaphore(1)
		permit.TryAcquire(1)
		gmp.Go(func() { s.first(); meetOnOwnChannel(); permit.Release(1) })
		s.lag()
		if meetOnOwnChannel(); correct {
			permit.Acquire(context.Background(), 1)
		}
		s.second()
	},
}

// asGoroutines runs f in a child process, in the documented way to find races.
func asGoroutines(t *testing.T, f func()) (string, error) {
	t.Setenv("GORACE", "atexit_sleep_ms=0")
	return inChild(t, func() {
		if err := gmp.Default().Shutdown(context.Background()); err != nil {
			t.Fatal(err)
		}
		f()
	})
}

func TestDetectorFindsRacesOnceDefaultIsShutDown(t *testing.T) {
	for name, program := range twins {
		t.Run(name, func(t *testing.T) {
			out, _ := asGoroutines(t, func() { program(new(sharing), false) })
			if strings.Count(out, "DATA RACE") != 1 || !strings.Contains(out, ".first()") || !strings.Contains(out, ".second()") {
				t.Errorf("want one race, between first and second; got:\n%s", out)
			}
		})
	}
}

func TestDetectorPassesTheCorrectTwins(t *testing.T) {
	out, err := asGoroutines(t, func() {
		for _, program := range twins {
			program(new(sharing), true)
		}
	})
	if err != nil || strings.Contains(out, "DATA RACE") {
		t.Errorf("%v:\n%s", err, out)
	}
}

// In race builds, such a scope's functions run a goroutine away from the scope.
func TestScopeOfGoroutinesPassesOnEveryEnding(t *testing.T) {
	out, err := asGoroutines(t, func() {
		wait := func(f func(context.Context) error) error {
			scope := gmp.NewScope(context.Background(), gmp.ScopeConfig{})
			scope.Go(f)
			<-scope.Context().Done()
			if cause := context.Cause(scope.Context()); cause.Error() == "" {
				t.Error("the cause is blank")
			}
			return scope.Wait()
		}
		if err := wait(func(context.Context) error { return errors.New("failed") }); err == nil || err.Error() != "failed" {
			t.Errorf("Wait returned %v", err)
		}
		if p, ok := panicValue(func() { wait(inScope(func() { panic("oops") })) }).(*gmp.PanicError); !ok || p.Value != "oops" {
			t.Errorf("Wait panicked with %v", p)
		}
		exited := make(chan struct{})
		go func() {
			defer close(exited)
			wait(inScope(runtime.Goexit))
			t.Error("Wait returned after Goexit")
		}()
		<-exited
	})
	if err != nil || strings.Contains(out, "DATA RACE") {
		t.Errorf("%v:\n%s", err, out)
	}
}
