package stage

import (
	"fmt"
	"runtime/pprof"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gmp/gmp/internal/sched"
)

// How a director notices what it does not control.

// An Intrusion is a dealing between an actor and the world outside its stage.
type Intrusion struct {
	Actor int // 0 if unknown
	What  string
}

func (s *Stage) intrude(actor int, what string) {
	s.intrusion.CompareAndSwap(nil, &Intrusion{actor, what})
}

// Intrude is called by an actor that is about to deal with the outside.
func (s *Stage) Intrude(what string) { s.intrudeOn(s.current, what) }

// intrudeOn is called in a step, or by the director.
func (s *Stage) intrudeOn(a *Actor, what string) {
	if s.OnIntrusion == nil {
		s.intrude(a.ID, what)
	} else if a.ID != 0 {
		s.OnIntrusion(a, what)
	}
}

// Intrusion returns the first that there has been, but for those given to OnIntrusion, or nil.
// Clear does not reset it.
func (s *Stage) Intrusion() *Intrusion { return s.intrusion.Load() }

func (s hooks) WokeOutsider(t sched.Ticket) {
	const what = "woke a goroutine, or a task, that is not part of the run"
	if t == sched.DirectorTicket {
		s.intrude(0, what)
	} else {
		s.Intrude(what)
	}
}

func (s hooks) UsedByOutsider() {
	s.intrude(0, "made a runtime that was then used by a goroutine, or a task, that is not part of the run")
}

func (s hooks) UsedStray() {
	if s.current != nil {
		s.Intrude("used a runtime, or a group, that another schedule made. Each ends with its schedule, so make it afresh in the function")
	}
}

func (s hooks) AwaitsOutsider() {
	if s.awaited == nil {
		s.awaited = callers()
	}
}

// AwaitedOutside returns the first calls since Clear, if any, that could wait for an ordinary runtime.
func (s *Stage) AwaitedOutside() []uintptr { return s.awaited }

// CheckContexts is for when no actor can run and no timer is set. A context that
// is done, or has a deadline, then owes that to something outside.
func (s *Stage) CheckContexts() {
	if slices.ContainsFunc(s.watches, (*contextWatch).isDue) {
		s.intrude(0, "waits for a context that was cancelled from outside the run")
	}
	for _, w := range s.watches {
		if _, timed := w.ctx.Deadline(); timed && w.f != nil {
			s.intrude(0, "waits for a context whose deadline is on the real clock")
		}
	}
}

// Overtaken reports whether a context that is being waited for has a deadline on
// the real clock, which would have come if the wait had been in real time.
func (s *Stage) Overtaken() bool {
	return slices.ContainsFunc(s.watches, func(w *contextWatch) bool {
		deadline, _ := w.ctx.Deadline()
		monotonic := deadline != deadline.Round(0) // as no time on a stage is
		return w.f != nil && monotonic && time.Until(deadline) < time.Duration(s.Now()-w.made)
	})
}

// stageLabel is a profiler label, which goroutines inherit from whoever starts them.
const stageLabel = "gmp.stage"

// LiveGoroutines reports whether any ordinary goroutine that descends from an actor is alive.
func (s *Stage) LiveGoroutines() bool {
	var profile strings.Builder
	pprof.Lookup("goroutine").WriteTo(&profile, 1)
	label := fmt.Sprintf("%q:%q", stageLabel, s.label)
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(record, label) && !strings.Contains(record, "sched.(*Task).Serve") {
			return true
		}
	}
	return false
}

func (s hooks) WaitsNatively() {
	if !s.clearing { // a deferred call may wait as it is unwound, which is no part of the run
		s.Intrude("has to wait on a native channel, which is not part of the run")
	}
}

// Pinned jams the stage: it never returns, and neither does the director's Step.
func (s hooks) Pinned() {
	close(s.jammed)
	select {}
}

// Jammed is closed if the stage is stuck for good. Anyone may call it.
func (s *Stage) Jammed() <-chan struct{} { return s.jammed }

// Pulse may be called by anyone.
func (s *Stage) Pulse() sched.Pulse { return s.stepper.Pulse() }

// An inbox holds what ordinary goroutines have left for the director to do.
type inbox struct {
	sync.Mutex
	calls   []func()
	waiting chan struct{} // has a value if there may be calls
}

func (s *Stage) post(f func()) {
	s.inbox.Lock()
	defer s.inbox.Unlock()
	s.inbox.calls = append(s.inbox.calls, f)
	if len(s.inbox.waiting) == 0 {
		s.inbox.waiting <- struct{}{}
	}
}

// Admit lets in the actors that the outside has started or woken, after waiting for one for at most d.
func (s *Stage) Admit(d time.Duration) {
	if len(s.inbox.waiting) > 0 {
		<-s.inbox.waiting
	} else if d <= 0 {
		return
	} else {
		timer := time.AfterFunc(d, func() { s.post(func() {}) }) // and not After, which would read the program's time.Local
		<-s.inbox.waiting
		timer.Stop()
	}
	s.inbox.Lock()
	calls := s.inbox.calls
	s.inbox.calls = nil
	s.inbox.Unlock()
	for _, f := range calls {
		f()
	}
	s.pollContexts()
	s.pollConditions()
	s.settleBubbles()
}

// StepAside lets the others go on while the calling actor blocks in Go's own way. Until
// it calls rejoin, it is an ordinary goroutine. The stage must be lasting.
//
//gmp:keepcontext
func (s *Stage) StepAside(op sched.Op) (rejoin func()) {
	a, t := s.current, sched.Current()
	s.describe(t, op, nil, nil)
	a.State, a.Aside = Waiting, true
	resume := t.StepAside()
	return func() {
		s.post(func() {
			a.Aside = false
			s.wake(a, nil)
			s.intrudeOn(a, "waited for something outside")
		})
		resume()
	}
}
