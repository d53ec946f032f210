package network

import (
	"slices"

	"github.com/gmp/gmp/internal/sched"
	"github.com/gmp/gmp/internal/sched/timers"
	"github.com/gmp/gmp/internal/sim/stage"
)

// What package internal/poll asks of Go's poller. A wait may end for nothing: it then tries its call again.

// A Status is why a socket cannot be used. The values are internal/poll's.
type Status int

// These are the statuses.
const (
	Usable Status = iota
	Closing
	TimedOut
)

func side(op sched.Op) int { return int(op - sched.OpRead) }

func (n *Network) status(s *socket, op sched.Op) Status {
	switch {
	case s == nil || s.closing:
		return Closing
	case n.now() >= s.deadlines[side(op)]:
		return TimedOut
	}
	return Usable
}

// Prepare is the scheduling point before a call. op is OpRead or OpWrite.
func (n *Network) Prepare(fd int, op sched.Op) Status {
	if s := n.sockets[fd]; s != nil {
		sched.Enter(op, s.object)
	}
	return n.status(n.sockets[fd], op)
}

// Wait follows a call that could not be done yet.
func (n *Network) Wait(fd int, op sched.Op) Status {
	s := n.sockets[fd]
	if status := n.status(s, op); status != Usable {
		return status
	}
	self := n.stage.Current()
	s.waiters = append(s.waiters, self)
	self.NoteSocket()
	n.stage.AwaitOuter(op, s.object, min(s.deadlines[side(op)], n.nextArrival(s)))
	s.waiters = slices.DeleteFunc(s.waiters, func(a *stage.Actor) bool { return a == self })
	return n.status(s, op)
}

// nextArrival returns when something that is on its way will change what s can do.
func (n *Network) nextArrival(s *socket) int64 {
	when := int64(timers.Never)
	if d := s.dialing; d != nil {
		return min(d.arrives, d.givesUp)
	}
	for _, p := range s.inbox {
		if p.arrives > n.now() {
			when = min(when, p.arrives)
		}
	}
	return when
}

func (n *Network) wake(s *socket) {
	for _, a := range s.waiters {
		n.stage.Wake(a)
	}
}

// wakeFor wakes those that wait to read, or those that wait to write.
func (n *Network) wakeFor(s *socket, op sched.Op) {
	for _, a := range s.waiters {
		if a.Op == op {
			n.stage.Wake(a)
		}
	}
}

// SetDeadline is given a reading of the stage's clock.
func (n *Network) SetDeadline(fd int, op sched.Op, when int64) {
	if s := n.sockets[fd]; s != nil && s.deadlines[side(op)] != when {
		s.deadlines[side(op)] = when
		n.wakeFor(s, op)
	}
}

// Unblock is the scheduling point before Close. It ends the waits.
func (n *Network) Unblock(fd int) {
	if s := n.sockets[fd]; s != nil {
		sched.Enter(sched.OpHangUp, s.object)
		s.closing = true
		n.wake(s)
	}
}
