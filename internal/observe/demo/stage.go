package demo

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gmp/gmp"
	"github.com/gmp/gmp/internal/observe/trace"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/engine"
)

// Two things make a scene come out the same however busy the machine is. The
// scheduler's clock stands still unless the script moves it, so nothing times
// out. And only one thing happens at a time: the script gives one task one cue,
// and reads the trace until the scheduler has done all that follows from it.

const (
	queueSize = 4
	// patience only decides how soon a scene that is stuck is reported.
	patience = time.Minute
)

// A stage is a runtime, and the script's view of it.
type stage struct {
	rt    *sched.Runtime
	clock atomic.Int64
	tape  tape
	seen  int         // how many events the script has waited for, or passed over
	over  atomic.Bool // every actor is to end
	err   error       // after which the script no longer waits
}

func perform(script func(s *stage, main, other *actor)) (*trace.File, error) {
	if _, err := engine.Choose(); err != nil {
		return nil, err
	}
	s := new(stage)
	s.clock.Store(1)
	s.rt = sched.New(sched.Config{
		Policy: sched.RunNext, Procs: 2, QueueSize: queueSize, MaxMachines: sched.DefaultMaxMachines,
		StealAmount: sched.StealHalfDown,
		StallAfter:  -1,
	})
	s.rt.HoldClock(&s.clock)
	defer s.strike()
	main := s.submit("main")
	other := s.submit("other")
	tracer, err := s.rt.StartTrace(&s.tape)
	if err != nil {
		return nil, err
	}
	s.see(trace.Run) // the snapshot has one for each
	s.see(trace.Run)
	script(s, main, other)
	if err := errors.Join(tracer.Stop(), s.err); err != nil {
		return nil, err
	}
	return s.tape.read()
}

// strike ends every actor, and the runtime.
func (s *stage) strike() {
	s.over.Store(true)
	done := s.rt.Close()
	s.await("the end", func() bool {
		s.pass(time.Millisecond)
		select {
		case <-done:
			return true
		default:
			return false
		}
	})
}

// pass moves the scheduler's clock.
func (s *stage) pass(d time.Duration) { s.clock.Add(int64(d)) }

func (s *stage) await(what string, happened func() bool) {
	for start := time.Now(); s.err == nil && !happened(); time.Sleep(200 * time.Microsecond) {
		if time.Since(start) > patience {
			s.err = fmt.Errorf("gave up waiting for %s", what)
		}
	}
}

// see waits for the trace's next event of a kind.
func (s *stage) see(kind trace.Kind) {
	s.await(fmt.Sprintf("an event of kind %d after the first %d", kind, s.seen), func() bool {
		file, err := s.tape.read()
		if err != nil {
			return false // nothing has been written yet
		}
		n := 0
		for e := range file.Events {
			if n++; n > s.seen && e.Kind == kind {
				s.seen = n
				return true
			}
		}
		return false
	})
}

// A tape is a trace that can be read while it is written.
type tape struct {
	mu   sync.Mutex
	data []byte
}

func (t *tape) Write(b []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, b...)
	return len(b), nil
}

func (t *tape) read() (*trace.File, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return trace.Read(bytes.NewReader(t.data))
}

// An actor is a task that does what it is cued to. Between cues it computes, as
// far as the scheduler can tell.
type actor struct {
	stage *stage
	name  string
	cue   atomic.Pointer[func()]
	ended bool
}

func (a *actor) perform() {
	if a.name != "" {
		gmp.SetName(a.name)
	}
	for !a.ended && !a.stage.over.Load() {
		if f := a.cue.Swap(nil); f != nil {
			(*f)()
		}
		runtime.Gosched() // which gmp does not see, and which lets a scene play on one core
	}
}

// do has a, which must be running, begin to call f.
func (a *actor) do(f func()) {
	a.cue.Store(&f)
	a.stage.await("a task to take its cue", func() bool { return a.cue.Load() == nil })
}

// submit starts an actor from outside, and waits until it is running.
func (s *stage) submit(name string) *actor {
	a := &actor{stage: s, name: name}
	s.err = cmp.Or(s.err, s.rt.Root().Start(nil, a.perform, false))
	a.do(func() {})
	return a
}

func (a *actor) spawn(name string) *actor {
	child := &actor{stage: a.stage, name: name}
	a.do(func() { gmp.Go(child.perform) })
	a.stage.see(trace.Spawn)
	return child
}

// end ends a, and waits for what its machine does next.
func (a *actor) end(then trace.Kind) {
	a.do(func() { a.ended = true })
	a.stage.see(then)
}
