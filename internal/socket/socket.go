// Package socket parks tasks and goroutines until a descriptor is ready. It joins the
// scheduler to its poller, and leaves the system calls to package gmpnet.
package socket

import (
	"cmp"
	"errors"
	"os"
	"sync"

	"github.com/gmp/gmp/internal/netpoll"
	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
)

// A Side is one direction of a socket.
type Side uint8

const (
	Reading Side = iota
	Writing
)

// Op returns the operation that uses the side.
func (which Side) Op() sched.Op { return sched.OpRead + sched.Op(which) }

// A Socket is the waiting half of a non-blocking descriptor. Its user makes the
// system calls, and lets one caller at a time use each side:
//
//	Begin; then loop: try the call, and Wait if it would block.
//
// Each side is registered with the poller of whoever last waited on it, so a
// socket belongs to no runtime and outlives any.
type Socket struct {
	sched.Object // guards closed and sides
	sides        [2]side
	closed       bool

	fd int32 // set by Init

	binding sync.Mutex // held across epoll_ctl; guards homes
	homes   [2]home
}

type side struct {
	waiter   *sched.Task
	deadline int64
	edge     bool // it has become ready since the last Begin or Wait
	unusual  bool
	bound    *sched.Runtime // the runtime whose poller watches it, or guests, or nil
}

// A home is a side's registration. Sides with one poller share a token.
type home struct {
	poller *sched.Poller
	token  netpoll.Token
}

// Init makes s the Socket for fd.
func (s *Socket) Init(fd int) {
	s.fd = int32(fd)
	s.sides[Reading].deadline, s.sides[Writing].deadline = timers.Never, timers.Never
}

// FD returns the descriptor.
func (s *Socket) FD() int { return int(s.fd) }

// Expect registers the reading side for t's runtime, if t is a task, ahead of the
// first Wait. That is deep enough to double a new task's stack, so it is better done
// by one that accepts. If it fails, Wait tries again and reports why.
func (s *Socket) Expect(t *sched.Task) {
	if t != nil {
		s.bind(t, Reading)
	}
}

// Begin fails with sched.ErrClosed or os.ErrDeadlineExceeded if a call on this side
// should. Otherwise quiet says that the side is being watched for t, the caller,
// and nothing has happened since the last Begin or Wait. So if the last read was
// short, the next one would block, and the caller may Wait first. t may be nil.
func (s *Socket) Begin(t *sched.Task, which Side) (quiet bool, err error) {
	side := &s.sides[which]
	s.Lock()
	defer s.Unlock()
	if err := s.check(t, side); err != nil {
		return false, err // and the edge is kept for the next call
	}
	quiet = !side.edge && !side.unusual && side.bound == runtimeOf(t)
	side.edge = false
	return quiet, nil
}

func (s *Socket) check(t *sched.Task, side *side) error {
	if s.closed {
		return sched.ErrClosed
	}
	if side.deadline != timers.Never && t.Now() >= side.deadline {
		return os.ErrDeadlineExceeded
	}
	return nil
}

// guests stands for the runtime of ordinary goroutines.
var guests = new(sched.Runtime)

func runtimeOf(t *sched.Task) *sched.Runtime { return cmp.Or(t.Runtime(), guests) }

// Wait parks t, the caller, until the side may be ready. It fails as Begin does,
// or with the poller's error. t may be nil.
func (s *Socket) Wait(t *sched.Task, which Side) error {
	t = t.OrGuest()
	defer t.Release()
	side := &s.sides[which]
	for inTime := false; ; {
		s.Lock()
		side.waiter = nil
		err, edge, deadline := s.check(t, side), side.edge, side.deadline
		if inTime && !s.closed { // however long t has been queued since
			err = nil
		}
		if side.edge = edge && err != nil; edge || err != nil {
			s.Unlock()
			return err
		}
		if side.bound != runtimeOf(t) {
			s.Unlock()
			if err := s.bind(t, which); err != nil {
				return err
			}
			continue
		}
		t.Open()
		side.waiter = t
		s.Unlock()
		t.SetDeadline(deadline)
		t.Park(which.Op())()
		if t.Resume(); deadline != timers.Never {
			t.ClearDeadline()
		}
		inTime = t.Outcome() == becameReady
	}
}

