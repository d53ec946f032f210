package engine

import (
	"runtime"

	"github.com/gmp/gmp/internal/sched/atomics"
	"github.com/gmp/gmp/internal/sched/race"
)

// A Stack is a goroutine that takes part in switching.
//
// To switch, the running stack calls SwitchTo and then the function that it
// returns. When that comes back, because some other stack has switched to this
// one, it calls Arrive. Arrive marks the stack that left as asleep, so nobody
// can resume a stack that is still leaving.
//
// SwitchTo and Borrow must exclude each other; the caller provides the lock.
type Stack struct {
	asleep   atomics.Word
	nobody   atomics.Word
	from     *atomics.Word // asleep, of whoever switched to this stack last
	borrowed bool
	seat     *seat // where it sleeps now
	hop      *seat // if set on waking, move there and sleep on
	gate     *gate // in place of the seats, unless the kind is Coroutine
	self     goroutine
	home     *seat // where it was born; nil for an adopted goroutine
}

// A Switch suspends its caller. It is handed back, and not called, because the
// CPU mispredicts the return from every frame that is live across a switch.
// The result means nothing.
type Switch func() bool

// A gate is the portable way to sleep.
type gate struct {
	open chan struct{}
	to   *gate
	pass Switch
}

func newGate() *gate {
	g := &gate{open: make(chan struct{}, 1)}
	g.pass = func() bool {
		g.to.open <- struct{}{}
		<-g.open
		return true
	}
	return g
}

// Adopt makes s stand for the calling goroutine.
func (s *Stack) Adopt(kind Kind) {
	if kind != Coroutine {
		s.gate = newGate()
	}
}

// A Body is what a stack runs. It starts with a call to Arrive.
type Body interface{ Serve() }

// Start gives s a new goroutine, asleep until the first switch to it. The
// caller must not be locked to its thread. A Coroutine's body must not end, by
// any route, except under Retire; the other kinds end after Exit.
func (s *Stack) Start(kind Kind, body Body) {
	s.asleep.Publish(1)
	if kind == Coroutine {
		s.startCoroutine(body)
		return
	}
	s.gate = newGate()
	go func() {
		if kind == Thread {
			runtime.LockOSThread() // never unlocked, so the thread ends with the task
		}
		<-s.gate.open
		s.self.bind()
		body.Serve()
	}()
}

// Asleep reports whether s may be switched to.
func (s *Stack) Asleep() bool { return s.asleep.Load() != 0 }

// SwitchTo prepares a switch from s, the caller, to a stack that is Asleep.
// The caller must not be Pinned.
func (s *Stack) SwitchTo(to *Stack) Switch {
	to.asleep.Publish(0)
	to.from = &s.asleep
	if s.gate != nil {
		s.gate.to = to.gate
		return s.gate.pass
	}
	return s.sit(to.seat)
}

// Stay says that the next Arrive follows no switch.
func (s *Stack) Stay() { s.from = &s.nobody }

// Arrive completes the switch that woke s.
func (s *Stack) Arrive() {
	if s.hop != nil {
		s.moveOver()
	}
	s.from.Publish(1)
}

// Exit wakes to for the last time, so that the caller's goroutine may end.
// It is not for Coroutines.
func (s *Stack) Exit(to *Stack) {
	to.asleep.Publish(0)
	to.Stay()
	to.gate.open <- struct{}{}
}

// Pinned reports whether s, the caller, cannot switch because it is tied to its
// thread: by LockOSThread, or in a callback from C.
func (s *Stack) Pinned() bool { return s.gate == nil && s.self.locked() }

// Status may be called by anyone, at any time.
func (s *Stack) Status() Status { return s.self.status() }

// Look may be called by anyone, at any time.
func (s *Stack) Look() Look { return s.self.look() }

// Panicking is a hint that s is running deferred calls for a panic that has not been
// recovered. Anyone may call it. The portable engine cannot tell, and says no.
func (s *Stack) Panicking() bool { return s.self.panicking() }

// Altered reports whether s, the caller, has changed its profiler labels or its
// panic-on-fault setting since it called Settle.
func (s *Stack) Altered() bool { return s.gate == nil && s.self.altered() }

// Settle records the caller's profiler labels for Altered.
func (s *Stack) Settle() {
	if s.gate == nil {
		s.self.settle()
	}
}

// Callers fills pcs with the return addresses at the top of s, the caller's stack.
// The fast engine takes a few nanoseconds, and may include some of its own.
func (s *Stack) Callers(pcs *[8]uintptr) {
	if s.gate == nil && !s.self.locked() { // C frames, in a callback, may have no frame pointers
		walkFrames(pcs)
	} else {
		runtime.Callers(2, pcs[:])
	}
}

// GoroutineID returns the number of s's goroutine in stack traces. It is 0 if that
// has not run yet, and on the portable engine, where Registry.All has it.
func (s *Stack) GoroutineID() uint64 { return s.self.id() }

// TakeOver makes the caller the goroutine of s, which is running. Its own must never go on.
func (s *Stack) TakeOver() { s.self.bind() }

// Delegate has a new goroutine make s's switch, and sleep in its place. So s's own is free to block,
// or to be tied to its thread. The result waits until another stack has switched to s. Arrive follows.
func (s *Stack) Delegate(leave Switch) Switch {
	resumed := make(chan bool)
	go func() {
		if race.HasContexts() {
			race.Hide() // or the switch would order the director after s
			defer race.Show()
		}
		for leave(); s.hop != nil && s.hop != doom; {
			st := s.hop
			s.hop = nil
			s.sit(st)()
		}
		close(resumed)
	}()
	return func() bool { return <-resumed }
}