// These end a wait, as its deadline also may.
const (
	becameReady sched.Outcome = iota + 1
	interrupted               // by Close or SetDeadline
)

// Notify is for the poller; see sched.Pollable.
func (s *Socket) Notify(ready netpoll.Readiness) (woken [2]*sched.Task) {
	s.Lock()
	defer s.Unlock()
	for i := range s.sides {
		if side := &s.sides[i]; ready&(netpoll.Readable<<i) != 0 {
			side.edge, side.unusual = true, side.unusual || ready&netpoll.Unusual != 0
			woken[i] = side.claim(becameReady)
		}
	}
	return woken
}

func (side *side) claim(why sched.Outcome) *sched.Task {
	if t := side.waiter; t != nil && t.Claim(why) {
		return t
	}
	return nil
}

// SetDeadline sets when calls on a side time out, as a reading of the clock, or
// timers.Never. It fails only with sched.ErrClosed. t is the caller, and may be nil.
func (s *Socket) SetDeadline(t *sched.Task, which Side, when int64) error {
	side := &s.sides[which]
	var woken *sched.Task
	s.Lock()
	closed := s.closed
	if when < side.deadline { // the waiter would oversleep
		woken = side.claim(interrupted)
	}
	side.deadline = when
	if s.Unlock(); woken != nil {
		t.Ready(woken)
	}
	if closed {
		return sched.ErrClosed
	}
	return nil
}

// Close wakes the waiters and leaves the pollers. The caller closes the descriptor
// once nobody is using it. A second Close fails with sched.ErrClosed. t may be nil.
func (s *Socket) Close(t *sched.Task) error {
	s.Lock()
	closed := s.closed
	s.closed = true
	woken := [2]*sched.Task{s.sides[Reading].claim(interrupted), s.sides[Writing].claim(interrupted)}
	if s.Unlock(); closed {
		return sched.ErrClosed
	}
	s.binding.Lock()
	s.leaveHome(Reading)
	s.leaveHome(Writing)
	s.binding.Unlock()
	for _, u := range woken {
		if u != nil {
			t.Ready(u)
		}
	}
	return nil
}

// bind moves a side to the poller for t. If the side is ready, that reports it.
func (s *Socket) bind(t *sched.Task, which Side) (err error) {
	s.binding.Lock()
	defer s.binding.Unlock()
	s.Lock()
	closed := s.closed
	s.sides[which].bound = nil
	if s.Unlock(); closed {
		return sched.ErrClosed
	}
	s.leaveHome(which)
	var pl *sched.Poller
	if rt := t.Runtime(); rt != nil {
		pl, err = rt.OpenPoller()
	} else {
		guestPoller.Lock()
		defer guestPoller.Unlock()
		pl, err = openGuestPoller()
	}
	if err != nil {
		return err
	}
	want, token := netpoll.Readable<<which, netpoll.Token{}
	if other := s.homes[1-which]; other.poller == pl {
		want, token = netpoll.Readable|netpoll.Writable, other.token
	}
	if token, err = pl.Watch(s.FD(), token, want, s); err != nil {
		pl.Wake() // the guests' poller may now have nothing to wait for
		return err
	}
	s.homes[which] = home{pl, token}
	s.Lock()
	s.sides[which].bound = runtimeOf(t)
	s.Unlock()
	return nil
}

func (s *Socket) leaveHome(which Side) {
	h := s.homes[which]
	if s.homes[which] = (home{}); h.poller == nil {
		return
	}
	var want netpoll.Readiness
	if s.homes[1-which].poller == h.poller {
		want = netpoll.Readable << (1 - which)
	}
	if _, err := h.poller.Watch(s.FD(), h.token, want, s); !errors.Is(err, os.ErrClosed) && h.poller.Watched() == 0 {
		h.poller.Wake() // so that the guests' poller can end
	}
}
